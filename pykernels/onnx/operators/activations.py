"""Activation functions."""

import functools
import math
from collections.abc import Callable
from typing import Literal

import pykernels as pk

from ...ops.checks import to_axis
from .layout import in_order, memory_order, pointwise, restore_order
from .registry import Value, operator


def _plain(function: Callable[[Value], Value], x: Value) -> Value:
    return function(x)


for _name, _function in {
    "HardSwish": pk.nn.hard_swish,
    "Mish": pk.nn.mish,
    "Relu": pk.nn.relu,
    "Sigmoid": pk.nn.sigmoid,
    "Softplus": pk.nn.softplus,
    "Softsign": pk.nn.softsign,
}.items():
    operator(_name)(pointwise(functools.partial(_plain, _function)))


@operator("LeakyRelu")
@pointwise
def leaky_relu(x: Value, *, alpha: float = 0.01) -> Value:
    return pk.nn.leaky_relu(x, alpha)


@operator("PRelu", since=7)
@pointwise
def prelu(x: Value, slope: Value) -> Value:
    return pk.nn.prelu(x, slope)


@operator("ThresholdedRelu")
@pointwise
def thresholded_relu(x: Value, *, alpha: float = 1.0) -> Value:
    return pk.where(x > alpha, x, 0.0)


@operator("Elu")
@pointwise
def elu(x: Value, *, alpha: float = 1.0) -> Value:
    return pk.nn.elu(x, alpha)


@operator("Selu")
@pointwise
def selu(
    x: Value, *, alpha: float = 1.6732632423543772, gamma: float = 1.0507009873554805
) -> Value:
    return gamma * pk.nn.elu(x, alpha)


@operator("Celu")
@pointwise
def celu(x: Value, *, alpha: float = 1.0) -> Value:
    return pk.where(x > 0, x, alpha * pk.expm1(pk.where(x > 0, 0, x) / alpha))


@operator("HardSigmoid")
@pointwise
def hard_sigmoid(x: Value, *, alpha: float = 0.2, beta: float = 0.5) -> Value:
    return pk.clip(alpha * x + beta, 0, 1)


@operator("Shrink")
@pointwise
def shrink(x: Value, *, bias: float = 0.0, lambd: float = 0.5) -> Value:
    return pk.where(x < -lambd, x + bias, pk.where(x > lambd, x - bias, 0)).astype(x.dtype)


@operator("Gelu")
@pointwise
def gelu(x: Value, *, approximate: Literal["none", "tanh"] = "none") -> Value:
    return pk.nn.gelu(x, approximate)


def _biased_gelu(approximate: str, x: Value, bias: Value = None) -> Value:
    return pk.nn.gelu(x if bias is None else x + bias, approximate)


operator("com.microsoft.Gelu")(pointwise(functools.partial(_plain, pk.nn.gelu)))
operator("com.microsoft.BiasGelu")(pointwise(functools.partial(_biased_gelu, "none")))
operator("com.microsoft.FastGelu")(pointwise(functools.partial(_biased_gelu, "tanh")))


@operator("GeGLU")
@pointwise
def gated_gelu(gate: Value, x: Value, *, approximate: Literal["none", "tanh"] = "none") -> Value:
    return pk.nn.gelu(gate, approximate) * x


@operator("Swish")
@pointwise
def swish(x: Value, *, alpha: float = 1.0) -> Value:
    gate = pk.nn.sigmoid(alpha * x)
    return pk.where(gate == 0, 0, x) * gate


@operator("com.microsoft.QuickGelu")
def quick_gelu(x: Value, *, alpha: float = 1.702) -> Value:
    return swish(x, alpha=alpha)


@operator("SwiGLU")
@pointwise
def gated_swish(gate: Value, x: Value, *, alpha: float = 1.0) -> Value:
    return swish(gate, alpha=alpha) * x


def _hardmax(x: Value, axis: int) -> Value:
    places = pk.arange(x.shape[axis]).reshape(-1, *[1] * (x.ndim - axis - 1))
    return (places == pk.argmax(x, axis, keepdims=True)).astype(x.dtype)


def _along_axis(
    function: Callable[[Value, int], Value], x: Value, *, opset: int, axis: int | None = None
) -> Value:
    """Before opset 13, all the axes from `axis` on count as one."""
    axis = to_axis("softmax", (-1 if opset >= 13 else 1) if axis is None else axis, x.ndim)
    if opset < 13 and axis < x.ndim - 1:
        rows = x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))
        return function(rows, 1).reshape(x.shape)
    order = memory_order(x)
    return restore_order(function(in_order(x, order), order.index(axis)), order)


operator("Softmax")(functools.partial(_along_axis, pk.nn.softmax))
operator("LogSoftmax")(functools.partial(_along_axis, pk.nn.log_softmax))
operator("Hardmax")(functools.partial(_along_axis, _hardmax))
