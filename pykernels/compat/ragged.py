"""Ragged tensors: flat values, and for each ragged axis the splits between its rows.

Each kernel reads back what decides its output's shape; the values stay on the GPU. Messages that
name no kernel are TensorFlow.js's own, which its callers compare whole.
"""

import math
from collections.abc import Sequence

import numpy as np

from ..dtypes import INT32, HostArray
from ..ops import creation, elementwise
from ..ops.array import Array
from ..ops.conversion import asarray
from ..ops.manipulation import broadcast_to, repeat, take
from ..ops.manipulation.rows import segment_numbers
from .narrowing import alike
from .reading import read_together
from .registry import builtin

_MAX_INT = 2**31 - 1


def _places(count: int) -> Array:
    return creation.arange(count, dtype=INT32)


def _to_splits(lengths: HostArray) -> HostArray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def _check_splits(splits: HostArray, values: int) -> None:
    if splits.ndim != 1:
        raise ValueError(f"Ragged splits must be a vector, not of shape {splits.shape}")
    if not splits.size:
        raise ValueError("Ragged splits may not be empty")
    if splits[0] < 0:
        raise ValueError("Ragged splits must be non-negative")
    if splits[-1] > values:
        raise ValueError("Ragged splits must not point past values")
    if (splits[1:] < splits[:-1]).any():
        raise ValueError("Ragged splits must be sorted in ascending order")


@builtin("RaggedGather")
def ragged_gather(
    params_nested_splits: Sequence[Array],
    params_dense_values: Array,
    indices: Array,
    *,
    output_ragged_rank: int | None = None,
) -> list[Array]:
    levels = [splits.numpy() for splits in params_nested_splits]
    if not params_dense_values.ndim:
        raise ValueError("params.rank must be nonzero")
    rank = len(levels) + indices.ndim - 1
    if not levels or output_ragged_rank not in (None, rank):
        raise ValueError(
            f"RaggedGather: {len(levels)} splits, which must be at least one, and indices of shape "
            f"{indices.shape} give the ragged rank {rank}, not {output_ragged_rank}"
        )
    sizes = [splits.size - 1 for splits in levels[1:]] + [len(params_dense_values)]
    for splits, size in zip(levels, sizes, strict=True):
        _check_splits(splits, size)
    rows, count = indices.numpy(), levels[0].size - 1
    if (outside := np.argwhere((rows < 0) | (rows >= count))).shape[0]:
        place = tuple(outside[0].tolist())
        name = ",".join(map(str, place))
        raise IndexError(f"indices[{name}] = {rows[place]} is not in [0, {count})")

    shape = indices.shape
    results = [np.arange(math.prod(shape[:k]) + 1) * shape[k] for k in range(1, len(shape))]
    rows = rows.ravel()
    for splits in levels:
        lengths = splits[rows + 1] - splits[rows]
        results.append(_to_splits(lengths))
        shifts, total = splits[rows] - results[-1][:-1], int(results[-1][-1])
        if splits is not levels[-1]:
            rows = np.repeat(shifts, lengths) + np.arange(total)
    values = take(params_dense_values, repeat(asarray(shifts, INT32), lengths) + _places(total), 0)
    return [*(asarray(each, INT32) for each in (results if shape else results[1:])), values]


@builtin("RaggedRange")
def ragged_range(starts: Array, limits: Array, deltas: Array) -> list[Array]:
    given = {"starts": starts, "limits": limits, "deltas": deltas}
    for name, x in given.items():
        if x.ndim > 1:
            raise ValueError(f"{name} must be a scalar or vector")
    if len(shapes := {x.shape for x in given.values()} - {()}) > 1:
        raise ValueError("starts, limits, and deltas must have the same shape")
    shape = shapes.pop() if shapes else (1,)
    start, limit, delta = (
        np.broadcast_to(x, shape).astype(float) for x in read_together(starts, limits, deltas)
    )
    if not delta.all():
        raise ValueError("Requires delta != 0")
    steps = np.maximum(np.ceil((limit - start) / delta), 0)
    if not steps.sum() <= _MAX_INT:
        raise ValueError(f"Requires ((limit - start) / delta) <= {_MAX_INT}")
    lengths = steps.astype(INT32)
    splits = asarray(_to_splits(lengths), INT32)
    rows = segment_numbers(splits[1:], int(lengths.sum()))
    places = (_places(rows.size) - splits[rows]).astype(starts.dtype)
    starts, places, deltas = alike(starts, places, deltas)
    values = broadcast_to(starts, shape)[rows] + places * broadcast_to(deltas, shape)[rows]
    return [splits, values]


def _partitions_as_splits(
    tensors: Sequence[Array], types: Sequence[str], values: int
) -> list[HostArray]:
    if len(tensors) != len(types) or list(types) in ([], ["FIRST_DIM_SIZE"]):
        raise ValueError(
            f"RaggedTensorToTensor: {len(tensors)} partitions need as many types, with at least "
            f"one that splits rows, not {types}"
        )
    levels: list[HostArray] = []
    rows = None
    for place, (kind, tensor) in enumerate(zip(types, tensors, strict=True)):
        data = tensor.numpy()
        if kind == "FIRST_DIM_SIZE" and place == 0:
            rows = data.item()
        elif kind == "ROW_SPLITS":
            _check_splits(data, _MAX_INT)
            levels.append(data)
            rows = int(data[-1])
        elif kind == "VALUE_ROWIDS" and rows is not None:
            if (np.diff(data, prepend=0, append=rows - 1) < 0).any() and data.size:
                raise ValueError(f"RaggedTensorToTensor: row ids must be sorted and in [0, {rows})")
            levels.append(_to_splits(np.bincount(data, minlength=rows)))
            rows = data.size
        else:
            raise ValueError(
                "RaggedTensorToTensor: each type is ROW_SPLITS or VALUE_ROWIDS, and a leading "
                f"VALUE_ROWIDS follows FIRST_DIM_SIZE, but they are {types}"
            )
    _check_splits(levels[-1], values)
    return levels


@builtin("RaggedTensorToTensor")
def ragged_tensor_to_tensor(
    shape: Array,
    values: Array,
    default_value: Array,
    row_partition_tensors: Sequence[Array],
    *,
    row_partition_types: Sequence[str],
) -> Array:
    levels = _partitions_as_splits(row_partition_tensors, row_partition_types, len(values))
    widest = [int(np.diff(splits).max(initial=0)) for splits in levels]
    natural = (levels[0].size - 1, *widest, *values.shape[1:])
    asked = shape.tolist() if shape.ndim and shape.size else [-1] * len(natural)
    sizes = tuple(size if size >= 0 else own for size, own in zip(asked, natural, strict=False))
    if len(asked) != len(natural) or sizes[len(levels) + 1 :] != values.shape[1:]:
        raise ValueError(
            f"RaggedTensorToTensor: the shape {asked} and a ragged tensor of shape {natural} are "
            "incompatible"
        )
    default = broadcast_to(default_value.astype(values.dtype), sizes)
    if not values.size:
        return default

    places = _places(sizes[0])
    exists = places < natural[0]
    for level, width in zip(levels, sizes[1:], strict=False):
        splits = asarray(level, INT32)
        ends = take(splits, places + 1, mode="clip")[..., None]
        places = take(splits, places, mode="clip")[..., None] + _places(width)
        exists = exists[..., None] & (places < ends)
    exists = exists.reshape(exists.shape + (1,) * (values.ndim - 1))
    return elementwise.where(exists, take(values, places, 0, mode="clip"), default)
