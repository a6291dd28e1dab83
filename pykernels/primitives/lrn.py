"""Local response normalization: x / (bias + alpha * sum of nearby channels' squares) ** beta."""

from ..dtypes import FLOAT64
from ..graph.node import Node
from .binary import add, divide, multiply, power, subtract
from .core import Result, define_gradient, primitive
from .unary import square


@primitive("bias", "alpha", "beta")
def lrn(x: Node, *, radius: int, bias: float, alpha: float, beta: float) -> Result:
    if x.dtype is FLOAT64:
        return multiply(x, power(_norms(x, radius, bias, alpha), -beta))
    return x.shape, x.dtype


@primitive()
def sum_nearby_channels(x: Node, *, radius: int) -> Result:
    """The sum of the channels up to `radius` away. It is its own transpose."""
    return x.shape, x.dtype


def _norms(x: Node, radius: int, bias: float, alpha: float) -> Node:
    return add(multiply(sum_nearby_channels(square(x), radius=radius), alpha), bias)


def lrn_gradient(
    x: Node, y: Node, dy: Node, *, radius: int, bias: float, alpha: float, beta: float
) -> Node:
    """The gradient for `x`, given its normalization `y` and the gradient for that."""
    norm = _norms(x, radius, bias, alpha)
    through_norms = sum_nearby_channels(divide(multiply(dy, y), norm), radius=radius)
    direct = multiply(dy, power(norm, -beta))
    return subtract(direct, multiply(multiply(x, through_norms), 2 * alpha * beta))


define_gradient(
    sum_nearby_channels, lambda dy, y, x, radius: sum_nearby_channels(dy, radius=radius)
)
define_gradient(lrn, lambda dy, y, x, **attrs: lrn_gradient(x, y, dy, **attrs))
