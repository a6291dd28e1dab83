"""Keys: unsigned integers that order as the values do, so that one sort serves every dtype."""

from ..dtypes import BOOL, FLOAT32, INT32, UINT8, UINT32, DType
from ..graph.node import Node
from .unary import Unary, cast

NAN_KEY = 2**32 - 1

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

_key = Unary("sort key", result=UINT32, cost=2, float=KEY_CODE[FLOAT32], int=KEY_CODE[INT32])
_signed_zero_key = Unary("sort key", result=UINT32, cost=2, float=_FLOAT_KEY.format(negative=">="))
_flip = Unary("reverse keys", uint="~x")
_flip_numbers = Unary("reverse keys", uint="return x == 0xffffffffu ? x : ~x;")
_VALUE_OF_KEY = {
    FLOAT32: Unary(
        "key's value",
        result=FLOAT32,
        uint="return uintBitsToFloat(x >= 0x80000000u ? x ^ 0x80000000u : ~x);",
    ),
    INT32: Unary("key's value", result=INT32, uint="return int(x ^ 0x80000000u);"),
}


def to_keys(x: Node, *, descending: bool = False, signed_zero: bool = False) -> Node:
    """NaN is last in both directions. With `signed_zero`, -0.0 is below 0.0."""
    if x.dtype == FLOAT32:
        keys = (_signed_zero_key if signed_zero else _key)(x)
        return _flip_numbers(keys) if descending else keys
    keys = _key(x) if x.dtype == INT32 else cast(x, UINT32)
    return _flip(keys) if descending else keys


def from_keys(keys: Node, dtype: DType, *, descending: bool = False) -> Node:
    """The values that have these keys."""
    if descending:
        keys = (_flip_numbers if dtype == FLOAT32 else _flip)(keys)
    value_of = _VALUE_OF_KEY.get(dtype)
    return value_of(keys) if value_of else cast(keys, dtype)
