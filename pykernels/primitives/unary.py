"""Element-wise operations on one array."""

import math
from collections.abc import Callable

from ..dtypes import ALL, BOOL, INT32, INT64, UINT64, DType, real_part
from ..graph.node import Node
from . import binary, slopes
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
    if x.dtype.kind != "c":
        return None
    turn = binary.gated(reciprocal(complex_absolute(x)), imag(binary.chain(dy, y)))
    return binary.multiply(binary.make_complex(0.0, turn), y)


identity = define("identity", "number bool complex", gradient=_cast_back)
negative: Elementwise = define("negative", "number complex", gradient=lambda dy, y, x: negative(dy))
absolute: Elementwise = define("abs", "number bool", gradient=with_slope(lambda x, y: sign(x)))
complex_absolute: Elementwise = define(
    "abs",
    "complex",
    result=real_part,
    gradient=lambda dy, y, x: binary.multiply(cast(dy, x.dtype), sign(x)),
)
square: Elementwise = define(
    "square", "number complex", gradient=lambda dy, y, x: binary.chain(binary.add(dy, dy), x)
)
invert = define("invert", "integer bool")
conjugate: Elementwise = define("conj", "number complex", gradient=lambda dy, y, x: conjugate(dy))
real: Elementwise = define("real", "complex", result=real_part, gradient=_cast_back)
imag: Elementwise = define(
    "imag", "complex", result=real_part, gradient=lambda dy, y, x: binary.make_complex(0.0, dy)
)
reciprocal: Elementwise = define(
    "reciprocal",
    "number complex",
    gradient=lambda dy, y, x: binary.chain(binary.chain(negative(dy), y), y),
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


_LN2, _LN10 = math.log(2), math.log(10)

sqrt: Elementwise = _function("sqrt", lambda x, y: binary.divide(0.5, y))
rsqrt = _function("rsqrt", lambda x, y: binary.multiply(y, binary.divide(-0.5, x)), "float")
cbrt = _function("cbrt", lambda x, y: binary.multiply(square(reciprocal(y)), 1 / 3), "float")
exp: Elementwise = _function("exp", lambda x, y: y)
exp2: Elementwise = _function("exp2", lambda x, y: binary.multiply(y, _LN2))
expm1: Elementwise = _function("expm1", lambda x, y: exp(x))
log: Elementwise = _function("log", lambda x, y: reciprocal(x))
log2 = _function("log2", lambda x, y: binary.divide(1 / _LN2, x))
log10 = _function("log10", lambda x, y: binary.divide(1 / _LN10, x))
log1p = _function("log1p", lambda x, y: reciprocal(binary.add(x, 1)))
erf = _function("erf", lambda x, y: slopes.of_erf(x), "float")
sin: Elementwise = _function("sin", lambda x, y: cos(x))
cos: Elementwise = _function("cos", lambda x, y: negative(sin(x)))
tan = _function("tan", lambda x, y: slopes.of_tan(x, y))
asin = _function("asin", lambda x, y: slopes.of_asin(x))
acos = _function("acos", lambda x, y: negative(slopes.of_asin(x)))
atan = _function("atan", lambda x, y: slopes.of_atan(x))
sinh: Elementwise = _function("sinh", lambda x, y: cosh(x))
cosh: Elementwise = _function("cosh", lambda x, y: sinh(x))
tanh: Elementwise = _function("tanh", lambda x, y: slopes.of_tanh(x))
asinh = _function("asinh", lambda x, y: slopes.of_asinh(x))
acosh = _function("acosh", lambda x, y: slopes.of_acosh(x))
atanh = _function("atanh", lambda x, y: slopes.of_atanh(x))
sinc = _function("sinc", lambda x, y: slopes.of_sinc(x, y), "float")

CASTS = {
    dtype: define(f"to {dtype}", "number bool complex", result=dtype, gradient=_cast_back)
    for dtype in ALL
}
_WIDENINGS = (CASTS[INT64], CASTS[UINT64])


def cast(x: Node, dtype: DType) -> Node:
    return x if x.dtype == dtype else CASTS[dtype](x)


def beneath_widening(x: Node) -> Node:
    """The integers of 32 bits or less that 64-bit ones are a pending cast of, or else `x`."""
    if x.inputs and x.operation in _WIDENINGS:
        (source,) = x.inputs
        if source.dtype.itemsize <= 4 and source.dtype.kind in "biu":
            return source
    return x


def magnitude(x: Node) -> Node:
    return complex_absolute(x) if x.dtype.kind == "c" else absolute(x)


def with_exponent(x: Node, exponent: Node) -> Node:
    """x * 2 ** exponent, for complex numbers too."""
    if x.dtype.kind == "c":
        return binary.make_complex(*(binary.ldexp(part(x), exponent) for part in (real, imag)))
    return binary.ldexp(x, exponent)


def conjugated(x: Node) -> Node:
    """`conjugate`, which adds nothing to the graph for real numbers."""
    return conjugate(x) if x.dtype.kind == "c" else x
