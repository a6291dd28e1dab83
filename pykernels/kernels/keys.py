"""The GLSL of sort keys."""

from ..dtypes import BOOL, FLOAT32, FLOAT64, INT32, INT64, UINT8, UINT32, UINT64
from ..primitives import sort
from .elementwise import define_unary

# A negative float's bits are flipped, and a positive one's sign is set. NaN takes the last key.
_FLOAT_KEY = """
    uint bits = floatBitsToUint(x), size = bits & 0x7fffffffu;
    uint ifNegative = 0u - uint(bits {negative} 0x80000000u), ifNan = 0u - uint(size > 0x7f800000u);
    return ((size | 0x80000000u) ^ ifNegative) | ifNan;
"""
_DOUBLE_KEY = """
    uint64_t bits = doubleBitsToUint64(x);
    return isnan(x) ? ~0ul : bits {negative} 1ul << 63 ? ~bits : bits | 1ul << 63;
"""

# The bodies of `key(x)`. Equal values, such as -0.0 and 0.0, have equal keys.
KEY_CODE = {
    FLOAT32: _FLOAT_KEY.format(negative=">"),
    FLOAT64: _DOUBLE_KEY.format(negative=">"),
    INT32: "return uint(x) ^ 0x80000000u;",
    INT64: "return uint64_t(x) ^ 1ul << 63;",
    UINT64: "return x;",
    **dict.fromkeys((UINT32, UINT8, BOOL), "return uint(x);"),
}
_VALUE_CODE = {
    FLOAT32: "return uintBitsToFloat(x >= 0x80000000u ? x ^ 0x80000000u : ~x);",
    FLOAT64: "return uint64BitsToDouble(x >= 1ul << 63 ? x ^ 1ul << 63 : ~x);",
    INT32: "return int(x ^ 0x80000000u);",
    INT64: "return int64_t(x ^ 1ul << 63);",
}

for _dtype, _code in _VALUE_CODE.items():
    define_unary(sort.KEY[_dtype], cost=2, float=KEY_CODE[_dtype], int=KEY_CODE[_dtype])
    define_unary(sort.VALUE_OF_KEY[_dtype], uint=_code)
for _dtype, _code in {FLOAT32: _FLOAT_KEY, FLOAT64: _DOUBLE_KEY}.items():
    define_unary(sort.SIGNED_ZERO_KEY[_dtype], cost=2, float=_code.format(negative=">="))
define_unary(sort.reverse_keys, uint="~x")
define_unary(sort.reverse_numbers, uint="return ~x == 0u ? x : ~x;")
