"""Local response normalization: x / (bias + alpha * sum of nearby channels' squares) ** beta.

That norm is never formed where it could leave the range: the rules go through its inverse root.
"""

from ..graph.node import Node
from .batching import along_new_axis, define_batching
from .binary import multiply, power, subtract
from .core import Result, define_gradient, primitive
from .unary import absolute, sign, sqrt

ROOT_UNIT = 16.0  # it keeps the inverse roots of the largest floats from being subnormal


@primitive("bias", "alpha", "beta")
def lrn(x: Node, *, radius: int, bias: float, alpha: float, beta: float) -> Result:
    return x.shape, x.dtype


@primitive("bias", "alpha")
def inverse_roots(x: Node, *, radius: int, bias: float, alpha: float) -> Result:
    """ROOT_UNIT / sqrt(abs(norm)), with the norm's sign."""
    return x.shape, x.dtype


@primitive()
def sum_nearby_products(a: Node, b: Node, own: Node, *, radius: int) -> Result:
    """At channel j, the sum of a[i] * (b[i] * own[j]) over the channels i up to `radius` away."""
    return own.shape, own.dtype


def normalized(values: Node, roots: Node, bias: float, alpha: float, beta: float) -> Node:
    """values / norm ** beta, in two halves."""
    half = power(multiply(sqrt(absolute(roots)), ROOT_UNIT**-0.5), beta * 2)
    result = multiply(multiply(values, half), half)
    return result if bias >= 0 and alpha >= 0 else multiply(result, power(sign(roots), beta))


def lrn_gradient(
    x: Node, y: Node, dy: Node, *, radius: int, bias: float, alpha: float, beta: float
) -> Node:
    """The gradient for `x`, given its normalization `y` and the gradient for that."""
    roots = inverse_roots(x, radius=radius, bias=bias, alpha=alpha)
    shares = multiply(dy, multiply(y, absolute(roots)))
    through_norms = sum_nearby_products(shares, roots, x, radius=radius)
    direct = normalized(dy, roots, bias, alpha, beta)
    return subtract(direct, multiply(through_norms, 2 * alpha * beta / ROOT_UNIT**2))


def _roots_gradient(dy: Node, y: Node, x: Node, *, radius: int, bias: float, alpha: float) -> Node:
    total = sum_nearby_products(multiply(multiply(dy, y), y), absolute(y), x, radius=radius)
    return multiply(total, -alpha / ROOT_UNIT**2)


define_gradient(
    sum_nearby_products,
    lambda dy, y, a, b, own, radius: sum_nearby_products(dy, own, b, radius=radius),
    lambda dy, y, a, b, own, radius: sum_nearby_products(dy, own, a, radius=radius),
    lambda dy, y, a, b, own, radius: sum_nearby_products(a, b, dy, radius=radius),
)
define_gradient(inverse_roots, _roots_gradient)
define_gradient(lrn, lambda dy, y, x, **attrs: lrn_gradient(x, y, dy, **attrs))
define_batching(along_new_axis, lrn, inverse_roots, sum_nearby_products)
