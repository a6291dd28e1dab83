"""Element-wise operations on one array."""

import math
from collections.abc import Callable

from ..dtypes import ALL, BOOL, COMPLEX64, FLOAT32, INT32, DType
from ..graph.node import Node
from . import binary
from .core import Rule
from .elementwise import ZERO, Elementwise, family

define = family(__name__)


def with_slope(slope: Callable[[Node, Node], Node]) -> Rule:
    """The gradient rule of a function y of x whose derivative is `slope(x, y)`."""
    return lambda dy, y, x: binary.chain(dy, slope(x, y))


def _cast_back(dy: Node, y: Node, x: Node) -> Node:
    return cast(dy, x.dtype)


def _sign_gradient(dy: Node, y: Node, x: Node) -> Node | None:
    """Only a turn about the origin changes a sign."""
    if x.dtype != COMPLEX64:
        return None
    turn = binary.gated(reciprocal(complex_absolute(x)), imag(binary.chain(dy, y)))
    return binary.multiply(binary.make_complex(0.0, turn), y)


identity = define("identity", "number bool complex", gradient=_cast_back)
negative: Elementwise = define("negative", "number complex", gradient=lambda dy, y, x: negative(dy))
absolute: Elementwise = define("abs", "number bool", gradient=with_slope(lambda x, y: sign(x)))
complex_absolute: Elementwise = define(
    "abs",
    "complex",
    result=FLOAT32,
    gradient=lambda dy, y, x: binary.multiply(cast(dy, COMPLEX64), sign(x)),
)
square: Elementwise = define(
    "square", "number complex", gradient=with_slope(lambda x, y: binary.add(x, x))
)
invert = define("invert", "integer bool")
conjugate: Elementwise = define("conj", "number complex", gradient=lambda dy, y, x: conjugate(dy))
real: Elementwise = define("real", "complex", result=FLOAT32, gradient=_cast_back)
imag: Elementwise = define(
    "imag", "complex", result=FLOAT32, gradient=lambda dy, y, x: binary.make_complex(0.0, dy)
)
reciprocal: Elementwise = define(
    "reciprocal", "number complex", gradient=with_slope(lambda x, y: negative(square(y)))
)
sign: Elementwise = define("sign", "number complex", gradient=_sign_gradient)

floor = define("floor", "number bool", gradient=ZERO)
ceil = define("ceil", "number bool", gradient=ZERO)
trunc = define("trunc", "number bool", gradient=ZERO)
rint = define("rint", "float complex", gradient=ZERO)

isnan = define("isnan", "float complex", result=BOOL)
isinf = define("isinf", "float complex", result=BOOL)
isfinite = define("isfinite", "float complex", result=BOOL)
signbit = define("signbit", result=BOOL)
frexp_fraction = define(
    "frexp fraction", gradient=lambda dy, y, x: binary.ldexp(dy, negative(frexp_exponent(x)))
)
frexp_exponent: Elementwise = define("frexp exponent", result=INT32)


def _function(
    name: str, slope: Callable[[Node, Node], Node], takes: str = "float complex"
) -> Elementwise:
    return define(name, takes, gradient=with_slope(slope))


def one_minus_square(x: Node) -> Node:
    """In factors, which do not cancel near 1."""
    return binary.multiply(binary.subtract(1, x), binary.add(1, x))


def _one_plus_square(x: Node) -> Node:
    return binary.add(1, square(x))


def _acosh_slope(x: Node, y: Node) -> Node:
    return reciprocal(binary.multiply(sqrt(binary.subtract(x, 1)), sqrt(binary.add(x, 1))))


def _sinc_slope(x: Node, y: Node) -> Node:
    return binary.gated(reciprocal(x), binary.subtract(cos(binary.multiply(x, math.pi)), y))


_LN2, _LN10 = math.log(2), math.log(10)

sqrt: Elementwise = _function("sqrt", lambda x, y: binary.divide(0.5, y))
rsqrt = _function("rsqrt", lambda x, y: binary.multiply(y, binary.divide(-0.5, x)), "float")
cbrt = _function("cbrt", lambda x, y: binary.divide(1 / 3, square(y)), "float")
exp: Elementwise = _function("exp", lambda x, y: y)
exp2: Elementwise = _function("exp2", lambda x, y: binary.multiply(y, _LN2))
expm1: Elementwise = _function("expm1", lambda x, y: exp(x))
log: Elementwise = _function("log", lambda x, y: reciprocal(x))
log2 = _function("log2", lambda x, y: binary.divide(1 / _LN2, x))
log10 = _function("log10", lambda x, y: binary.divide(1 / _LN10, x))
log1p = _function("log1p", lambda x, y: reciprocal(binary.add(x, 1)))
erf = _function(
    "erf", lambda x, y: binary.multiply(exp(negative(square(x))), 2 / math.sqrt(math.pi)), "float"
)

sin: Elementwise = _function("sin", lambda x, y: cos(x))
cos: Elementwise = _function("cos", lambda x, y: negative(sin(x)))
tan = _function("tan", lambda x, y: _one_plus_square(y))
asin = _function("asin", lambda x, y: reciprocal(sqrt(one_minus_square(x))))
acos = _function("acos", lambda x, y: binary.divide(-1, sqrt(one_minus_square(x))))
atan = _function("atan", lambda x, y: reciprocal(_one_plus_square(x)))
sinh: Elementwise = _function("sinh", lambda x, y: cosh(x))
cosh: Elementwise = _function("cosh", lambda x, y: sinh(x))
tanh = _function("tanh", lambda x, y: one_minus_square(y))
asinh = _function("asinh", lambda x, y: reciprocal(cosh(y)))
acosh = _function("acosh", _acosh_slope)
atanh = _function("atanh", lambda x, y: reciprocal(one_minus_square(x)))
sinc = define("sinc", gradient=with_slope(_sinc_slope))

CASTS = {
    dtype: define(f"to {dtype}", "number bool complex", result=dtype, gradient=_cast_back)
    for dtype in ALL
}


def cast(x: Node, dtype: DType) -> Node:
    return x if x.dtype == dtype else CASTS[dtype](x)


def conjugated(x: Node) -> Node:
    """`conjugate`, which adds nothing to the graph for real numbers."""
    return conjugate(x) if x.dtype == COMPLEX64 else x
