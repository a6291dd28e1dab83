"""Activation functions. Each keeps NaN, and has its limit as its value at an infinity."""

import math

import numpy as np

from ..graph.node import Node
from .binary import add, divide, gated, minimum, multiply, subtract
from .comparison import less, select
from .elementwise import ZERO, Elementwise, family
from .slopes import differentiated_by, of_sigmoid, of_tanh, within
from .unary import absolute, exp, expm1, reciprocal, square, tanh, with_slope

define = family(__name__)

SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772
GELU_LINEAR = 2 * math.sqrt(2 / math.pi)
GELU_CUBIC = 0.044715 * GELU_LINEAR


def _saturated(x: Node) -> Node:
    """No further out than where every gate is fully open or shut."""
    return within(x, max(np.finfo(x.dtype).maxexp, 32))


def _silu_slope(x: Node, y: Node) -> Node:
    x = _saturated(x)
    return add(sigmoid(x), multiply(x, of_sigmoid(x)))


def _mish_slope(x: Node, y: Node) -> Node:
    x = _saturated(x)
    inner = softplus(x)
    return add(tanh(inner), multiply(x, multiply(of_tanh(inner), sigmoid(x))))


def _normal_density(x: Node) -> Node:
    return multiply(exp(multiply(square(x), -0.5)), 1 / math.sqrt(2 * math.pi))


@differentiated_by(lambda y, x: multiply(subtract(2, square(x)), _normal_density(x)))
def _gelu_slope(x: Node) -> Node:
    is_small = less(absolute(x), float(np.finfo(x.dtype).eps) / 8)
    gate = select(is_small, 0.5, divide(gelu(x), x))  # 1 + erf would cancel
    return add(gate, multiply(x, _normal_density(x)))


def _gelu_tanh_slope(x: Node, y: Node) -> Node:
    x = _saturated(x)
    inner = multiply(x, add(multiply(square(x), GELU_CUBIC), GELU_LINEAR))
    inner_slope = add(multiply(square(x), 3 * GELU_CUBIC), GELU_LINEAR)
    return add(sigmoid(inner), multiply(multiply(x, inner_slope), of_sigmoid(inner)))


def _elu_slope(x: Node, alpha: Node | float) -> Node:
    return step(x, multiply(exp(select(less(0, x), 0, x)), alpha))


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
        lambda dy, y, a, b: multiply(dy, _elu_slope(a, b)),
        lambda dy, y, a, b: multiply(dy, expm1(minimum(a, 0))),
    ),
)
selu = define(
    "selu",
    gradient=with_slope(lambda x, y: multiply(_elu_slope(x, SELU_ALPHA), SELU_SCALE)),
)

sigmoid: Elementwise = define("sigmoid", gradient=with_slope(lambda x, y: of_sigmoid(x)))
softplus: Elementwise = define("softplus", gradient=with_slope(lambda x, y: sigmoid(x)))
softsign = define(
    "softsign", gradient=with_slope(lambda x, y: square(reciprocal(add(1, absolute(x)))))
)
silu = define("silu", gradient=with_slope(_silu_slope))
mish = define("mish", gradient=with_slope(_mish_slope))
gelu: Elementwise = define("gelu", gradient=with_slope(lambda x, y: _gelu_slope(_saturated(x))))
gelu_tanh = define("gelu tanh", gradient=with_slope(_gelu_tanh_slope))
hard_sigmoid: Elementwise = define("hard_sigmoid", gradient=with_slope(_ramp_slope))
hard_swish = define(
    "hard_swish",
    gradient=with_slope(lambda x, y: add(hard_sigmoid(x), gated(x, _ramp_slope(x, y)))),
)
