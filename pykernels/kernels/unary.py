"""Element-wise operations on one array."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ..dtypes import BOOL, COMPLEX64, FLOAT32, INT32, UINT8, UINT32, DType
from ..glsl.program import Program
from ..glsl.source import function
from ..graph.node import Node
from ..graph.primitive import Rule
from . import binary
from .elementwise import ZERO, Elementwise


class UnaryOpProgram(Program):
    """Applies a GLSL snippet, such as `return x * x;`, to each element `x`, a float."""

    variable_names = ("A",)
    reads_per_element = 1

    def __init__(self, shape: Sequence[int], snippet: str) -> None:
        value = "vec4" if self.packed_output else "float"
        self.output_shape = shape
        self.user_code = "\n\n".join(
            [
                function(f"{value} unaryOperation({value} x)", snippet),
                function("void main()", "setOutput(unaryOperation(getAAtOutCoords()));"),
            ]
        )


class UnaryOpPackedProgram(UnaryOpProgram):
    """Applies a GLSL snippet to four elements at a time: `x` and the result are `vec4`s."""

    packed_inputs = True
    packed_output = True


class Unary(Elementwise):
    parameters = ("x",)
    pack_flag = "WEBGL_PACK_UNARY_OPERATIONS"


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


identity = Unary("identity", number="x", bool="x", complex="x", gradient=_cast_back)
negative: Unary = Unary(
    "negative", number="-x", complex="-x", gradient=lambda dy, y, x: negative(dy)
)
absolute: Unary = Unary(
    "abs", number="abs(x)", uint="x", bool="x", gradient=with_slope(lambda x, y: sign(x))
)
complex_absolute: Unary = Unary(
    "abs",
    result=FLOAT32,
    cost=4,
    complex="return safeHypot(x.x, x.y);",
    gradient=lambda dy, y, x: binary.multiply(cast(dy, COMPLEX64), sign(x)),
)
square: Unary = Unary(
    "square",
    number="x * x",
    complex="return complexMultiply(x, x);",
    gradient=with_slope(lambda x, y: binary.add(x, x)),
)
invert = Unary("invert", integer="~x", bool="return !x;")
conjugate: Unary = Unary(
    "conj", number="x", complex="vec2(x.x, -x.y)", gradient=lambda dy, y, x: conjugate(dy)
)
real: Unary = Unary("real", result=FLOAT32, complex="x.x", gradient=_cast_back)
imag: Unary = Unary(
    "imag", result=FLOAT32, complex="x.y", gradient=lambda dy, y, x: binary.make_complex(0.0, dy)
)
reciprocal: Unary = Unary(
    "reciprocal",
    cost=4,
    float="return safeDivide(1.0, x);",
    int="return x == 1 || x == -1 ? x : 0;",
    uint="return uint(x == 1u);",
    complex="return complexDivide(vec2(1.0, 0.0), x);",
    gradient=with_slope(lambda x, y: negative(square(y))),
)
sign: Unary = Unary(
    "sign",
    gradient=_sign_gradient,
    float="return x > 0.0 ? 1.0 : x < 0.0 ? -1.0 : isnan(x) ? x : 0.0;",
    int="sign(x)",
    uint="min(x, T(1))",
    complex="""
        if (x == vec2(0.0)) return vec2(0.0);
        if (isinf(x.x) != isinf(x.y)) return sign(mix(vec2(0.0), x, isinf(x)));
        vec2 scaled = x * (max(abs(x.x), abs(x.y)) > 1e37 ? 0.0625 : 1.0);
        float size = safeHypot(scaled.x, scaled.y);
        return vec2(safeDivide(scaled.x, size), safeDivide(scaled.y, size));
    """,
)

floor = Unary("floor", float="floor(x)", integer="x", bool="x", gradient=ZERO)
ceil = Unary("ceil", float="ceil(x)", integer="x", bool="x", gradient=ZERO)
trunc = Unary("trunc", float="trunc(x)", integer="x", bool="x", gradient=ZERO)
rint = Unary("rint", float="roundEven(x)", complex="roundEven(x)", gradient=ZERO)

isnan = Unary("isnan", result=BOOL, float="isnan(x)", complex="any(isnan(x))")
isinf = Unary("isinf", result=BOOL, float="isinf(x)", complex="any(isinf(x))")
isfinite = Unary(
    "isfinite",
    result=BOOL,
    float="return !isnan(x) && !isinf(x);",
    complex="return !any(isnan(x)) && !any(isinf(x));",
)
signbit = Unary("signbit", result=BOOL, float="return signBit(x);")

_IS_NORMAL = "abs(x) >= LEAST_NORMAL && !isinf(x)"
frexp_fraction = Unary(
    "frexp fraction",
    gradient=lambda dy, y, x: binary.ldexp(dy, negative(frexp_exponent(x))),
    float=f"""
        uint fraction = (floatBitsToUint(x) & 0x807fffffu) | floatBitsToUint(0.5);
        return {_IS_NORMAL} ? uintBitsToFloat(fraction) : x;
    """,
)
frexp_exponent: Unary = Unary(
    "frexp exponent",
    result=INT32,
    float=f"return {_IS_NORMAL} ? (floatBitsToInt(abs(x)) >> 23) - 126 : 0;",
)


def _function(
    name: str, cost: int, slope: Callable[[Node, Node], Node], complex: str | None = None
) -> Unary:
    """A function that the prelude defines for floats, with an expression for complex numbers."""
    snippets: dict[str, Any] = {"float": f"return safe{name.capitalize()}(x);"}
    if complex is not None:
        snippets["complex"] = f"return {complex};"
    return Unary(name, cost=cost, gradient=with_slope(slope), **snippets)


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

sqrt: Unary = _function("sqrt", 4, lambda x, y: binary.divide(0.5, y), "complexSqrt(x)")
rsqrt = _function("rsqrt", 2, lambda x, y: binary.multiply(y, binary.divide(-0.5, x)))
cbrt = _function("cbrt", 8, lambda x, y: binary.divide(1 / 3, square(y)))
exp: Unary = _function("exp", 4, lambda x, y: y, "complexExp(x)")
exp2: Unary = _function(
    "exp2", 4, lambda x, y: binary.multiply(y, _LN2), "complexExp(x * 0.693147181)"
)
expm1: Unary = _function("expm1", 8, lambda x, y: exp(x), "complexExpm1(x)")
log: Unary = _function("log", 8, lambda x, y: reciprocal(x), "complexLog(x)")
log2 = _function("log2", 8, lambda x, y: binary.divide(1 / _LN2, x), "complexLog(x) * 1.44269504")
log10 = _function(
    "log10", 8, lambda x, y: binary.divide(1 / _LN10, x), "complexLog(x) * 0.434294482"
)
log1p = _function("log1p", 8, lambda x, y: reciprocal(binary.add(x, 1)), "complexLog1p(x)")
erf = _function(
    "erf", 16, lambda x, y: binary.multiply(exp(negative(square(x))), 2 / math.sqrt(math.pi))
)

# Swapping a complex number's parts before and after turns a circular function into a hyperbolic.
sin: Unary = _function("sin", 16, lambda x, y: cos(x), "complexSinh(x.yx).yx")
cos: Unary = _function("cos", 16, lambda x, y: negative(sin(x)), "complexCosh(vec2(-x.y, x.x))")
tan = _function("tan", 16, lambda x, y: _one_plus_square(y), "complexTanh(x.yx).yx")
asin = _function("asin", 16, lambda x, y: reciprocal(sqrt(one_minus_square(x))), "complexAsin(x)")
acos = _function(
    "acos", 16, lambda x, y: binary.divide(-1, sqrt(one_minus_square(x))), "complexAcos(x)"
)
atan = _function("atan", 8, lambda x, y: reciprocal(_one_plus_square(x)), "complexAtanh(x.yx).yx")
sinh: Unary = _function("sinh", 8, lambda x, y: cosh(x), "complexSinh(x)")
cosh: Unary = _function("cosh", 8, lambda x, y: sinh(x), "complexCosh(x)")
tanh = _function("tanh", 8, lambda x, y: one_minus_square(y), "complexTanh(x)")
asinh = _function("asinh", 16, lambda x, y: reciprocal(cosh(y)), "complexAsin(x.yx).yx")
acosh = _function("acosh", 16, _acosh_slope, "complexAcosh(x)")
atanh = _function("atanh", 16, lambda x, y: reciprocal(one_minus_square(x)), "complexAtanh(x)")
sinc = Unary(
    "sinc",
    cost=16,
    gradient=with_slope(_sinc_slope),
    float="""
        // Whole periods are taken away first, which is exact.
        float phase = opaque(x - 2.0 * roundEven(0.5 * x)), quarters = roundEven(2.0 * phase);
        float sine = pk_sinCosOfParts(int(quarters), 3.14159265 * opaque(phase - 0.5 * quarters)).x;
        return abs(x) < 1e-5 ? 1.0 : isinf(x) ? NAN : sine * 0.318309886 / x;
    """,
)


def _cast_to(dtype: DType, **special: str) -> Unary:
    snippets: dict[str, Any] = {"number": "T(x)", "bool": "T(x)", "complex": "T(x.x)"} | special
    return Unary(f"to {dtype}", result=dtype, gradient=_cast_back, **snippets)


_CASTS: dict[DType, Unary] = {
    FLOAT32: _cast_to(FLOAT32),
    INT32: _cast_to(INT32),
    # GLSL leaves a negative float's conversion to uint undefined, where NumPy's wraps.
    UINT32: _cast_to(UINT32, float="return x < 0.0 ? uint(int(x)) : uint(x);"),
    UINT8: _cast_to(UINT8, float="return uint(int(x));"),
    BOOL: _cast_to(BOOL, float="return !(x == 0.0);", complex="return !(x == vec2(0.0));"),
    COMPLEX64: _cast_to(COMPLEX64, number="vec2(x, 0.0)", bool="vec2(x, 0.0)"),
}


def cast(x: Node, dtype: DType) -> Node:
    return x if x.dtype == dtype else _CASTS[dtype](x)


def conjugated(x: Node) -> Node:
    """`conjugate`, which adds nothing to the graph for real numbers."""
    return conjugate(x) if x.dtype == COMPLEX64 else x
