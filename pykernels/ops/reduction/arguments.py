"""The checks and conversions that reductions share."""

import functools
import math

import numpy as np
import numpy.typing as npt

from ...defaults import requested
from ...dtypes import INT32, INT64, UINT32, UINT64, Shape
from ...graph.node import Node
from ...primitives import views
from ...primitives.reduction import SUM, WIDE_SUM, Reducer, reduce
from ...primitives.strides import broadcast_shapes
from ...primitives.unary import beneath_widening, cast
from .. import ufuncs
from ..array import Array, ArrayLike
from ..checks import AxisLike, to_axes
from ..conversion import asarray, to_node
from ..promotion import Out

_WIDENED = {"b": INT64, "i": INT64, "u": UINT64}


def reduced_axes(operation: str, axis: AxisLike, x: Node) -> Shape:
    rank = len(x.shape)
    if axis is None:
        return _all_axes(rank)
    if type(axis) is int and -rank <= axis < rank:
        return (axis % rank,)
    return () if rank == 0 and axis in (0, -1) else to_axes(operation, axis, rank)


@functools.cache
def _all_axes(rank: int) -> Shape:
    return tuple(range(rank))


def count_along(x: Node, axes: Shape) -> int:
    return math.prod(x.shape[axis] for axis in axes)


def check_not_empty(operation: str, x: Node, axes: Shape) -> None:
    if x.size == 0 and count_along(x, axes) == 0:
        raise ValueError(
            f"{operation} needs at least one element, but axes {axes} of shape {x.shape} hold none"
        )


def check_reduces(operation: str, reducer: Reducer, x: Node) -> None:
    if x.dtype.kind == "c" and not reducer.takes_complex:
        raise TypeError(f"{operation} takes real numbers, not {x.dtype}, which has no order")


def dtype_for(x: ArrayLike, dtype: npt.DTypeLike | None, out: Out) -> npt.DTypeLike | None:
    """Without a dtype, a reduction works in that of a wider `out`."""
    if dtype is not None or not isinstance(out, Array):
        return dtype
    given = asarray(x).dtype
    return out.dtype if given != out.dtype and np.can_cast(given, out.dtype) else None


def accumulated(x: Node, dtype: npt.DTypeLike | None, out: Out) -> Node:
    """`x` in the dtype of its sum or product."""
    dtype = dtype if out is None else dtype_for(Array(x), dtype, out)
    wanted = _WIDENED.get(x.dtype.kind) if dtype is None else requested(dtype)
    return x if wanted is None else to_node(Array(x), wanted)


def total(x: Node, axes: Shape, keepdims: bool) -> Node:
    """The sum. Integers that are widened only for it are read in their 32 bits."""
    result, source = reduce(x, reducer=SUM, axes=axes, keepdims=keepdims), beneath_widening(x)
    if source is x or not result.size or beneath_widening(result) is not result:
        return result
    words = cast(source, UINT32 if source.dtype.kind == "u" else INT32)
    return cast(reduce(words, reducer=WIDE_SUM, axes=axes, keepdims=keepdims), x.dtype)


def to_mask(operation: str, where: ArrayLike, x: Node) -> Node | None:
    """A `where=` argument in the shape of `x`, or None if it chooses everything."""
    if where is True or (mask := ufuncs.to_mask(operation, where)) is None:
        return None
    check_broadcasts_to(operation, "where", mask, x)
    return views.broadcast(mask, shape=x.shape)


def check_broadcasts_to(operation: str, name: str, value: Node, x: Node) -> None:
    if broadcast_shapes(operation, value.shape, x.shape) != x.shape:
        raise ValueError(
            f"{operation}: {name} must broadcast to the shape {x.shape}, but has {value.shape}"
        )
