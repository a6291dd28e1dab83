"""Derivatives whose textbook formulas overflow or cancel. Most name their own derivative too,
since differentiating a careful formula step by step does not give a careful one.
"""

import functools
import math
from collections.abc import Callable

import numpy as np

from ..dtypes import FLOAT64
from ..graph.node import Node
from . import binary, comparison, unary
from .tape import with_gradient

_Function = Callable[..., Node]


def differentiated_by(*slopes: _Function) -> Callable[[_Function], _Function]:
    """Give an element-wise formula one `slope(y, *operands)` for each of its operands."""

    def rule(position: int, dy: list[Node], y: list[Node], *operands: Node) -> Node:
        return binary.gated(unary.conjugated(slopes[position](y[0], *operands)), dy[0])

    def define(formula: _Function) -> _Function:
        listed = with_gradient(rule)(functools.wraps(formula)(lambda *nodes: [formula(*nodes)]))
        return lambda *nodes: listed(*nodes)[0]

    return define


def within(x: Node, bound: float) -> Node:
    return comparison.clip(x, -bound, bound)


def as_divisor(size: Node) -> Node:
    """Infinite in place of 0: at the tip of a cone the gradient is 0, as in PyTorch."""
    return comparison.select(comparison.equal(size, 0), math.inf, size)


def _times_power(factor: float, power: int) -> _Function:
    """factor * x * y ** power, in an order that stays in range."""

    def slope(y: Node, x: Node) -> Node:
        start = binary.multiply(binary.gated(x, y), factor)
        return functools.reduce(binary.multiply, [y] * (power - 1), start)

    return slope


def _over_roots(a: Node, b: Node) -> Node:
    return unary.reciprocal(binary.multiply(unary.sqrt(a), unary.sqrt(b)))


def _times_i(z: Node) -> Node:
    return binary.make_complex(unary.negative(unary.imag(z)), unary.real(z))


@differentiated_by(_times_power(1, 3))
def of_asin(x: Node) -> Node:
    return _over_roots(binary.subtract(1, x), binary.add(1, x))


@differentiated_by(_times_power(-1, 3))
def of_asinh(x: Node) -> Node:
    return of_asin(_times_i(x)) if x.dtype.kind == "c" else unary.reciprocal(binary.hypot(x, 1))


@differentiated_by(_times_power(-1, 3))
def of_acosh(x: Node) -> Node:
    return _over_roots(binary.subtract(x, 1), binary.add(x, 1))


@differentiated_by(_times_power(2, 2))
def of_atanh(x: Node) -> Node:
    return binary.divide(unary.reciprocal(binary.subtract(1, x)), binary.add(1, x))


@differentiated_by(_times_power(-2, 2))
def of_atan(x: Node) -> Node:
    if x.dtype.kind == "c":
        return of_atanh(_times_i(x))
    return unary.reciprocal(binary.add(1, unary.square(x)))


@differentiated_by(lambda y, x: binary.multiply(binary.multiply(y, -2), unary.tanh(x)))
def of_tanh(x: Node) -> Node:
    if x.dtype.kind == "c":
        short_of_overflow = 0.625 * np.finfo(x.dtype).maxexp
        x = binary.make_complex(within(unary.real(x), short_of_overflow), unary.imag(x))
    return unary.square(unary.reciprocal(unary.cosh(x)))


def of_tan(x: Node, y: Node) -> Node:
    return of_tanh(_times_i(x)) if x.dtype.kind == "c" else binary.add(1, unary.square(y))


def of_sigmoid(x: Node) -> Node:
    return binary.multiply(of_tanh(binary.multiply(x, 0.5)), 0.25)


@differentiated_by(_times_power(-2, 1))
def of_erf(x: Node) -> Node:
    return binary.multiply(unary.exp(unary.negative(unary.square(x))), 2 / math.sqrt(math.pi))


def of_sinc(x: Node, y: Node) -> Node:
    """(cos(pi x) - y) / x, or near 0 its Taylor series."""
    is_small = comparison.less(unary.absolute(x), 0.25)
    small = comparison.select(is_small, x, 0)
    count = 10 if x.dtype is FLOAT64 else 5
    terms = [(-(math.pi**2)) ** k * 2 * k / math.factorial(2 * k + 1) for k in range(count, 0, -1)]
    series: Node | float = terms[0]
    for term in terms[1:]:
        series = binary.add(binary.multiply(series, unary.square(small)), term)
    whole = unary.rint(x)  # taken away first, which is exact
    cosine = unary.cos(binary.multiply(binary.subtract(x, whole), math.pi))
    is_even = comparison.equal(binary.multiply(unary.rint(binary.multiply(whole, 0.5)), 2), whole)
    rise = binary.subtract(comparison.select(is_even, cosine, unary.negative(cosine)), y)
    direct = binary.divide(rise, comparison.select(is_small, 1, x))
    return comparison.select(is_small, binary.multiply(series, small), direct)


def _over_radius(x: Node, a: Node, b: Node) -> Node:
    return binary.divide(x, as_divisor(binary.hypot(a, b)))


@differentiated_by(
    lambda y, a, b: _over_radius(unary.square(of_hypot(b, a)), a, b),
    lambda y, a, b: _over_radius(binary.multiply(unary.negative(y), of_hypot(b, a)), a, b),
)
def of_hypot(a: Node, b: Node) -> Node:
    """a / hypot(a, b). Where that overflows, both shrink, and an infinity stays far the larger."""
    overflows = unary.isinf(binary.hypot(a, b))
    least = float(np.finfo(a.dtype).tiny)
    a, b = (
        comparison.select(overflows, within(binary.multiply(x, least), 2 / least), x)
        for x in (a, b)
    )
    return _over_radius(a, a, b)


def _turning(y: Node, a: Node, b: Node) -> Node:
    """(b * b - a * a) / hypot(a, b) ** 4."""
    cosine, sine = of_hypot(a, b), of_hypot(b, a)
    contrast = binary.multiply(binary.subtract(sine, cosine), binary.add(sine, cosine))
    return _over_radius(_over_radius(contrast, a, b), a, b)


@differentiated_by(
    _turning, lambda y, a, b: binary.multiply(binary.multiply(y, of_atan2(b, a)), -2)
)
def of_atan2(a: Node, b: Node) -> Node:
    """a / (a * a + b * b)."""
    return _over_radius(of_hypot(a, b), a, b)


@differentiated_by(lambda y, x: of_sigmoid(x))
def _sigmoid(x: Node) -> Node:
    return unary.reciprocal(binary.add(1, unary.exp(unary.negative(x))))


def of_logaddexp(a: Node, b: Node, log_base: float = 1) -> Node:
    """The share of `a`. Equal infinities tie, as equal numbers do."""
    ties = binary.bitwise_and(comparison.equal(a, b), unary.isinf(a))
    return _sigmoid(binary.multiply(comparison.select(ties, 0, binary.subtract(a, b)), log_base))


def of_exponent(y: Node, base: Node) -> Node:
    """y * log(base). As in PyTorch, it is 0 where a base of 0 gives a finite y."""
    is_edge = binary.bitwise_or(comparison.equal(base, 0), unary.isinf(base))
    is_flat = binary.bitwise_and(is_edge, unary.isfinite(y))
    return binary.gated(unary.log(comparison.select(is_flat, 1, base)), y)
