"""Works out constant expressions at their types' width. A function gives None if it cannot."""

import math
import operator
import struct
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .builtins import COMPARISONS
from .tree import Expression, Value
from .types import BOOL, DOUBLE, FLOAT, INT, INT64, UINT, UINT64, Type

_FLOAT32 = struct.Struct("f")
_LEAST_NORMAL = 2.0**-126


def wrap(number: int) -> int:
    return (number + 0x80000000 & 0xFFFFFFFF) - 0x80000000


def _to_float(number: float) -> float:
    rounded: float = _FLOAT32.unpack(_FLOAT32.pack(number))[0]
    # Chromium drops the sign of a constant zero in WGSL.
    if not math.isfinite(rounded) or (rounded == 0 and math.copysign(1, rounded) < 0):
        raise OverflowError
    return rounded


def _to_integer(number: float, least: int, count: int = 2**32) -> int:
    if isinstance(number, float) and not least <= int(number) < least + count:
        raise OverflowError
    return (int(number) - least) % count + least


_CONVERT: dict[Type | None, Callable[[Any], Any]] = {
    FLOAT: _to_float,
    INT: lambda number: _to_integer(number, -(2**31)),
    UINT: lambda number: _to_integer(number, 0),
    BOOL: bool,
    DOUBLE: float,
    INT64: lambda number: _to_integer(number, -(2**63), 2**64),
    UINT64: lambda number: _to_integer(number, 0, 2**64),
}


def converted(numbers: Iterable[Any], type: Type) -> Value | None:
    """Numbers as the scalars of a type. They may be lazy, and fail as they are worked out."""
    try:
        return tuple(map(_CONVERT[type.scalar], numbers))
    except (ArithmeticError, ValueError):
        return None


def _divide(a: Any, b: Any) -> Any:
    return a / b if isinstance(a, float) else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _shift_count(count: int) -> int:
    if not 0 <= count < 64:
        raise OverflowError
    return count


def _from_bits(bits: int) -> float:
    number: float = _FLOAT32.unpack(struct.pack("I", bits & 0xFFFFFFFF))[0]
    if 0 < abs(number) < _LEAST_NORMAL:  # a literal that small may be read as 0
        raise OverflowError
    return number


def _to_bits(number: float) -> Any:
    return struct.unpack("I", _FLOAT32.pack(number))[0]


_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "%": lambda a, b: a - _divide(a, b) * b,
    "<<": lambda a, b: a << _shift_count(b),
    ">>": lambda a, b: a >> _shift_count(b),
    "&&": lambda a, b: bool(a and b),
    "||": lambda a, b: bool(a or b),
    "^^": lambda a, b: bool(a) != bool(b),
}
_PREFIXES: dict[str, Callable[..., Any]] = {
    "+": operator.pos,
    "-": operator.neg,
    "~": operator.invert,
    "!": operator.not_,
}
_AS_IN_MATH = "sin cos tan asin acos sinh cosh tanh asinh acosh atanh exp exp2 log log2 sqrt pow"
_BY_LANE: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in f"{_AS_IN_MATH} radians degrees".split()},
    "abs": abs,
    "min": min,
    "max": max,
    "not": operator.not_,
    "floatBitsToInt": _to_bits,
    "floatBitsToUint": _to_bits,
    "intBitsToFloat": _from_bits,
    "uintBitsToFloat": _from_bits,
    "uint64BitsToDouble": lambda bits: struct.unpack("d", struct.pack("Q", bits))[0],
    **{name: _OPERATORS[sign] for name, sign in COMPARISONS.items()},
    "floor": lambda x: math.copysign(math.floor(x), x),
    "ceil": lambda x: math.copysign(math.ceil(x), x),
    "trunc": lambda x: math.copysign(math.trunc(x), x),
    "round": lambda x: round(x, 0),
    "roundEven": lambda x: round(x, 0),
    "fract": lambda x: x - math.floor(x),
    "atan": lambda y, x=1.0: math.atan2(y, x),
    "inversesqrt": lambda x: 1 / math.sqrt(x),
    "sign": lambda x: (x > 0) - (x < 0),
    "mod": lambda x, y: x - y * math.floor(x / y),
    "clamp": lambda x, low, high: min(max(x, low), high),
    "step": lambda edge, x: x >= edge,
    "mix": lambda x, y, a: (y if a else x) if isinstance(a, bool) else x * (1 - a) + y * a,
}
_WHOLE: dict[str, Callable[..., Any]] = {
    "any": any,
    "all": all,
    "dot": lambda a, b: sum(map(operator.mul, a, b)),
    "length": lambda a: math.hypot(*a),
    "distance": math.dist,
}


def apply_operator(name: str, left: Any, right: Any) -> Any:
    return _OPERATORS[name](left, right)


def _by_lane(function: Callable[..., Any], values: Sequence[Value], type: Type) -> Value | None:
    spread = [value * type.size if len(value) == 1 else value for value in values]
    return converted(map(function, *spread), type)


def _values(operands: Sequence[Expression]) -> list[Value] | None:
    values = [operand.value for operand in operands if operand.value is not None]
    return values if len(values) == len(operands) else None


def unary(name: str, value: Value, type: Type) -> Value | None:
    return converted(map(_PREFIXES[name], value), type)


def binary(name: str, left: Expression, right: Expression, type: Type) -> Value | None:
    if left.value is None or right.value is None:
        return None
    if name in ("==", "!="):
        return (_OPERATORS[name](left.value, right.value),)
    if name in ("<<", ">>") and not type.is_wide and max(right.value) >= 32:
        return None
    has_matrix = left.type.is_matrix or right.type.is_matrix
    if name == "*" and has_matrix and not (left.type.is_scalar or right.type.is_scalar):
        return None
    return _by_lane(_OPERATORS[name], (left.value, right.value), type)


def call(name: str, arguments: Sequence[Expression], type: Type) -> Value | None:
    values = _values(arguments)
    if values and name in _BY_LANE:
        return _by_lane(_BY_LANE[name], values, type)
    return converted([_WHOLE[name](*values)], type) if values and name in _WHOLE else None


def construct(type: Type, arguments: Sequence[Expression]) -> Value | None:
    values = _values(arguments)
    if values is None or type.scalar is None:
        return None if values is None else tuple(values)
    first, numbers = arguments[0].type, [number for value in values for number in value]
    if type.is_matrix and (len(numbers) == 1 or first.is_matrix):
        places = [(column, row) for column in range(type.columns) for row in range(type.rows)]
        if first.is_matrix:
            numbers = [
                numbers[c * first.rows + r] if c < first.columns and r < first.rows else c == r
                for c, r in places
            ]
        else:
            numbers = [numbers[0] if c == r else 0 for c, r in places]
    return converted(numbers * type.size if len(numbers) == 1 else numbers[: type.size], type)
