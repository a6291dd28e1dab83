"""How a dtype's values become the words of a texel, and back.

Memory holds raw bits, so that moving data never changes a NaN or a large integer.
"""

from ..dtypes import (
    BOOL,
    COMPLEX64,
    COMPLEX128,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT8,
    INT16,
    INT32,
    INT64,
    UINT8,
    UINT16,
    UINT32,
    UINT64,
    DType,
)  # fmt: skip

# From a uvec4, and to it. A texel of a real 64-bit dtype holds a vector of two.
_CODECS = {
    BOOL: ("bvec4({})", "uvec4({})"),
    INT8: ("(ivec4({} << 24) >> 24)", "uvec4({}) & 255u"),
    INT16: ("(ivec4({} << 16) >> 16)", "uvec4({}) & 65535u"),
    INT32: ("ivec4({})", "uvec4({})"),
    INT64: ("i64vec2(pk_joinWords({}))", "pk_splitWords(u64vec2({}))"),
    UINT64: ("pk_joinWords({})", "pk_splitWords({})"),
    FLOAT16: ("pk_fromHalves({})", "pk_toHalves({})"),
    **dict.fromkeys((UINT8, UINT16, UINT32), ("{}", "uvec4({})")),
    **dict.fromkeys((FLOAT32, COMPLEX64), ("uintBitsToFloat({})", "floatBitsToUint({})")),
    **dict.fromkeys(
        (FLOAT64, COMPLEX128),
        ("uint64BitsToDouble(pk_joinWords({}))", "pk_splitWords(doubleBitsToUint64({}))"),
    ),
}
_WRAPS = {
    INT8: "({}) << 24 >> 24",
    INT16: "({}) << 16 >> 16",
    UINT8: "({}) & 255u",
    UINT16: "({}) & 65535u",
    FLOAT16: "pk_roundToHalf({})",
}


def from_words(words: str, dtype: DType) -> str:
    return _CODECS[dtype][0].format(words)


def to_words(value: str, dtype: DType) -> str:
    return _CODECS[dtype][1].format(value)


def wrapped(value: str, dtype: DType) -> str:
    """A scalar or four lanes that were computed in 32 bits, as a narrower dtype holds them."""
    return _WRAPS.get(dtype, "{}").format(value)
