"""Choosing, replacing and dropping elements by a condition."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...dtypes import BOOL, INT32
from ..array import Array, ArrayLike
from ..checks import AxisLike, to_axes
from ..conversion import asarray, check_is_array
from ..creation import zeros_like
from ..elementwise import where
from ..faults import refuse_where
from ..manipulation import broadcast_to, compress, ndim, ravel, stack, take


def extract(condition: ArrayLike, arr: ArrayLike) -> Array:
    """The elements where the condition holds, with both flattened. It reads back their number."""
    return compress(ravel(condition), ravel(arr))


def place(arr: Array, mask: ArrayLike, vals: ArrayLike) -> None:
    """Write values in turn, repeated as needed, where the mask is true."""
    check_is_array("place", arr)
    chosen, values = asarray(mask, BOOL).reshape(arr.shape), asarray(vals, arr.dtype)
    if not values.size:
        arr[...] = refuse_where(chosen, arr, ValueError, "place: there are no values to write")
        return
    turns = chosen.cumsum(dtype=INT32).reshape(arr.shape) - 1
    arr[...] = where(chosen, take(values, turns, mode="wrap"), arr)


def piecewise(x: ArrayLike, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> Array:
    """Where each condition holds, its number or its function of those elements; elsewhere 0.

    One more function serves where none holds. Unlike `select`, it reads back how many elements
    each function gets.
    """
    x = asarray(x)
    is_single = not hasattr(condlist, "__len__") or getattr(condlist, "ndim", 1) == 0
    is_single = is_single or bool(x.ndim and not ndim(condlist[0]))
    conditions = [
        broadcast_to(asarray(each, BOOL), x.shape)
        for each in ([condlist] if is_single else condlist)
    ]
    if len(funclist) == len(conditions) + 1:
        conditions.append(~stack(conditions).any(0))
    if len(funclist) != len(conditions):
        raise ValueError(
            f"piecewise: {len(conditions)} conditions need as many functions or one more, not "
            f"{len(funclist)}"
        )
    result = zeros_like(x)
    for condition, piece in zip(conditions, funclist, strict=True):
        if not callable(piece):
            result[condition] = piece
        elif (chosen := x[condition]).size:
            result[condition] = piece(chosen, *args, **kw)
    return result


def trim_zeros(filt: ArrayLike, trim: str = "fb", axis: AxisLike = None) -> Array:
    """A view without the slices of zeros at the "f"ront and "b"ack. It reads back their number."""
    x, sides = asarray(filt), trim.lower()
    if sides not in ("f", "b", "fb", "bf"):
        raise ValueError(f"trim_zeros: trim is 'f', 'b' or 'fb', not {trim!r}")
    key = [slice(None)] * x.ndim
    for each in to_axes("trim_zeros", axis, x.ndim):
        is_used = x.any(tuple(other for other in range(x.ndim) if other != each))
        key[each] = slice(0)
        if is_used.any():
            front, back = stack([is_used.argmax(), is_used[::-1].argmax()]).tolist()
            key[each] = slice(front * ("f" in sides), len(is_used) - back * ("b" in sides))
    return x[(*key, ...)]


def real_if_close(a: ArrayLike, tol: float = 100) -> Array:
    """The real parts, if every imaginary one is below `tol`. It reads back whether that is so.

    A `tol` above 1 counts in epsilons of the dtype.
    """
    if (x := asarray(a)).dtype.kind != "c":
        return x
    limit = tol * float(np.finfo(x.dtype).eps) if tol > 1 else tol
    return x.real.copy() if (abs(x.imag) < limit).all() else x
