"""Operators that make values from sizes and settings."""

import math
from typing import Any

import numpy as np

import pykernels as pk

from ...dtypes import DType
from ...ops.checks import to_axis, to_shape
from ...symbols.sizes import varies
from ..tensors import ELEMENT_TYPES, held_dtype
from .free_sizes import integers
from .registry import Folding, Host, Value, is_small, one, operator


@operator("Constant", folds=Folding.ALWAYS)
def constant(
    *,
    value: Value = None,
    value_float: Any = None,
    value_floats: Any = None,
    value_int: Any = None,
    value_ints: Any = None,
) -> Value:
    floats = [np.array(x, np.float32) for x in (value_float, value_floats) if x is not None]
    integers = [np.array(x, np.int64) for x in (value_int, value_ints) if x is not None]
    given = [x for x in (value, *floats, *integers) if isinstance(x, np.ndarray)]
    if len(given) != 1:
        raise ValueError(f"a Constant has one value, not {len(given)}")
    return given[0]


@operator("Shape", folds=Folding.ANYWHERE, keeps_sizes=True)
def shape_of(x: Value, *, start: int = 0, end: int | None = None) -> Value:
    return integers(x.shape[start:end], (-1,))


@operator("Size", folds=Folding.ANYWHERE, keeps_sizes=True)
def size_of(x: Value) -> Value:
    return integers([x.size], ())


@operator("ConstantOfShape")
def constant_of_shape(shape: Host, *, value: Value = None) -> Value:
    fill = np.float32(0) if value is None else value.reshape(())
    shape = to_shape("ConstantOfShape", shape)
    if is_small(shape):
        return np.full(shape, fill)
    return pk.full(shape, fill.item(), fill.dtype)


@operator("Range")
def arithmetic_range(
    start: Host, limit: Host, delta: Host, *, input_dtype: DType, stash_type: int = 1
) -> Value:
    """`stash_type` concerns only 16-bit floats, which are computed in 32 bits."""
    start, limit, delta = one(start), one(limit), one(delta)
    if input_dtype.kind == "f":  # in float32, 1 / 0.1 is 10
        count = math.ceil(input_dtype.type(limit - start) / input_dtype.type(delta))
    else:
        count = -((start - limit) // delta)
    if is_small([count]) and not varies(start):
        return np.array([start + step * delta for step in range(count)], input_dtype)
    if input_dtype.kind == "f":
        return start + pk.arange(count, dtype=input_dtype) * delta
    return pk.arange(start, limit, delta, input_dtype)


@operator("EyeLike", folds=Folding.ANYWHERE)
def eye_like(x: Value, *, dtype: int = 0, k: int = 0) -> Value:
    rows, columns = x.shape
    return pk.eye(rows, columns, k, held_dtype(ELEMENT_TYPES[dtype] if dtype else x.dtype))


@operator("OneHot")
def one_hot(indices: Value, depth: Host, values: Value, *, opset: int, axis: int = -1) -> Value:
    depth, axis = int(one(depth)), to_axis("OneHot", axis, indices.ndim + 1)
    chosen = pk.expand_dims(
        indices.astype(pk.int32) if indices.dtype.kind == "f" else indices, axis
    )
    places = pk.arange(depth).reshape(depth, *[1] * (indices.ndim - axis))
    is_hot = chosen == places if opset < 11 else (chosen == places) | (chosen == places - depth)
    return pk.where(is_hot, values[1], values[0])


@operator("Dropout", varies=True)
def dropout(
    x: Value, ratio: Host = 0.5, training_mode: Host = False, *, opset: int, seed: int | None = None
) -> tuple[Value, Value]:
    """With a seed, the mask is the one that ONNX's reference implementation draws."""
    if not (training_mode and one(training_mode)):
        return x, pk.ones(x.shape, x.dtype if opset < 10 else pk.bool)
    ratio = 0.5 if ratio is None else one(ratio)
    if seed is None:
        mask = pk.random.random(x.shape) >= ratio
    else:
        mask = pk.asarray(np.random.RandomState(seed).random_sample(x.shape) >= ratio)
    return x * mask * (1 / (1 - ratio)), mask
