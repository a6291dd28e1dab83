"""Kernels that write or sum by index. What an index sends out of range is dropped.

Messages that name no kernel are TensorFlow.js's own, which its callers compare whole.
"""

import math
from collections.abc import Sequence

import numpy as np

from ..dtypes import UINT32
from ..ops import creation, elementwise
from ..ops.array import Array
from ..ops.checks import to_shape
from ..ops.manipulation import broadcast_to
from ..ops.manipulation.rows import scatter_rows, segment_bounds, sum_segments
from ..ops.ordering.histograms import tally
from .indices import ravel_rows, to_int32
from .reading import read_together
from .registry import builtin, check_rank


def _scatter_nd(kernel: str, base: Array, indices: Array, updates: Array, combine: str) -> Array:
    if indices.ndim == 1:
        indices = indices[:, None]
    rows, rank = ravel_rows(kernel, indices, base.shape), indices.shape[-1]
    if updates.shape != (wanted := (*rows.shape, *base.shape[rank:])):
        raise ValueError(f"{kernel}: the updates need shape {wanted}, not {updates.shape}")
    if updates.dtype != base.dtype:
        raise TypeError(f"{kernel}: updates of {updates.dtype} cannot go into {base.dtype}")
    return scatter_rows(base, rows, updates, rank, combine)


@builtin("ScatterNd")
def scatter_nd(indices: Array, updates: Array, *, shape: Sequence[int]) -> Array:
    return _scatter_nd("ScatterNd", creation.zeros(shape, updates.dtype), indices, updates, "add")


@builtin("TensorScatterUpdate")
def tensor_scatter_update(tensor: Array, indices: Array, updates: Array) -> Array:
    return _scatter_nd("TensorScatterUpdate", tensor, indices, updates, "set")


@builtin("SparseToDense")
def sparse_to_dense(
    sparse_indices: Array,
    sparse_values: Array,
    default_value: Array,
    *,
    output_shape: Sequence[int],
) -> Array:
    check_rank("SparseToDense", "sparseIndices", sparse_indices, 0, 1, 2)
    check_rank("SparseToDense", "defaultValue", default_value, 0)
    indices = sparse_indices if sparse_indices.ndim else sparse_indices[None]
    values = broadcast_to(sparse_values, len(indices))
    return _scatter_nd(
        "SparseToDense", broadcast_to(default_value, output_shape), indices, values, "set"
    )


@builtin("UnsortedSegmentSum")
def unsorted_segment_sum(x: Array, segment_ids: Array, *, num_segments: int) -> Array:
    zeros = creation.zeros((num_segments, *x.shape[segment_ids.ndim :]), x.dtype)
    return _scatter_nd("UnsortedSegmentSum", zeros, segment_ids[..., None], x, "add")


def _count(kernel: str, x: Array, weights: Array, size: int, binary_output: bool) -> Array:
    """The counts along the last axis. No weights, or a binary output, count each element as 1."""
    (size,) = to_shape(kernel, size)
    if weights.size and weights.shape != x.shape:
        raise ValueError(f"{kernel}: weights need shape {x.shape} or size 0, not {weights.shape}")
    rows = to_int32(kernel, x).reshape(math.prod(x.shape[:-1]), x.shape[-1])
    counts = tally(rows, size, weights if weights.size and not binary_output else None)
    return (
        (counts > 0 if binary_output else counts).astype(weights.dtype).reshape(*x.shape[:-1], size)
    )


@builtin("Bincount")
def bincount(x: Array, weights: Array, *, size: int) -> Array:
    flat = weights.reshape(-1) if weights.shape == x.shape else weights
    return _count("Bincount", x.reshape(-1), flat, size, False)


@builtin("DenseBincount")
def dense_bincount(x: Array, weights: Array, *, size: int, binary_output: bool = False) -> Array:
    check_rank("DenseBincount", "x", x, 1, 2)
    return _count("DenseBincount", x, weights, size, binary_output)


def _count_segments(indices: Array, segment_ids: Array, rows: int) -> int:
    chosen, ids = read_together(indices, segment_ids)
    count = int(ids[-1]) + 1 if ids.size else 0
    if ids.size and count < 1:
        raise ValueError("segment ids must be >= 0")
    if ids.size and (ids[0] < 0 or (ids[1:] < ids[:-1]).any()):
        if (outside := ids[(ids < 0) | (ids >= count)]).size:
            raise ValueError(
                f"Segment id {outside[0]} out of range [0, {count}), possibly because segmentIds "
                "input is not sorted."
            )
        raise ValueError("segment ids are not increasing")
    if chosen.size and chosen.astype(UINT32, copy=False).max() >= rows:
        place = np.flatnonzero((chosen < 0) | (chosen >= rows))[0]
        raise IndexError(f"Bad: indices[{place}] == {chosen[place]} out of range [0, {rows})")
    return count


def _sparse_segments(
    kernel: str, data: Array, indices: Array, segment_ids: Array, *, is_mean: bool
) -> Array:
    """Reads back the indices and the segment ids, to check them and to count the segments."""
    if not data.ndim or indices.ndim != 1 or indices.shape != segment_ids.shape:
        raise ValueError(
            f"{kernel}: the data needs an axis, and the indices and segment ids must be vectors "
            f"of one length, but the shapes are {data.shape}, {indices.shape}, {segment_ids.shape}"
        )
    order, ids = to_int32(kernel, indices), to_int32(kernel, segment_ids)
    count, columns = _count_segments(indices, segment_ids, len(data)), math.prod(data.shape[1:])
    bounds = segment_bounds(ids, count)
    sums = sum_segments(data.reshape(len(data), columns), order, bounds)
    if is_mean:
        sums = (sums / elementwise.maximum(bounds[1:] - bounds[:-1], 1)[:, None]).astype(data.dtype)
    return sums.reshape(count, *data.shape[1:])


@builtin("SparseSegmentSum")
def sparse_segment_sum(data: Array, indices: Array, segment_ids: Array) -> Array:
    return _sparse_segments("SparseSegmentSum", data, indices, segment_ids, is_mean=False)


@builtin("SparseSegmentMean")
def sparse_segment_mean(data: Array, indices: Array, segment_ids: Array) -> Array:
    return _sparse_segments("SparseSegmentMean", data, indices, segment_ids, is_mean=True)
