"""Kernels that reshape sparse tensors. They read back what decides the shapes of their results.

Messages that name no kernel are TensorFlow.js's own, which its callers compare whole.
"""

import math

import numpy as np

from ..dtypes import INT32, HostArray
from ..ops import assembly, creation, elementwise, manipulation, ordering, reduction
from ..ops.array import Array
from ..ops.conversion import asarray
from ..ops.facts import contiguous_strides
from ..ops.manipulation.indices import count_true
from ..ops.manipulation.rows import segment_bounds, segment_numbers
from .registry import builtin, check_rank


@builtin("SparseFillEmptyRows")
def sparse_fill_empty_rows(
    indices: Array, values: Array, dense_shape: Array, default_value: Array
) -> list[Array]:
    name = "SparseFillEmptyRows"
    check_rank(name, "values", values, 1)
    check_rank(name, "denseShape", dense_shape, 1)
    check_rank(name, "defaultValue", default_value, 0)
    count, rank = values.size, dense_shape.size
    if indices.shape != (count, rank) or not rank:
        raise ValueError(f"{name}: the indices need shape {(count, rank)}, not {indices.shape}")
    height, rows = int(dense_shape[0]), indices[:, 0].astype(INT32)
    if count and not height:
        raise ValueError(f"{name}: denseShape[0] is 0, but indices.shape[0] = {count}")
    order = ranks = creation.arange(count, dtype=INT32)
    if count and not _are_sorted(rows, height):
        order = ordering.argsort(rows)
        ranks = ordering.argsort(order).astype(INT32)
    bounds = segment_bounds(rows[order], height)
    is_empty = bounds[1:] == bounds[:-1]
    shifts, total_added = count_true(is_empty)
    shifts = shifts.astype(INT32, copy=False)

    # An added entry takes its place in an empty row; the others move down by those before them.
    places = creation.arange(count + total_added, dtype=INT32)
    new_rows = segment_numbers(bounds[1:] + shifts, places.size)
    is_added = is_empty[new_rows]
    new_indices = assembly.pad(new_rows[:, None], ((0, 0), (0, rank - 1)))
    new_values = manipulation.broadcast_to(default_value.astype(values.dtype), places.shape)
    if count:
        sources = order[places - shifts[new_rows]]
        new_indices = elementwise.where(is_added[:, None], new_indices, indices[sources])
        new_values = elementwise.where(is_added, new_values, values[sources])
    return [new_indices, new_values, is_empty, ranks + shifts[rows]]


def _are_sorted(rows: Array, height: int) -> bool:
    """It raises for a row that is out of range."""
    is_outside = (rows < 0) | (rows >= height)
    faults = [reduction.any(is_outside), reduction.any(rows[1:] < rows[:-1])]
    has_outside, has_descent = manipulation.stack(faults).tolist()
    if has_outside:
        place = int(reduction.argmax(is_outside))
        row = int(rows[place])
        fault = "< 0" if row < 0 else f">= {height}"
        raise IndexError(f"indices({place}, 0) is invalid: {row} {fault}")
    return not has_descent


@builtin("SparseReshape")
def sparse_reshape(input_indices: Array, input_shape: Array, new_shape: Array) -> list[Array]:
    check_rank("SparseReshape", "inputShape", input_shape, 1)
    check_rank("SparseReshape", "newShape", new_shape, 1)
    old = input_shape.tolist()
    if input_indices.shape[1:] != (len(old),):
        raise ValueError(
            f"SparseReshape: indices of shape {input_indices.shape} are not rows of coordinates "
            f"in shape {old}"
        )
    new = _infer_shape(math.prod(old), new_shape.tolist())
    if not (len(input_indices) and old and new):
        indices = creation.zeros((len(input_indices), len(new)), INT32)
    elif math.prod(old) < 2**31:
        flat = manipulation.ravel_multi_index(input_indices.T, old)
        indices = manipulation.stack(manipulation.unravel_index(flat, new), 1)
    else:  # these flat indices would need a 64-bit shader
        indices = asarray(_reshape_on_host(input_indices.numpy(), old, new), INT32)
    return [indices, asarray(new, INT32)]


def _reshape_on_host(indices: HostArray, old: list[int], new: list[int]) -> HostArray:
    if math.prod(old) >= 2**63:
        raise OverflowError(f"SparseReshape: flat indices into shape {old} exceed 64 bits")
    flat = indices @ np.array(contiguous_strides(tuple(old)), np.int64)
    return np.asarray(flat[:, None] // np.array(contiguous_strides(tuple(new)), np.int64) % new)


def _infer_shape(total: int, asked: list[int]) -> list[int]:
    if asked.count(-1) > 1:
        raise ValueError(
            f"SparseReshape: only one output dimension may be -1, not those of {asked}"
        )
    for axis, size in enumerate(asked):
        if size < -1:
            raise ValueError(f"size {axis} must be non-negative, not {size}")
    known = math.prod(size for size in asked if size != -1)
    if -1 in asked and not known:
        raise ValueError(
            f"SparseReshape: the -1 in {asked} cannot be inferred unless all specified input "
            "sizes are non-zero"
        )
    if total % known if -1 in asked else total != known:
        raise ValueError(
            f"SparseReshape: Input to reshape is a tensor with {total} dense values, but the shape "
            f"{asked} holds {'a multiple of ' if -1 in asked else ''}{known}"
        )
    return [total // known if size == -1 else size for size in asked]
