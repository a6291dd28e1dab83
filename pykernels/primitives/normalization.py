"""Normalizing by the statistics of some axes: softmax, layer norm and batch norm."""

import functools
import math

from ..dtypes import Shape
from ..graph.node import Node
from .binary import add, divide, multiply, subtract
from .core import Result, define_gradient, primitive
from .elementwise import Elementwise, family
from .reduction import SUM, reduce
from .unary import exp, negative, rsqrt, square


@primitive()
def softmax(x: Node, *, axes: Shape, logarithm: bool) -> Result:
    return x.shape, x.dtype


@primitive("eps")
def standardize(x: Node, *, axes: Shape, eps: float) -> Result:
    """(x - mean) / sqrt(variance + eps)."""
    return x.shape, x.dtype


def sum_over(x: Node, axes: Shape) -> Node:
    return reduce(x, reducer=SUM, axes=axes, keepdims=True)


def mean_over(x: Node, axes: Shape) -> Node:
    return divide(sum_over(x, axes), math.prod(x.shape[axis] for axis in axes))


def variance_over(x: Node, axes: Shape) -> Node:
    return mean_over(square(subtract(x, mean_over(x, axes))), axes)


def _softmax_gradient(dy: Node, y: Node, x: Node, *, axes: Shape, logarithm: bool) -> Node:
    if logarithm:
        return subtract(dy, multiply(exp(y), sum_over(dy, axes)))
    return multiply(y, subtract(dy, sum_over(multiply(dy, y), axes)))


def _standardize_gradient(dy: Node, y: Node, x: Node, *, axes: Shape, eps: float) -> Node:
    along_y = multiply(y, mean_over(multiply(dy, y), axes))
    across = subtract(subtract(dy, mean_over(dy, axes)), along_y)
    return multiply(across, rsqrt(add(variance_over(x, axes), eps)))


def _batch_norm_gradient(position: int, dy: Node, y: Node, *operands: Node) -> Node:
    x, mean, variance, weight, _, eps = operands
    scale = rsqrt(add(variance, eps))
    for_x, standardized = multiply(multiply(dy, weight), scale), multiply(subtract(x, mean), scale)
    for_variance = multiply(multiply(for_x, standardized), multiply(scale, -0.5))
    return (for_x, negative(for_x), for_variance, multiply(dy, standardized), dy)[position]


define_gradient(softmax, _softmax_gradient)
define_gradient(standardize, _standardize_gradient)

# Of x, mean, variance, weight, bias and eps.
batch_norm: Elementwise = family(__name__)(
    "batch_norm",
    gradient=(*(functools.partial(_batch_norm_gradient, position) for position in range(5)), None),
)
