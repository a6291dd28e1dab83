"""Normalizing by the statistics of some axes: softmax, layer norm and batch norm."""

import functools

from ..dtypes import Shape
from ..graph.node import Node
from .batching import along_new_axis, define_batching
from .binary import add, divide, gated, hypot, multiply, subtract
from .core import Result, constant, define_gradient, primitive
from .elementwise import Elementwise, family
from .reduction import SUM, reduce
from .statistics import ROOT_MEAN_SQUARE, average, half_deviations
from .unary import exp, expm1, negative, rint, rsqrt, sqrt


@primitive()
def softmax(x: Node, *, axes: Shape, logarithm: bool) -> Result:
    return x.shape, x.dtype


@primitive("eps")
def standardize(x: Node, *, axes: Shape, eps: float) -> Result:
    """(x - mean) / sqrt(variance + eps)."""
    return x.shape, x.dtype


def sum_over(x: Node, axes: Shape) -> Node:
    return reduce(x, reducer=SUM, axes=axes, keepdims=True)


def half_spread(halves: Node, axes: Shape, eps: float) -> Node:
    """sqrt(variance + eps) / 2, from `half_deviations`."""
    least = multiply(sqrt(constant(eps, (), halves.dtype)), 0.5)
    return hypot(average(halves, axes, reducer=ROOT_MEAN_SQUARE), least)


def _softmax_gradient(dy: Node, y: Node, x: Node, *, axes: Shape, logarithm: bool) -> Node:
    """A probability near 1 is kept out of the sums, where it would round the others away."""
    if logarithm:
        others = subtract(sum_over(dy, axes), dy)
        return negative(add(multiply(dy, expm1(y)), multiply(others, exp(y))))
    dy = subtract(dy, sum_over(gated(dy, rint(y)), axes))
    return multiply(y, subtract(dy, sum_over(multiply(dy, y), axes)))


def _standardize_gradient(dy: Node, y: Node, x: Node, *, axes: Shape, eps: float) -> Node:
    along_y = multiply(y, average(multiply(dy, y), axes))
    across = subtract(subtract(dy, average(dy, axes)), along_y)
    return multiply(across, divide(0.5, half_spread(half_deviations(x, axes), axes, eps)))


def _batch_norm_gradient(position: int, dy: Node, y: Node, *operands: Node) -> Node:
    x, mean, variance, weight, _, eps = operands
    scale = rsqrt(add(variance, eps))
    for_x, standardized = multiply(multiply(dy, weight), scale), multiply(subtract(x, mean), scale)
    for_variance = multiply(multiply(for_x, standardized), multiply(scale, -0.5))
    return (for_x, negative(for_x), for_variance, multiply(dy, standardized), dy)[position]


define_gradient(softmax, _softmax_gradient)
define_gradient(standardize, _standardize_gradient)
define_batching(along_new_axis, softmax, standardize)

# Of x, mean, variance, weight, bias and eps.
batch_norm: Elementwise = family(__name__)(
    "batch_norm",
    gradient=(*(functools.partial(_batch_norm_gradient, position) for position in range(5)), None),
)
