"""Element-wise operations on one array."""

from collections.abc import Sequence
from typing import Any

from ..dtypes import BOOL, COMPLEX64, FLOAT32, INT32, UINT8, UINT32, DType
from ..glsl.program import Program
from ..glsl.source import function
from ..graph.node import Node
from .elementwise import Elementwise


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


identity = Unary("identity", number="x", bool="x", complex="x")
negative = Unary("negative", number="-x", complex="-x")
absolute = Unary("abs", number="abs(x)", uint="x", bool="x")
complex_absolute = Unary("abs", complex="return safeHypot(x.x, x.y);", result=FLOAT32, cost=4)
square = Unary("square", number="x * x", complex="return complexMultiply(x, x);")
invert = Unary("invert", integer="~x", bool="return !x;")
conjugate = Unary("conj", number="x", complex="vec2(x.x, -x.y)")
real = Unary("real", result=FLOAT32, complex="x.x")
imag = Unary("imag", result=FLOAT32, complex="x.y")
reciprocal = Unary(
    "reciprocal",
    cost=4,
    float="return safeDivide(1.0, x);",
    int="return x == 1 || x == -1 ? x : 0;",
    uint="return uint(x == 1u);",
    complex="return complexDivide(vec2(1.0, 0.0), x);",
)
sign = Unary(
    "sign",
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

floor = Unary("floor", float="floor(x)", integer="x", bool="x")
ceil = Unary("ceil", float="ceil(x)", integer="x", bool="x")
trunc = Unary("trunc", float="trunc(x)", integer="x", bool="x")
rint = Unary("rint", float="roundEven(x)", complex="roundEven(x)")

isnan = Unary("isnan", result=BOOL, float="isnan(x)", complex="any(isnan(x))")
isinf = Unary("isinf", result=BOOL, float="isinf(x)", complex="any(isinf(x))")
isfinite = Unary(
    "isfinite",
    result=BOOL,
    float="return !isnan(x) && !isinf(x);",
    complex="return !any(isnan(x)) && !any(isinf(x));",
)
signbit = Unary("signbit", result=BOOL, float="return signBit(x);")

_IS_NORMAL = "abs(x) >= 1.17549435e-38 && !isinf(x)"
frexp_fraction = Unary(
    "frexp fraction",
    float=f"""
        uint fraction = (floatBitsToUint(x) & 0x807fffffu) | floatBitsToUint(0.5);
        return {_IS_NORMAL} ? uintBitsToFloat(fraction) : x;
    """,
)
frexp_exponent = Unary(
    "frexp exponent",
    result=INT32,
    float=f"return {_IS_NORMAL} ? (floatBitsToInt(abs(x)) >> 23) - 126 : 0;",
)


def _function(name: str, cost: int, complex: str | None = None) -> Unary:
    """A function that the prelude defines for floats, with an expression for complex numbers."""
    snippets: dict[str, Any] = {"float": f"return safe{name.capitalize()}(x);"}
    if complex is not None:
        snippets["complex"] = f"return {complex};"
    return Unary(name, cost=cost, **snippets)


sqrt = _function("sqrt", 4, "complexSqrt(x)")
rsqrt = _function("rsqrt", 2)
cbrt = _function("cbrt", 8)
exp = _function("exp", 4, "complexExp(x)")
exp2 = _function("exp2", 4, "complexExp(x * 0.693147181)")
expm1 = _function("expm1", 8, "complexExpm1(x)")
log = _function("log", 8, "complexLog(x)")
log2 = _function("log2", 8, "complexLog(x) * 1.44269504")
log10 = _function("log10", 8, "complexLog(x) * 0.434294482")
log1p = _function("log1p", 8, "complexLog1p(x)")
erf = _function("erf", 16)

# Swapping a complex number's parts before and after turns a circular function into a hyperbolic.
sin = _function("sin", 16, "complexSinh(x.yx).yx")
cos = _function("cos", 16, "complexCosh(vec2(-x.y, x.x))")
tan = _function("tan", 16, "complexTanh(x.yx).yx")
asin = _function("asin", 16, "complexAsin(x)")
acos = _function("acos", 16, "complexAcos(x)")
atan = _function("atan", 8, "complexAtanh(x.yx).yx")
sinh = _function("sinh", 8, "complexSinh(x)")
cosh = _function("cosh", 8, "complexCosh(x)")
tanh = _function("tanh", 8, "complexTanh(x)")
asinh = _function("asinh", 16, "complexAsin(x.yx).yx")
acosh = _function("acosh", 16, "complexAcosh(x)")
atanh = _function("atanh", 16, "complexAtanh(x)")
sinc = Unary(
    "sinc",
    cost=16,
    float="""
        // Whole periods are taken away first, which is exact.
        float phase = opaque(x - 2.0 * roundEven(0.5 * x)), quarters = roundEven(2.0 * phase);
        float sine = pk_sinCosOfParts(int(quarters), 3.14159265 * opaque(phase - 0.5 * quarters)).x;
        return abs(x) < 1e-5 ? 1.0 : isinf(x) ? NAN : sine * 0.318309886 / x;
    """,
)


def _cast_to(dtype: DType, **special: str) -> Unary:
    snippets: dict[str, Any] = {"number": "T(x)", "bool": "T(x)", "complex": "T(x.x)"} | special
    return Unary(f"to {dtype}", result=dtype, **snippets)


_CASTS = {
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
