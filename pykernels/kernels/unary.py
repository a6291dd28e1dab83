"""The GLSL of element-wise operations on one array."""

import math
from typing import Any

from ..dtypes import BOOL, COMPLEX, FLOATS, SIGNED, UINT8, UINT16, UINT32, UINT64, DType
from ..primitives import unary
from ..primitives.elementwise import Elementwise
from .elementwise import define_unary

define_unary(unary.identity, number="x", bool="x", complex="x")
define_unary(unary.negative, number="-x", complex="-x")
define_unary(unary.absolute, number="abs(x)", uint="x", bool="x")
define_unary(unary.complex_absolute, cost=4, complex="return safeHypot(x.x, x.y);")
define_unary(unary.square, number="x * x", complex="return complexMultiply(x, x);")
define_unary(unary.invert, integer="~x", bool="return !x;")
define_unary(unary.conjugate, number="x", complex="vec2(x.x, -x.y)")
define_unary(unary.real, complex="x.x")
define_unary(unary.imag, complex="x.y")
define_unary(
    unary.reciprocal,
    cost=4,
    float="return safeDivide(1.0, x);",
    int="return x == 1 || x == -1 ? x : 0;",
    uint="return uint(x == 1u);",
    complex="return pk_complexReciprocal(x);",
)
define_unary(
    unary.sign,
    float="return pk_keepNan(x == 0.0 ? 0.0 : withSignOf(1.0, x), x);",
    int="sign(x)",
    uint="min(x, T(1))",
    complex="""
        if (pk_isZero(x)) return vec2(0.0);
        if (isinf(x.x) != isinf(x.y)) return sign(mix(vec2(0.0), x, isinf(x)));
        vec2 scaled = x * (max(abs(x.x), abs(x.y)) > 1e37 ? 0.0625 : 1.0);
        float size = safeHypot(scaled.x, scaled.y);
        return vec2(safeDivide(scaled.x, size), safeDivide(scaled.y, size));
    """,
)

define_unary(unary.floor, float="floor(x)", integer="x", bool="x")
define_unary(unary.ceil, float="ceil(x)", integer="x", bool="x")
define_unary(unary.trunc, float="trunc(x)", integer="x", bool="x")
define_unary(unary.rint, float="roundEven(x)", complex="roundEven(x)")

define_unary(unary.isnan, float="isnan(x)", complex="any(isnan(x))")
define_unary(unary.isinf, float="isinf(x)", complex="any(isinf(x))")
define_unary(
    unary.isfinite,
    float="return !isnan(x) && !isinf(x);",
    complex="return !any(isnan(x)) && !any(isinf(x));",
)
define_unary(unary.signbit, float="return signBit(x);")

_IS_NORMAL = "abs(x) >= LEAST_NORMAL && !isinf(x) && !isnan(x)"
define_unary(
    unary.frexp_fraction,
    float=f"""
        uint fraction = (floatBitsToUint(x) & 0x807fffffu) | floatBitsToUint(0.5);
        return {_IS_NORMAL} ? uintBitsToFloat(fraction) : x;
    """,
)
define_unary(
    unary.frexp_exponent, float=f"return {_IS_NORMAL} ? (floatBitsToInt(abs(x)) >> 23) - 126 : 0;"
)


def _from_prelude(operation: Elementwise, cost: int, complex: str | None = None) -> None:
    """A function that the prelude defines for floats, with an expression for complex numbers."""
    snippets = {"float": f"return safe{operation.name.capitalize()}(x);"}
    if complex is not None:
        snippets["complex"] = f"return {complex};"
    define_unary(operation, cost=cost, **snippets)


_from_prelude(unary.sqrt, 4, "complexSqrt(x)")
_from_prelude(unary.rsqrt, 2)
_from_prelude(unary.cbrt, 8)
_from_prelude(unary.exp, 4, "complexExp(x)")
_from_prelude(unary.exp2, 4, f"complexExp(x * {math.log(2)})")
_from_prelude(unary.expm1, 8, "complexExpm1(x)")
_from_prelude(unary.log, 8, "complexLog(x)")
_from_prelude(unary.log2, 8, f"complexLog(x) * {math.log2(math.e)}")
_from_prelude(unary.log10, 8, f"complexLog(x) * {math.log10(math.e)}")
_from_prelude(unary.log1p, 8, "complexLog1p(x)")
_from_prelude(unary.erf, 16)

# Swapping a complex number's parts before and after turns a circular function into a hyperbolic.
_from_prelude(unary.sin, 16, "complexSinh(x.yx).yx")
_from_prelude(unary.cos, 16, "complexCosh(vec2(-x.y, x.x))")
_from_prelude(unary.tan, 16, "complexTanh(x.yx).yx")
_from_prelude(unary.asin, 16, "complexAsin(x)")
_from_prelude(unary.acos, 16, "complexAcos(x)")
_from_prelude(unary.atan, 8, "complexAtanh(x.yx).yx")
_from_prelude(unary.sinh, 8, "complexSinh(x)")
_from_prelude(unary.cosh, 8, "complexCosh(x)")
_from_prelude(unary.tanh, 8, "complexTanh(x)")
_from_prelude(unary.asinh, 16, "complexAsin(x.yx).yx")
_from_prelude(unary.acosh, 16, "complexAcosh(x)")
_from_prelude(unary.atanh, 16, "complexAtanh(x)")
define_unary(unary.sinc, cost=16, float="return pk_sinc(x);")


def _cast_to(dtype: DType, **special: str) -> None:
    snippets: dict[str, Any] = {"number": "T(x)", "bool": "T(x)", "complex": "T(x.x)"} | special
    define_unary(unary.CASTS[dtype], **snippets)


for _dtype in (*SIGNED, UINT64):
    _cast_to(_dtype)
for _dtype in (UINT8, UINT16):
    _cast_to(_dtype, float="return uint(int(x));", complex="return uint(int(x.x));")
# GLSL leaves a negative float's conversion to uint undefined, where NumPy's wraps.
_WRAPPED = "return {0} < 0.0 ? uint(int({0})) : uint({0});"
_cast_to(UINT32, float=_WRAPPED.format("x"), complex=_WRAPPED.format("x.x"))
_cast_to(BOOL, float="return !pk_isZero(x);", complex="return !pk_isZero(x);")
# A compiler that can see a factor of 0 may fold the product, even with an infinity or NaN.
for _dtype in FLOATS:
    _cast_to(_dtype, bool="opaque(T(x))")
for _dtype in COMPLEX:
    _cast_to(
        _dtype, number="T(x, opaque(0.0))", bool="T(opaque(float(x)), opaque(0.0))", complex="T(x)"
    )
