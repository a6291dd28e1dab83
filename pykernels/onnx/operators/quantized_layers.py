"""Convolutions, products and recurrent layers of 8-bit integers."""

import math
from typing import Literal

import numpy as np

import pykernels as pk

from .layout import channels_last, channels_second, per_channel, pointwise
from .quantization import centred, integer_product, quantize_to_range
from .recurrent import Direction, lstm_step, recur
from .registry import Value, operator
from .windows import AutoPad, PerAxis, convolve, filter_order

_EXACT_IN_FLOAT32 = 2**24
_centred = pointwise(centred)


@operator("ConvInteger", weight_order=filter_order)
def convolve_integers(
    x: Value,
    filters: Value,
    x_zero: Value = None,
    filter_zero: Value = None,
    *,
    auto_pad: AutoPad = "NOTSET",
    dilations: PerAxis = None,
    group: int = 1,
    kernel_shape: PerAxis = None,
    pads: PerAxis = None,
    strides: PerAxis = None,
) -> Value:
    """It runs the float kernels, on digits of `x` so short that no sum can be rounded."""
    if x.dtype.itemsize != 1 or filters.dtype.itemsize != 1:
        raise TypeError(f"a quantized convolution takes 8 bits, not {x.dtype} and {filters.dtype}")
    bits = (_EXACT_IN_FLOAT32 // (255 * max(math.prod(filters.shape[1:]), 1))).bit_length() - 1
    bits, dtype = (bits, pk.float32) if bits > 0 else (8, pk.float64)
    if filter_zero is not None:
        filter_zero = filter_zero.reshape(-1, *[1] * (filters.ndim - 1))
    weights = _centred(filters, filter_zero, dtype=dtype)
    rest = channels_last(
        _centred(x, None if x_zero is None else x_zero.reshape(()), dtype=pk.int32)
    )
    shifts = range(0, 8, bits)
    digits = [rest >> n if n == shifts[-1] else (rest >> n) & (2**bits - 1) for n in shifts]
    sums = convolve(
        channels_second(pk.concat(digits).astype(dtype)),
        weights,
        auto_pad=auto_pad,
        dilations=dilations,
        group=group,
        kernel_shape=kernel_shape,
        pads=pads,
        strides=strides,
    )
    first, *others = pk.split(channels_last(sums), len(shifts))
    higher = (part.astype(pk.int32) * 2**n for part, n in zip(others, shifts[1:], strict=True))
    return channels_second(sum(higher, first.astype(pk.int32)))


@operator("QLinearConv", weight_order=filter_order, weight_place=3)
def convolve_quantized(
    x: Value,
    x_scale: Value,
    x_zero: Value,
    filters: Value,
    filter_scale: Value,
    filter_zero: Value,
    scale: Value,
    zero_point: Value,
    bias: Value = None,
    *,
    auto_pad: AutoPad = "NOTSET",
    dilations: PerAxis = None,
    group: int = 1,
    kernel_shape: PerAxis = None,
    pads: PerAxis = None,
    strides: PerAxis = None,
) -> Value:
    sums = convolve_integers(
        x,
        filters,
        x_zero,
        filter_zero,
        auto_pad=auto_pad,
        dilations=dilations,
        group=group,
        kernel_shape=kernel_shape,
        pads=pads,
        strides=strides,
    )
    if bias is not None:
        sums = channels_second(channels_last(sums) + bias)
    gain = x_scale.reshape(()) * filter_scale / scale.reshape(())
    return _requantized(sums, per_channel(gain, sums), zero_point.reshape(()))


@operator("QLinearMatMul")
def quantized_product(
    a: Value,
    a_scale: Value,
    a_zero: Value,
    b: Value,
    b_scale: Value,
    b_zero: Value,
    scale: Value,
    zero_point: Value,
) -> Value:
    a_scale, a_zero, scale, zero_point = map(_per_row, (a_scale, a_zero, scale, zero_point))
    b_scale, b_zero = (v.reshape(()) if v.size == 1 else v for v in (b_scale, b_zero))
    sums = integer_product(a, b, a_zero, b_zero)
    return _requantized(sums, a_scale * b_scale / scale, zero_point)


@operator("com.microsoft.MatMulIntegerToFloat")
def scaled_product(
    a: Value,
    b: Value,
    a_scale: Value,
    b_scale: Value,
    a_zero: Value = None,
    b_zero: Value = None,
    bias: Value = None,
) -> Value:
    result = integer_product(a, b, a_zero, b_zero).astype(pk.float32) * (a_scale * b_scale)
    return result if bias is None else result + bias


@operator("com.microsoft.DynamicQuantizeMatMul")
def quantize_and_multiply(
    a: Value, b: Value, b_scale: Value, b_zero: Value = None, bias: Value = None
) -> Value:
    steps, scale, zero_point = quantize_to_range(a)
    return scaled_product(steps, b, scale, b_scale, zero_point, b_zero, bias)


def _per_row(value: Value) -> Value:
    return value.reshape(()) if value.size == 1 else value[:, None] if value.ndim == 1 else value


@pointwise
def _requantized(sums: Value, gain: Value, zero_point: Value) -> Value:
    limits = np.iinfo(zero_point.dtype)
    steps = pk.rint(sums.astype(pk.float32) * gain) + zero_point
    return pk.clip(steps, limits.min, limits.max).astype(zero_point.dtype)


@operator("com.microsoft.DynamicQuantizeLSTM")
def quantized_lstm(
    x: Value,
    weights: Value,
    recurrence: Value,
    bias: Value = None,
    lengths: Value = None,
    first_h: Value = None,
    first_c: Value = None,
    peepholes: Value = None,
    weight_scale: Value = None,
    weight_zero: Value = None,
    recurrence_scale: Value = None,
    recurrence_zero: Value = None,
    *,
    activation_alpha: list[float] | None = None,
    activation_beta: list[float] | None = None,
    activations: list[str] | None = None,
    clip: float | None = None,
    direction: Literal["forward", "reverse", "bidirectional"] = "forward",
    hidden_size: int = 0,
    input_forget: int = 0,
) -> list[Value]:
    """The inputs, and the state at each step, are rounded to 8 bits before their products."""

    def restored(steps: Value, scale: Value, zero_point: Value) -> Value:
        if scale is None or zero_point is None:
            raise ValueError("DynamicQuantizeLSTM needs the scales and zero points of its weights")
        scale, zero_point = (value.reshape(len(steps), 1, -1) for value in (scale, zero_point))
        return pk.matrix_transpose(_centred(steps, zero_point, dtype=pk.float32) * scale)

    def step(cell: Direction, x: Value, h: Value, c: Value) -> list[Value]:
        return lstm_step(cell, x, _rounded(h), c)

    return recur(
        step,
        ["Sigmoid", "Tanh", "Tanh"],
        _rounded(x),
        restored(weights, weight_scale, weight_zero),
        restored(recurrence, recurrence_scale, recurrence_zero),
        *(bias, lengths, first_h, first_c, peepholes),
        activation_alpha=activation_alpha,
        activation_beta=activation_beta,
        activations=activations,
        clip=clip,
        direction=direction,
        hidden_size=hidden_size,
        input_forget=input_forget,
    )


def _rounded(x: Value) -> Value:
    steps, scale, zero_point = quantize_to_range(x)
    return _centred(steps, zero_point, dtype=pk.float32) * scale
