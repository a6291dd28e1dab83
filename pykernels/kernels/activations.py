"""Activation functions. Each keeps NaN, and has its limit as its value at an infinity."""

import math

from ..graph.node import Node
from .binary import Binary, add, gated, minimum, multiply, subtract
from .elementwise import ZERO, keeping_nan
from .unary import Unary, absolute, erf, exp, expm1, one_minus_square, square, tanh, with_slope

_SELU_SCALE, _SELU_ALPHA = 1.05070099, 1.67326324
_GELU_LINEAR, _GELU_CUBIC = 1.59576912, 0.0713548163


def _times_gate(gate: str) -> str:
    """x times a gate that closes towards -inf, where the plain product would be NaN."""
    return f"float gate = {gate};\nreturn gate == 0.0 ? 0.0 : x * gate;"


def _silu_slope(x: Node, y: Node) -> Node:
    gate = sigmoid(x)
    return add(gate, gated(y, subtract(1, gate)))


def _mish_slope(x: Node, y: Node) -> Node:
    gate = tanh(softplus(x))
    return add(gate, gated(x, multiply(one_minus_square(gate), sigmoid(x))))


def _gelu_slope(x: Node, y: Node) -> Node:
    gate = multiply(add(erf(multiply(x, math.sqrt(0.5))), 1), 0.5)
    density = multiply(exp(multiply(square(x), -0.5)), 1 / math.sqrt(2 * math.pi))
    return add(gate, gated(x, density))


def _gelu_tanh_slope(x: Node, y: Node) -> Node:
    gate = sigmoid(multiply(x, add(multiply(square(x), _GELU_CUBIC), _GELU_LINEAR)))
    inner_slope = add(multiply(square(x), 3 * _GELU_CUBIC), _GELU_LINEAR)
    return add(gate, gated(multiply(y, inner_slope), subtract(1, gate)))


def _ramp_slope(x: Node, y: Node) -> Node:
    return multiply(_is_inside(add(x, 3), 6), 1 / 6)


step: Binary = Binary(
    "step",
    float="return isnan(a) ? a : a > 0.0 ? 1.0 : b;",
    gradient=(None, lambda dy, y, a, b: gated(dy, subtract(1, step(a, 0)))),
)
_is_inside: Binary = Binary("inside", float="return float(a > 0.0 && a < b);", gradient=ZERO)

_RELU, _RELU6 = "max(x, T(0))", "clamp(x, T(0), T(6))"
relu = Unary(
    "relu",
    integer=_RELU,
    float=keeping_nan(_RELU, "x"),
    gradient=lambda dy, y, x: gated(dy, step(y, 0)),
)
relu6 = Unary(
    "relu6",
    integer=_RELU6,
    float=keeping_nan(_RELU6, "x"),
    gradient=lambda dy, y, x: gated(dy, _is_inside(y, 6)),
)
prelu = Binary(
    "prelu",
    number="return a < T(0) ? a * b : a;",
    gradient=(
        lambda dy, y, a, b: multiply(dy, step(a, b)),
        lambda dy, y, a, b: multiply(dy, minimum(a, 0)),
    ),
)

elu = Binary(
    "elu",
    cost=8,
    float="return a < 0.0 ? b * safeExpm1(a) : a;",
    gradient=(
        lambda dy, y, a, b: multiply(dy, step(a, add(y, b))),
        lambda dy, y, a, b: multiply(dy, expm1(minimum(a, 0))),
    ),
)
selu = Unary(
    "selu",
    cost=8,
    float=f"return {_SELU_SCALE} * (x < 0.0 ? {_SELU_ALPHA} * safeExpm1(x) : x);",
    gradient=with_slope(
        lambda x, y: multiply(step(x, add(multiply(y, 1 / _SELU_SCALE), _SELU_ALPHA)), _SELU_SCALE)
    ),
)

sigmoid: Unary = Unary(
    "sigmoid",
    cost=6,
    float="return safeSigmoid(x);",
    gradient=with_slope(lambda x, y: multiply(y, subtract(1, y))),
)
softplus: Unary = Unary(
    "softplus",
    cost=12,
    float="return safeSoftplus(x);",
    gradient=with_slope(lambda x, y: sigmoid(x)),
)
softsign = Unary(
    "softsign",
    cost=2,
    float="return abs(x) > 1e9 ? sign(x) : x / (1.0 + abs(x));",
    gradient=with_slope(lambda x, y: square(subtract(1, absolute(y)))),
)
silu = Unary("silu", cost=8, float=_times_gate("safeSigmoid(x)"), gradient=with_slope(_silu_slope))
mish = Unary(
    "mish",
    cost=24,
    float=_times_gate("safeTanh(safeSoftplus(x))"),
    gradient=with_slope(_mish_slope),
)
gelu = Unary(
    "gelu",
    cost=12,
    float=_times_gate("abs(float(x > 0.0) - pk_normalTail(x))"),
    gradient=with_slope(_gelu_slope),
)
gelu_tanh = Unary(
    "gelu tanh",
    cost=8,
    float=_times_gate(f"safeSigmoid(x * ({_GELU_LINEAR} + {_GELU_CUBIC} * x * x))"),
    gradient=with_slope(_gelu_tanh_slope),
)

_RAMP = keeping_nan("clamp(opaque(x + 3.0) * (1.0 / 6.0), 0.0, 1.0)", "x")
hard_sigmoid: Unary = Unary("hard_sigmoid", cost=2, float=_RAMP, gradient=with_slope(_ramp_slope))
hard_swish = Unary(
    "hard_swish",
    cost=3,
    float=_times_gate(_RAMP),
    gradient=with_slope(lambda x, y: add(hard_sigmoid(x), gated(x, _ramp_slope(x, y)))),
)
