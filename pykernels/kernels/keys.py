"""The GLSL of sort keys."""

from ..dtypes import BOOL, FLOAT32, INT32, UINT8, UINT32
from ..primitives import sort
from .elementwise import define_unary

# A negative float's bits are flipped, and a positive one's sign is set. NaN takes the last key.
_FLOAT_KEY = """
    uint bits = floatBitsToUint(x), size = bits & 0x7fffffffu;
    uint ifNegative = 0u - uint(bits {negative} 0x80000000u), ifNan = 0u - uint(size > 0x7f800000u);
    return ((size | 0x80000000u) ^ ifNegative) | ifNan;
"""

# The bodies of `uint key(x)`. Equal values, such as -0.0 and 0.0, have equal keys.
KEY_CODE = {
    FLOAT32: _FLOAT_KEY.format(negative=">"),
    INT32: "return uint(x) ^ 0x80000000u;",
    **dict.fromkeys((UINT32, UINT8, BOOL), "return uint(x);"),
}

define_unary(sort.key, cost=2, float=KEY_CODE[FLOAT32], int=KEY_CODE[INT32])
define_unary(sort.signed_zero_key, cost=2, float=_FLOAT_KEY.format(negative=">="))
define_unary(sort.reverse_keys, uint="~x")
define_unary(sort.reverse_numbers, uint="return x == 0xffffffffu ? x : ~x;")
define_unary(
    sort.VALUE_OF_KEY[FLOAT32],
    uint="return uintBitsToFloat(x >= 0x80000000u ? x ^ 0x80000000u : ~x);",
)
define_unary(sort.VALUE_OF_KEY[INT32], uint="return int(x ^ 0x80000000u);")
