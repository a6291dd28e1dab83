"""Activation functions. Each keeps NaN, and has its limit as its value at an infinity."""

import math

from ..graph.node import Node
from .binary import add, gated, minimum, multiply, subtract
from .elementwise import ZERO, Elementwise, family
from .unary import absolute, erf, exp, expm1, one_minus_square, square, tanh, with_slope

define = family(__name__)

SELU_SCALE, SELU_ALPHA = 1.05070099, 1.67326324
GELU_LINEAR, GELU_CUBIC = 1.59576912, 0.0713548163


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
    gate = sigmoid(multiply(x, add(multiply(square(x), GELU_CUBIC), GELU_LINEAR)))
    inner_slope = add(multiply(square(x), 3 * GELU_CUBIC), GELU_LINEAR)
    return add(gate, gated(multiply(y, inner_slope), subtract(1, gate)))


def _ramp_slope(x: Node, y: Node) -> Node:
    return multiply(is_inside(add(x, 3), 6), 1 / 6)


step: Elementwise = define(
    "step", gradient=(None, lambda dy, y, a, b: gated(dy, subtract(1, step(a, 0))))
)
is_inside: Elementwise = define("inside", gradient=ZERO)
relu = define("relu", "number", gradient=lambda dy, y, x: gated(dy, step(y, 0)))
relu6 = define("relu6", "number", gradient=lambda dy, y, x: gated(dy, is_inside(y, 6)))
prelu = define(
    "prelu",
    "number",
    gradient=(
        lambda dy, y, a, b: multiply(dy, step(a, b)),
        lambda dy, y, a, b: multiply(dy, minimum(a, 0)),
    ),
)

elu = define(
    "elu",
    gradient=(
        lambda dy, y, a, b: multiply(dy, step(a, add(y, b))),
        lambda dy, y, a, b: multiply(dy, expm1(minimum(a, 0))),
    ),
)
selu = define(
    "selu",
    gradient=with_slope(
        lambda x, y: multiply(step(x, add(multiply(y, 1 / SELU_SCALE), SELU_ALPHA)), SELU_SCALE)
    ),
)

sigmoid: Elementwise = define(
    "sigmoid", gradient=with_slope(lambda x, y: multiply(y, subtract(1, y)))
)
softplus: Elementwise = define("softplus", gradient=with_slope(lambda x, y: sigmoid(x)))
softsign = define("softsign", gradient=with_slope(lambda x, y: square(subtract(1, absolute(y)))))
silu = define("silu", gradient=with_slope(_silu_slope))
mish = define("mish", gradient=with_slope(_mish_slope))
gelu = define("gelu", gradient=with_slope(_gelu_slope))
gelu_tanh = define("gelu tanh", gradient=with_slope(_gelu_tanh_slope))
hard_sigmoid: Elementwise = define("hard_sigmoid", gradient=with_slope(_ramp_slope))
hard_swish = define(
    "hard_swish",
    gradient=with_slope(lambda x, y: add(hard_sigmoid(x), gated(x, _ramp_slope(x, y)))),
)
