"""Special functions of real numbers, with their derivatives."""

import functools
import math
from collections.abc import Callable, Sequence

from ..dtypes import FLOAT64
from ..graph.node import Node
from .binary import add, bitwise_and, divide, gated, multiply, subtract
from .comparison import less, select
from .elementwise import Elementwise, family
from .slopes import of_erf
from .unary import (
    absolute,
    cos,
    exp,
    log,
    log1p,
    negative,
    reciprocal,
    rint,
    rsqrt,
    sign,
    sinc,
    square,
    with_slope,
)

define = family(__name__)

_ROOT_PI, _ROOT_TWO = math.sqrt(math.pi), math.sqrt(2)


def _function(name: str, slope: Callable[[Node, Node], Node]) -> Elementwise:
    return define(name, gradient=with_slope(slope))


def _polynomial(x: Node, coefficients: Sequence[float]) -> Node:
    """The lowest power comes first."""
    first = add(multiply(x, coefficients[-1]), coefficients[-2])
    return functools.reduce(
        lambda total, c: add(multiply(total, x), c), coefficients[-3::-1], first
    )


def _series_range(x: Node) -> tuple[int, int]:
    """From where an asymptotic series in 1 / x has all the digits, and with how many terms."""
    return (32, 16) if x.dtype is FLOAT64 else (12, 10)


def _erfcx_slope(x: Node, y: Node) -> Node:
    """The plain formula cancels for a large x, as those of the scaled Bessel functions do."""
    least, count = _series_range(x)
    is_far = less(math.sqrt(2 * least), x)
    inverse = square(reciprocal(select(is_far, x, least)))
    terms = [(-0.5) ** k * math.prod(range(1, 2 * k + 2, 2)) / -_ROOT_PI for k in range(count)]
    near = subtract(multiply(multiply(select(is_far, 0, x), y), 2), 2 / _ROOT_PI)
    return select(is_far, multiply(_polynomial(inverse, terms), inverse), near)


def _growth(y: Node, scale: float) -> Node:
    return exp(multiply(square(y), scale))


erfc = _function("erfc", lambda x, y: negative(of_erf(x)))
erfcx: Elementwise = _function("erfcx", _erfcx_slope)
erfinv = _function("erfinv", lambda x, y: multiply(_growth(y, 1), _ROOT_PI / 2))
erfcinv = _function("erfcinv", lambda x, y: multiply(_growth(y, 1), -_ROOT_PI / 2))
ndtr = _function("ndtr", lambda x, y: multiply(_growth(x, -0.5), 1 / (_ROOT_TWO * _ROOT_PI)))
log_ndtr = _function(
    "log_ndtr", lambda x, y: divide(_ROOT_TWO / _ROOT_PI, erfcx(multiply(x, -1 / _ROOT_TWO)))
)
ndtri = _function("ndtri", lambda x, y: multiply(_growth(y, 0.5), _ROOT_TWO * _ROOT_PI))

logit = _function("logit", lambda x, y: reciprocal(multiply(x, subtract(1, x))))
xlogy = define(
    "xlogy",
    gradient=(
        lambda dy, y, a, b: gated(log(b), dy),
        lambda dy, y, a, b: gated(reciprocal(b), multiply(dy, a)),
    ),
)
xlog1py = define(
    "xlog1py",
    gradient=(
        lambda dy, y, a, b: gated(log1p(b), dy),
        lambda dy, y, a, b: gated(reciprocal(add(b, 1)), multiply(dy, a)),
    ),
)


def _trigamma(x: Node) -> Node:
    is_negative = less(x, 0)
    direct = zeta(2, select(is_negative, subtract(1, x), x))
    part = select(is_negative, subtract(x, rint(x)), 0.5)
    poles = square(reciprocal(multiply(part, sinc(part))))
    return select(is_negative, subtract(poles, direct), direct)


def _rgamma_slope(x: Node, y: Node) -> Node:
    """Below 1 / 2 it is that of gamma(1 - x) * sin(pi * x) / pi, which has no poles."""
    is_low = less(x, 0.5)
    low = select(is_low, x, 0)
    phase = subtract(low, multiply(rint(multiply(low, 0.5)), 2))
    rise = multiply(gamma(subtract(1, low)), cos(multiply(phase, math.pi)))
    fall = multiply(y, digamma(select(is_low, subtract(1, x), x)))
    return subtract(select(is_low, rise, 0), fall)


def _betaln_slope(a: Node, b: Node) -> Node:
    """digamma(a) - digamma(a + b), which for a large `a` is taken term by term."""
    total = add(a, b)
    is_far = bitwise_and(less(64, a), less(64, total))
    far, step = select(is_far, a, 1), select(is_far, b, 0)
    u, v = reciprocal(far), reciprocal(add(far, step))
    squares = add(square(u), square(v))
    higher = subtract(square(squares), square(multiply(u, v)))
    series = add(subtract(1 / 12, divide(squares, 120)), divide(higher, 252))
    rest = multiply(multiply(multiply(step, u), v), add(0.5, multiply(add(u, v), series)))
    near = subtract(digamma(a), digamma(total))
    return select(is_far, negative(add(log1p(multiply(step, u)), rest)), near)


# Hurwitz's, for a whole exponent from 2 up and a positive number: digamma's derivatives.
zeta: Elementwise = define(
    "zeta",
    gradient=(None, lambda dy, y, s, x: multiply(multiply(dy, negative(s)), zeta(add(s, 1), x))),
)
gamma: Elementwise = _function("gamma", lambda x, y: multiply(y, digamma(x)))
gammaln = _function("gammaln", lambda x, y: digamma(x))
rgamma = _function("rgamma", _rgamma_slope)
digamma: Elementwise = _function("digamma", lambda x, y: _trigamma(x))
betaln = define(
    "betaln",
    gradient=(
        lambda dy, y, a, b: multiply(dy, _betaln_slope(a, b)),
        lambda dy, y, a, b: multiply(dy, _betaln_slope(b, a)),
    ),
)
beta = define(
    "beta",
    gradient=(
        lambda dy, y, a, b: multiply(multiply(dy, y), _betaln_slope(a, b)),
        lambda dy, y, a, b: multiply(multiply(dy, y), _betaln_slope(b, a)),
    ),
)


def _over_x(
    x: Node, y: Node, square_sign: int, scale: Callable[[Node], Node] | None = None
) -> Node:
    """J1 or I1 over x. Near 0 it is a series, so that its own derivative does not cancel."""
    is_near = less(absolute(x), 0.125)
    near = select(is_near, x, 0)
    terms = [square_sign**k / (2 * 4**k * math.factorial(k) ** 2 * (k + 1)) for k in range(5)]
    series = _polynomial(square(near), terms)
    series = multiply(series, scale(near)) if scale else series
    return select(is_near, series, divide(y, select(is_near, 1, x)))


def _scaled_slope(x: Node, near: Node, order: int, turn: int) -> Node:
    """`near`, or for a large x the slope of Hankel's series for I (a `turn` of -1) or K (1)."""
    least, count = _series_range(x)
    is_far = less(least, absolute(x))
    size = select(is_far, absolute(x), least)
    terms, term = [], math.pi ** (turn / 2) / _ROOT_TWO
    for k in range(count):
        terms.append(-(k + 0.5) * term)
        term *= turn * (4 * order**2 - (2 * k + 1) ** 2) / (8 * (k + 1))
    far = multiply(_polynomial(reciprocal(size), terms), divide(rsqrt(size), size))
    return select(is_far, far if order else multiply(far, sign(x)), near)


def _i1e_slope(x: Node, y: Node) -> Node:
    ratio = _over_x(x, y, 1, lambda near: exp(negative(absolute(near))))
    return _scaled_slope(x, subtract(subtract(i0e(x), ratio), multiply(sign(x), y)), 1, -1)


j0: Elementwise = _function("j0", lambda x, y: negative(j1(x)))
j1: Elementwise = _function("j1", lambda x, y: subtract(j0(x), _over_x(x, y, -1)))
y0: Elementwise = _function("y0", lambda x, y: negative(y1(x)))
y1: Elementwise = _function("y1", lambda x, y: subtract(y0(x), divide(y, x)))
i0: Elementwise = _function("i0", lambda x, y: i1(x))
i1: Elementwise = _function("i1", lambda x, y: subtract(i0(x), _over_x(x, y, 1)))
k0: Elementwise = _function("k0", lambda x, y: negative(k1(x)))
k1: Elementwise = _function("k1", lambda x, y: negative(add(k0(x), divide(y, x))))
i0e: Elementwise = _function(
    "i0e", lambda x, y: _scaled_slope(x, subtract(i1e(x), multiply(sign(x), y)), 0, -1)
)
i1e: Elementwise = _function("i1e", _i1e_slope)
k0e: Elementwise = _function("k0e", lambda x, y: _scaled_slope(x, subtract(y, k1e(x)), 0, 1))
k1e: Elementwise = _function(
    "k1e", lambda x, y: _scaled_slope(x, subtract(subtract(y, k0e(x)), divide(y, x)), 1, 1)
)
