"""Reading and writing diagonals."""

import operator

from ...primitives import views
from ...primitives.core import constant
from ...primitives.strides import contiguous_strides
from ...primitives.views import strided_write
from ..array import Array, ArrayLike
from ..checks import to_axes
from ..conversion import asarray, check_is_array, to_node
from .shaping import with_min_rank


def diagonal(x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A read-only view of the diagonals in the plane of two axes, along a new last axis."""
    x, offset = with_min_rank("diagonal", x, 2), operator.index(offset)
    plane = to_axes("diagonal", (axis1, axis2), x.ndim)
    view = x._geometry.transposed((*(axis for axis in range(x.ndim) if axis not in plane), *plane))
    (*sizes, rows, columns), (*strides, down, across) = view.shape, view.strides
    top, left = max(-offset, 0), max(offset, 0)
    length = max(min(rows - top, columns - left), 0)
    view = view.restrided((*sizes, length), (*strides, down + across), top * down + left * across)
    return x._with_view(view.read_only())


def diag(x: ArrayLike, /, k: int = 0) -> Array:
    """The k-th diagonal of a matrix, or a matrix that has a vector there and zeros elsewhere."""
    x, k = asarray(x), operator.index(k)
    if x.ndim == 2:
        return diagonal(x, k)
    if x.ndim != 1:
        raise ValueError(f"diag takes a vector or a matrix, not shape {x.shape}")
    side = x.size + abs(k)
    zeros = constant(0, (side, side), x.dtype)
    return Array(strided_write(zeros, x._node, strides=(side + 1,), offset=max(k, -k * side)))


def diagflat(v: ArrayLike, k: int = 0) -> Array:
    """A matrix that has the flattened array on its k-th diagonal, and zeros elsewhere."""
    return diag(asarray(v).reshape(-1), k)


def fill_diagonal(x: Array, /, val: ArrayLike, wrap: bool = False) -> None:
    """Write values, repeated as needed, to the main diagonal, in place.

    With `wrap`, the diagonal of a tall matrix starts again after each square and one more row.
    """
    check_is_array("fill_diagonal", x)
    shape, values = with_min_rank("fill_diagonal", x, 2).shape, to_node(val, x.dtype)
    if x.ndim > 2 and len(set(shape)) > 1:
        raise ValueError(f"fill_diagonal: above two axes all sizes must be equal, not {shape}")
    if not values.size or not x.size:
        return
    step = sum(contiguous_strides(shape))
    count = -(-x.size // step) if wrap else min(shape)
    cycles = views.broadcast(values, shape=(-(-count // values.size), *values.shape))
    line = views.strided_read(cycles, shape=(count,), strides=(1,), offset=0)
    x._write(strided_write(x._node, line, strides=(step,), offset=0))
