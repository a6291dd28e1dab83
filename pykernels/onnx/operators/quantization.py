"""Quantization to 8- and 16-bit integers, and their products."""

from typing import Any, Literal

import numpy as np

import pykernels as pk

from ...dtypes import INT32, UINT8, DType
from ...ops.checks import to_axis
from ...ops.compact import dequantized, is_differentiated
from ...ops.facts import is_pending
from ..tensors import ELEMENT_TYPES
from .layout import in_order, memory_order, pointwise, restore_order
from .registry import SMALL, Value, operator


@operator("QuantizeLinear")
def quantize(
    x: Value,
    scale: Value,
    zero_point: Value = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
    precision: int = 0,
    saturate: int = 1,
) -> Value:
    """The division is always in float32, and `saturate` concerns only 8-bit floats."""
    implied = UINT8 if zero_point is None else zero_point.dtype
    dtype = ELEMENT_TYPES[output_dtype] if output_dtype else implied
    if dtype.kind not in "iu" or dtype.itemsize > 2:
        raise TypeError(f"QuantizeLinear gives integers of 8 or 16 bits, not {dtype}")
    return _quantized(x, *_spread(x, scale, zero_point, axis, block_size), dtype=dtype)


@pointwise
def _quantized(x: Value, scale: Value, zero_point: Value, *, dtype: DType) -> Value:
    steps = pk.rint(x.astype(pk.float32) / scale) + zero_point
    return pk.clip(steps, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


@operator("DequantizeLinear")
def dequantize(
    x: Value,
    scale: Value,
    zero_point: Value = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
) -> Value:
    """`output_dtype` chooses among floats that a model holds as float32."""
    order = tuple(range(x.ndim)) if block_size else memory_order(x)  # filters lie transposed
    codes = in_order(x, order)
    if x.size > SMALL and x.itemsize == 1 and not (is_pending(codes) or is_differentiated(scale)):
        along = order.index(to_axis("quantization", axis, x.ndim)) if scale.size > 1 else 0
        return restore_order(_kept_compact(codes, scale, zero_point, along, block_size), order)
    return _dequantized(x, *_spread(x, scale, zero_point, axis, block_size))


def _kept_compact(x: Value, scale: Value, zero_point: Value, axis: int, block_size: int) -> Value:
    groups = [1] * x.ndim
    if scale.size > 1:
        groups = list(x.shape) if block_size else groups
        groups[axis] = -(-x.shape[axis] // max(block_size, 1))
    zeros = pk.zeros((), x.dtype) if zero_point is None else zero_point
    scale, zeros = (
        pk.broadcast_to(part.reshape(()), groups) if part.size == 1 else part.reshape(groups)
        for part in (scale.astype(pk.float32, copy=False), zeros)
    )
    return dequantized(x, scale, zeros, x.shape, axis, max(block_size, 1), 8)


@operator("com.microsoft.MatMulNBits")
def product_with_few_bits(
    a: Value,
    b: Value,
    scales: Value,
    zero_points: Value = None,
    group_indices: Value = None,
    bias: Value = None,
    *,
    K: int,
    N: int,
    block_size: int,
    bits: Literal[4, 8] = 4,
    accuracy_level: int = 0,
) -> Value:
    """`accuracy_level` only allows less precision than float32."""
    if group_indices is not None:
        raise ValueError("MatMulNBits with g_idx is not supported")
    groups = N, -(-K // max(block_size, 1))
    shape = N, groups[1] * block_size
    if b.dtype != UINT8 or 8 * b.size != bits * N * shape[1]:
        raise ValueError(f"MatMulNBits: {b.size} of {b.dtype} do not hold {shape} in {bits} bits")
    zeros = pk.full(groups, 2 ** (bits - 1), UINT8) if zero_points is None else zero_points
    if zero_points is not None and zeros.dtype == UINT8 and bits == 4:
        pairs = zeros.reshape(N, -(-groups[1] // 2))
        zeros = pk.stack([pairs & 15, pairs >> 4], -1).reshape(N, -1)[:, : groups[1]]
    parts = b, scales.astype(pk.float32, copy=False).reshape(groups), zeros.reshape(groups)
    result = a @ dequantized(*parts, shape, 1, block_size, bits)[:, :K].T
    return result if bias is None else result + bias


@pointwise
def _dequantized(x: Value, scale: Value, zero_point: Value) -> Value:
    return (x.astype(pk.float32) - zero_point) * scale


def _spread(x: Value, scale: Value, zero_point: Value, axis: int, block_size: int) -> list[Value]:
    """The scale and the zero point, as floats that broadcast to `x`."""

    def spread(value: Value) -> Value:
        if value.size == 1:
            return value.reshape(())
        along = to_axis("quantization", axis, x.ndim)
        if block_size:
            return pk.take(value, pk.arange(x.shape[along]) // block_size, along)
        return value.reshape(-1, *[1] * (x.ndim - along - 1))

    return [spread(pk.asarray(0 if v is None else v, pk.float32)) for v in (scale, zero_point)]


@operator("DynamicQuantizeLinear")
def quantize_to_range(x: Value) -> tuple[Value, Value, Value]:
    low, high = pk.minimum(x.min(), 0), pk.maximum(x.max(), 0)
    scale = pk.where(high == low, 1.0, (high - low) / 255)
    zero_point = pk.rint(pk.clip(-low / scale, 0, 255))
    return _quantized(x, scale, zero_point, dtype=UINT8), scale, zero_point.astype(pk.uint8)


@operator("MatMulInteger")
def integer_product(a: Value, b: Value, a_zero: Value = None, b_zero: Value = None) -> Value:
    if a_zero is not None and a_zero.ndim == 1:
        a_zero = a_zero[:, None]
    return pk.matmul(centred(a, a_zero, dtype=INT32), centred(b, b_zero, dtype=INT32))


def centred(x: Value, zero_point: Value, *, dtype: Any) -> Value:
    return x.astype(dtype) if zero_point is None else x.astype(dtype) - zero_point.astype(dtype)
