"""Element-wise snippets in 64 bits. Most are the 32-bit ones under other types."""

import dataclasses
import functools

from ..dtypes import COMPLEX128, FLOAT16, FLOAT64, INT64, UINT32, UINT64, DType
from ..glsl.group import Snippet
from ..glsl.retyping import doubled, lengthened
from ..glsl.source import tidy
from ..primitives import binary, unary
from ..primitives.elementwise import Elementwise

_SHIFT_LEFT = "return uint64_t(b) < 64u ? a << b : T(0);"
_HAS_EXPONENT = "all(bvec3(bool(x), !isinf(x), !isnan(x)))"

# Those that depend on the width, by the operand's dtype.
_OWN: dict[tuple[Elementwise, DType], str] = {
    (binary.left_shift, INT64): _SHIFT_LEFT,
    (binary.left_shift, UINT64): _SHIFT_LEFT,
    (binary.right_shift, INT64): "return a >> min(uint64_t(b), 63u);",
    (binary.right_shift, UINT64): "return b < 64u ? a >> b : 0u;",
    (binary.nextafter, FLOAT64): """
        int64_t step = (a < b) == (a > 0.0) ? 1l : -1l;
        double stepped = int64BitsToDouble(doubleBitsToInt64(a) + step);
        stepped = bool(a) ? stepped : withSignOf(uint64BitsToDouble(1ul), b);
        return pk_keepNan(pk_keepNan(a == b ? b : stepped, a), b);
    """,
    (unary.frexp_fraction, FLOAT64): f"""
        double fraction = pk_rounded(ivec4(pk_extended(x).xy, -1, signBit(x)));
        return {_HAS_EXPONENT} ? fraction : x;
    """,
    (unary.frexp_exponent, FLOAT64): f"return {_HAS_EXPONENT} ? pk_extended(x).z + 1 : 0;",
    (unary.CASTS[UINT32], FLOAT64): "T(x)",
    (unary.CASTS[FLOAT16], FLOAT64): "pk_roundedToOdd(x)",
    (unary.CASTS[FLOAT16], COMPLEX128): "pk_roundedToOdd(x.x)",
}


@functools.cache
def in_64_bits(operation: Elementwise, dtype: DType, snippet: Snippet) -> Snippet:
    """For an operand or a result of 64 bits."""
    if own := _OWN.get((operation, dtype)):
        code = tidy(own)
    else:
        code = lengthened(snippet.code) if dtype in (INT64, UINT64) else snippet.code
        if {dtype, operation.results[dtype]} & {FLOAT64, COMPLEX128}:
            code = doubled(code)
    is_in_floats = dtype.kind in "fc" and snippet.code != "x"
    return dataclasses.replace(snippet, code=code, cost=snippet.cost * (16 if is_in_floats else 2))
