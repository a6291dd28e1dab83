"""Arrays of one value, and copies. One value costs no memory until it has to be stored."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
import numpy.typing as npt

from ... import dtypes
from ...defaults import requested
from ...dtypes import DType
from ...primitives.core import constant
from ...primitives.strides import broadcast_shapes
from ...primitives.views import broadcast
from ..array import Array, ArrayLike, writable
from ..checks import ShapeLike, check_device, to_shape
from ..conversion import asarray, host_data, to_node
from ..elementwise import isfinite
from ..faults import refuse_where
from ..orders import laid_out


def dtype_or(dtype: npt.DTypeLike | None, default: DType) -> DType:
    return default if dtype is None else requested(dtype)


def _filled(
    operation: str,
    shape: ShapeLike,
    value: ArrayLike,
    dtype: DType | None,
    order: str,
    device: str | None,
) -> Array:
    if order != "C":
        return laid_out(operation, _filled(operation, shape, value, dtype, "C", device), order)
    check_device(operation, device)
    sizes = to_shape(operation, shape)
    if type(value) is int and dtype is not None:
        return writable(constant(value, sizes, dtype))
    node = to_node(value, dtype)
    if broadcast_shapes(operation, node.shape, sizes) != sizes:
        raise ValueError(f"{operation}: a value of shape {node.shape} cannot fill shape {sizes}")
    return writable(broadcast(node, shape=sizes))


def _filled_like(
    operation: str,
    x: ArrayLike,
    value: ArrayLike,
    dtype: npt.DTypeLike | None,
    order: str,
    shape: ShapeLike | None,
    device: str | None,
) -> Array:
    model = x if isinstance(x, Array) else host_data(x)
    wanted = dtype_or(dtype, dtypes.canonical(model.dtype))
    return _filled(operation, model.shape if shape is None else shape, value, wanted, order, device)


def zeros(
    shape: ShapeLike,
    dtype: npt.DTypeLike | None = None,
    order: str = "C",
    *,
    device: str | None = None,
) -> Array:
    """An array of zeros, of the default float unless a dtype is given."""
    return _filled("zeros", shape, 0, requested(dtype), order, device)


def ones(
    shape: ShapeLike,
    dtype: npt.DTypeLike | None = None,
    order: str = "C",
    *,
    device: str | None = None,
) -> Array:
    """An array of ones, of the default float unless a dtype is given."""
    return _filled("ones", shape, 1, requested(dtype), order, device)


def empty(
    shape: ShapeLike,
    dtype: npt.DTypeLike | None = None,
    order: str = "C",
    *,
    device: str | None = None,
) -> Array:
    """An array that is yet to be filled. It holds zeros, which cost nothing."""
    return _filled("empty", shape, 0, requested(dtype), order, device)


def full(
    shape: ShapeLike,
    fill_value: ArrayLike,
    dtype: npt.DTypeLike | None = None,
    order: str = "C",
    *,
    device: str | None = None,
) -> Array:
    """An array of one value, or of an array that broadcasts to the shape."""
    wanted = None if dtype is None else requested(dtype)
    return _filled("full", shape, fill_value, wanted, order, device)


def zeros_like(
    x: ArrayLike,
    /,
    dtype: npt.DTypeLike | None = None,
    order: str = "C",
    *,
    shape: ShapeLike | None = None,
    device: str | None = None,
) -> Array:
    """Zeros, with the shape and dtype of x."""
    return _filled_like("zeros_like", x, 0, dtype, order, shape, device)


def ones_like(
    x: ArrayLike,
    /,
    dtype: npt.DTypeLike | None = None,
    order: str = "C",
    *,
    shape: ShapeLike | None = None,
    device: str | None = None,
) -> Array:
    """Ones, with the shape and dtype of x."""
    return _filled_like("ones_like", x, 1, dtype, order, shape, device)


def empty_like(
    x: ArrayLike,
    /,
    dtype: npt.DTypeLike | None = None,
    order: str = "C",
    *,
    shape: ShapeLike | None = None,
    device: str | None = None,
) -> Array:
    """As `empty`, with the shape and dtype of x."""
    return _filled_like("empty_like", x, 0, dtype, order, shape, device)


def full_like(
    x: ArrayLike,
    /,
    fill_value: ArrayLike,
    dtype: npt.DTypeLike | None = None,
    order: str = "C",
    *,
    shape: ShapeLike | None = None,
    device: str | None = None,
) -> Array:
    """As `full`, with the shape and dtype of x."""
    return _filled_like("full_like", x, fill_value, dtype, order, shape, device)


def array(
    obj: ArrayLike,
    /,
    dtype: npt.DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: str | None = None,
    ndmin: int = 0,
) -> Array:
    """As `asarray`, but by default a copy, which later writes to `obj` do not reach."""
    result = asarray(obj, dtype, order, copy=copy)
    missing = ndmin - result.ndim
    return result.reshape((1,) * missing + result.shape) if missing > 0 else result


def copy(a: ArrayLike, order: str | None = None) -> Array:
    """A copy. It shares the original's memory until either is written to."""
    return asarray(a, None, order, copy=True)


def ascontiguousarray(a: ArrayLike, dtype: npt.DTypeLike | None = None) -> Array:
    """An array in C order with at least one axis: `a` itself, if it is one."""
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: ArrayLike, dtype: npt.DTypeLike | None = None) -> Array:
    """An array in Fortran order with at least one axis, which is the transpose of one in C's."""
    return array(a, dtype, copy=None, order="F", ndmin=1)


def asarray_chkfinite(
    a: ArrayLike, dtype: npt.DTypeLike | None = None, order: str | None = None
) -> Array:
    """As `asarray`, but NaN or an infinity raises ValueError: at a read, for data on the GPU."""
    message = "asarray_chkfinite: the array must not contain infinities or NaN"
    if not isinstance(a, Array):
        data = host_data(a, None if dtype is None else requested(dtype))
        return asarray(refuse_where(~np.isfinite(data), data, ValueError, message), None, order)
    x = asarray(a, dtype)
    return asarray(refuse_where(~isfinite(x), x, ValueError, message), None, order)


def require(
    a: ArrayLike, dtype: npt.DTypeLike | None = None, requirements: Iterable[str] | None = None
) -> Array:
    """As `asarray`, copied if it must be to lie in "C" or "F" order, be "W"riteable or "O"wn data.

    Every Array is "A"ligned, and "E"nsured to be no subclass.
    """
    letters = {name[:1].upper() for name in requirements or ()}
    if letters - set("ACEFOW") or letters >= {"C", "F"}:
        raise ValueError(f"require takes one of C and F, and A, E, O and W, not {requirements}")
    x = asarray(a, dtype)
    is_copied = x._view is not None and (
        "O" in letters or ("W" in letters and x._view.is_read_only)
    )
    return asarray(x, None, next(iter(letters & {"C", "F"}), None), copy=is_copied or None)


def fromiter(iter: Iterable[Any], dtype: npt.DTypeLike, count: int = -1) -> Array:
    """A vector of what an iterable gives: all of it, or `count` items."""
    items = list(itertools.islice(iter, None if count < 0 else count))
    if len(items) < count:
        raise ValueError(f"fromiter: count is {count}, but there were only {len(items)} items")
    if (result := asarray(items, dtype)).ndim != 1:
        raise ValueError(f"fromiter takes numbers, not items of shape {result.shape[1:]}")
    return result


def from_dlpack(x: Any, /, *, device: str | None = None, copy: bool | None = None) -> Array:
    """Upload an array that lies in host memory and has a `__dlpack__` method."""
    check_device("from_dlpack", device)
    return asarray(x if isinstance(x, Array) else np.from_dlpack(x), copy=copy)
