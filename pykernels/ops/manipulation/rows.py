"""Reading, writing and summing by indices that nothing checks, as TensorFlow.js does.

The indices are int32, though a scatter takes any integers. A read that is out of range gives zero,
and such a write is dropped.
"""

import math

from ...dtypes import INT32, DType, Scalar, Shape
from ...primitives import coordinates, gather, scatter, search
from ...primitives.core import constant
from ...primitives.views import reshape, strided_read
from ..array import Array, ArrayLike
from .indices import to_indices


def checked_indices(operation: str, indices: ArrayLike, size: int, axis: int) -> Array:
    """For a caller that must raise instead."""
    return Array(to_indices(operation, indices, size, axis))


def flat_indices(places: Array, shape: Shape) -> Array:
    """One for each row of coordinates in a shape. A negative coordinate is out of range."""
    node, outer, rank = places._node, places.shape[:-1], len(shape)
    if not rank:
        return Array(constant(0, outer, INT32))
    columns = [
        strided_read(node, shape=(math.prod(outer),), strides=(rank,), offset=axis)
        for axis in range(rank)
    ]
    return Array(reshape(coordinates.ravel(columns, shape, "drop negative"), shape=outer))


def take_rows(x: Array, rows: Array, axes: int) -> Array:
    """`rows` index this many leading axes as one."""
    return Array(gather.take(x._node, rows._node, 0, axes, fills=True))


def take_in_batches(x: Array, indices: Array, axis: int, batch: Shape) -> Array:
    """As `take`, where both arrays' shapes start with `batch`."""
    outer, size, inner = x.shape[len(batch) : axis], x.shape[axis], x.shape[axis + 1 :]
    batches, picked = math.prod(batch), indices.shape[len(batch) :]
    taken = gather.take_along_axis(
        reshape(x._node, shape=(batches, math.prod(outer), size, math.prod(inner))),
        reshape(indices._node, shape=(batches, 1, math.prod(picked), 1)),
        axis=2,
        fills=True,
    )
    return Array(reshape(taken, shape=(*batch, *outer, *picked, *inner)))


def scatter_rows(base: Array, rows: Array, updates: Array, axes: int, combine: str) -> Array:
    """`base` after each update meets its row: by "set", "add", "multiply", "max" or "min"."""
    shape, count = base.shape, rows.size
    columns = math.prod(shape[axes:])
    result = scatter.scatter(
        reshape(base._node, shape=(math.prod(shape[:axes]), columns)),
        reshape(rows._node, shape=(count,)),
        reshape(updates._node, shape=(count, columns)),
        combine=combine,
    )
    return Array(reshape(result, shape=shape))


def one_hot(places: Array, depth: int, on: Scalar, off: Scalar, dtype: DType) -> Array:
    values = constant(on, (), dtype), constant(off, (), dtype)
    return Array(gather.one_hot(places._node, *values, depth=depth))


def segment_bounds(sorted_keys: Array, segments: int) -> Array:
    """For each number from 0 to `segments`, how many of the keys are below it."""
    return Array(scatter.segment_bounds(sorted_keys._node, segments))


def segment_numbers(ends: Array, total: int) -> Array:
    """For each of `total` places, its segment, given where each segment ends."""
    return Array(search.count_below(ends._node, start=1, stop=total + 1))


def sum_segments(x: Array, order: Array, bounds: Array) -> Array:
    """Row r is the sum of the rows `order[bounds[r]:bounds[r + 1]]` of a matrix."""
    zeros = constant(0, (bounds.size - 1, x.shape[1]), x.dtype)
    return Array(scatter.combine_segments(zeros, x._node, order._node, bounds._node, combine="add"))
