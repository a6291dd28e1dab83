"""Inserting, deleting and replacing elements."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...dtypes import INT32
from ...primitives.strides import with_size
from .. import elementwise
from ..array import Array, ArrayLike
from ..checks import MAX_RANK, ShapeLike, check_choice, to_axis, to_shape
from ..conversion import as_arrays, asarray, check_is_array, unrounded
from ..creation import arange, zeros
from ..manipulation import (
    broadcast_arrays,
    broadcast_to,
    concatenate,
    moveaxis,
    stack,
    take,
)
from ..manipulation.advanced import Selection
from ..manipulation.coordinates import to_coordinates
from ..manipulation.indices import WRITE_MODES, to_indices
from ..promotion import Out, into, promote


def _along(operation: str, arr: ArrayLike, axis: int | None) -> tuple[Array, int]:
    x = asarray(arr)
    return (x.reshape(-1), 0) if axis is None else (x, to_axis(operation, axis, x.ndim))


def _on_host(places: Any) -> Any:
    return places.numpy() if isinstance(places, Array) else places


def _with_rank(x: Array, rank: int) -> Array:
    return x.reshape((1,) * (rank - x.ndim) + x.shape)


def delete(arr: ArrayLike, obj: Any, axis: int | None = None) -> Array:
    """A copy without the places `obj` along an axis. Reads back `obj` if it is an Array."""
    x, axis = _along("delete", arr, axis)
    return take(x, np.delete(np.arange(x.shape[axis]), _on_host(obj)), axis)


def insert(arr: ArrayLike, obj: Any, values: ArrayLike, axis: int | None = None) -> Array:
    """A copy with values before the places `obj`. Reads back `obj` if it is an Array."""
    x, axis = _along("insert", arr, axis)
    size, obj = x.shape[axis], _on_host(obj)
    places = np.arange(*obj.indices(size)) if isinstance(obj, slice) else np.asarray(obj)
    if places.dtype == bool or not places.size:
        places = np.flatnonzero(places)
    added = _with_rank(asarray(values, x.dtype), x.ndim)
    if places.ndim == 0:
        added = moveaxis(added, 0, axis)
    count = added.shape[axis] if places.size == 1 else places.size
    added = broadcast_to(added, with_size(x.shape, axis, count))
    order = np.insert(np.arange(size), places, np.arange(size, size + count))
    return take(concatenate([x, added], axis=axis), order, axis)


def repeated(values: ArrayLike, like: Array, count: int) -> Array:
    return take(asarray(values, like.dtype), arange(count), mode="wrap")


def put(a: Array, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    """Write values, repeated as needed, at indices of the flattened array, in place.

    `mode` says what becomes of an index out of range: "raise", "wrap", "clip" or "drop".
    """
    check_is_array("put", a)
    check_choice("put", "the mode", mode, WRITE_MODES)
    places, flat = Array(to_indices("put", ind, a.size, 0, mode)).reshape(-1), a.flatten()
    Selection(flat, (places,), mode="drop").write(repeated(v, a, places.size)._node)
    a[...] = flat.reshape(a.shape)


def putmask(a: Array, mask: ArrayLike, values: ArrayLike) -> None:
    """Where the mask is true, write the value at that place of `values`, repeated as needed."""
    check_is_array("putmask", a)
    a[...] = elementwise.where(
        asarray(mask).reshape(a.shape), repeated(values, a, a.size).reshape(a.shape), a
    )


def copyto(dst: Array, src: ArrayLike, casting: Any = "same_kind", where: ArrayLike = True) -> None:
    """Write `src` into `dst`, where `where` is true. Both broadcast."""
    check_is_array("copyto", dst)
    is_real_number = src.__class__ in (int, float)
    source = Array(promote(src, dst)[0]) if is_real_number else asarray(unrounded(src, dst.dtype))
    if not np.can_cast(source.dtype, dst.dtype, casting):
        raise TypeError(f"copyto: the rule {casting!r} does not cast {source.dtype} to {dst.dtype}")
    dst[...] = source if where is True else elementwise.where(where, source.astype(dst.dtype), dst)


def choose(
    a: ArrayLike, choices: Sequence[ArrayLike] | Array, mode: str = "raise", *, out: Out = None
) -> Array:
    """For each element, that of the choice which `a` names there. `mode` is as for `take`."""
    given = a if isinstance(a, Array) else np.asarray(a)
    given = given.astype(INT32) if given.dtype == bool else given
    picks = Array(to_coordinates("choose", given, len(choices), 0, mode))
    picks, *options = broadcast_arrays(picks, *map(Array, promote(*choices)))
    places = picks * picks.size + arange(picks.size).reshape(picks.shape)
    return into(out, take(stack(options), places, mode="clip"))


def block(arrays: Any) -> Array:
    """Join nested lists of arrays: the innermost along the last axis, and so on outwards."""

    def leaves(item: Any, depth: int) -> Iterator[tuple[int, Any]]:
        if isinstance(item, tuple):
            raise TypeError("block: arrange the blocks in lists, not tuples")
        if not isinstance(item, list):
            yield depth, item
        elif not item or depth == MAX_RANK:
            raise ValueError(f"block: lists cannot be empty, or nest more than {MAX_RANK} deep")
        else:
            for part in item:
                yield from leaves(part, depth + 1)

    depths, items = zip(*leaves(arrays, 0), strict=True)
    if len(set(depths)) > 1:
        raise ValueError(f"block: blocks must be equally deep, not at {sorted(set(depths))}")

    blocks = as_arrays(*items)
    rank, remaining = max(depths[0], *(x.ndim for x in blocks)), iter(blocks)

    def join(item: Any, axis: int) -> Array:
        if axis == 0:
            return _with_rank(next(remaining), rank).copy()
        return concatenate([join(part, axis + 1) for part in item], axis=axis)

    return join(arrays, -depths[0])


def resize(a: ArrayLike, new_shape: ShapeLike) -> Array:
    """A new array of this shape, filled with the flattened one, repeated as needed."""
    x, shape = asarray(a), to_shape("resize", new_shape)
    return repeated(x, x, math.prod(shape)).reshape(shape) if x.size else zeros(shape, x.dtype)
