"""Python's comparisons, `min` and `max`, which keep their meanings beside a NaN."""

from . import checks, complex_arithmetic
from .arithmetic import PYTHON, binary, derived, fold, numeric, plain_comparison
from .frame import Frame
from .number_types import (
    DOUBLES,
    INTEGERS,
    LONG,
    LONGS,
    ULONG,
    UNSIGNED,
    element_of,
    type_of_int,
)
from .terms import MIRRORED
from .values import (
    Number,
    Unsupported,
    bounded,
    call,
    common_type,
    convert,
    describe,
    infix,
    literal,
    prefix,
    select,
    with_sign,
)

_COMPARISONS = {"<": "pk_isLess", "<=": "pk_isAtMost", "==": "pk_isEqual"}


def compare(frame: Frame, a: Number, symbol: str, b: Number) -> Number:
    if (folded := fold(a, symbol, b)) is not None:
        return folded
    if complex_arithmetic.is_among(a, b):
        return _of_complex(frame, a, symbol, b)
    a, b = numeric(a), numeric(b)
    if (a.width > 1 or b.width > 1) and (symbol not in ("==", "!=") or a.width != b.width):
        raise Unsupported(
            f"{describe(a)} and {describe(b)} cannot be compared with {symbol}; compare "
            "components, or min(v) or max(v)"
        )
    type = common_type(a.type, b.type)
    if _is_out_of_reach(a, b) or _is_out_of_reach(b, a):
        return literal(PYTHON[symbol](a.constant or 0, b.constant or 0))
    if type in UNSIGNED and (a.may_be_negative or b.may_be_negative):
        a, b = frame.pin(a), frame.pin(b)
        is_negative = checks.is_negative(a if a.may_be_negative else b)
        outcome = PYTHON[symbol](*((-1, 0) if a.may_be_negative else (0, -1)))
        unsigned = infix("bool", convert(a, type), symbol, convert(b, type))
        return select(is_negative, literal(outcome), unsigned)
    if element_of(type) != "float":
        return plain_comparison(a, symbol, b)._replace(claim=frame.claim(a, symbol, b))
    if symbol == "!=":  # some drivers make != false for a NaN
        return prefix("!", compare(frame, a, "==", b))
    if not frame.unit.fast_math:
        return _false_for_nan(convert(a, type), symbol, convert(b, type))
    return plain_comparison(a, symbol, call(type, "opaque", b) if a.code == b.code else b)


def _false_for_nan(a: Number, symbol: str, b: Number) -> Number:
    """A comparison of floats. That with a positive limit, as in a loop's test, needs only bits."""
    if a.constant is not None and b.constant is None:
        a, symbol, b = b, MIRRORED[symbol], a
    is_above = symbol in (">", ">=")
    if b.constant is not None and 1e-37 < b.constant < 1e38 and symbol != "==":
        if is_above:
            return call("bool", "pk_exceeds" if symbol == ">" else "pk_reaches", a, b)
        if a.least >= 0:
            return infix(
                "bool", call("uint", "pk_sizeBits", a), symbol, call("uint", "pk_sizeBits", b)
            )
    if is_above:
        a, symbol, b = b, MIRRORED[symbol], a
    return call("bool", _COMPARISONS[symbol] if a.width == 1 else "pk_areEqual", a, b)


def extreme(frame: Frame, name: str, a: Number, b: Number) -> Number:
    """Python's min or max, which keeps its first argument where there is a NaN."""
    pick = min if name == "min" else max
    if a.constant is not None and b.constant is not None:
        return literal(pick(a.constant, b.constant))
    if a.type == b.type == "bool":
        return binary(frame, a, "&" if name == "min" else "|", b)
    a, b = numeric(a), numeric(b)
    type = common_type(a.type, b.type)
    if name == "min" and type == "uint" and a.type != b.type:  # the lesser fits in an int
        return extreme(frame, name, checks.saturated(a, ""), checks.saturated(b, ""))
    if type in DOUBLES:
        return call(type, f"pk_{name}Double", convert(a, type), convert(b, type))
    if type in ("uint", *LONGS):
        a, b = frame.pin(a), frame.pin(b)
        is_second = compare(frame, b, "<" if name == "min" else ">", a)
        if name == "min" and type == ULONG and not {a.type, b.type} <= set(UNSIGNED):
            type = LONG
        result = select(is_second, convert(b, type), convert(a, type))
        signs = (any if name == "min" else all)(x.may_be_negative for x in (a, b))
        return with_sign(result, signs) if type == LONG else result
    function = f"pk_{name}" if type == "float" and not frame.unit.fast_math else name
    result = call(type, function, convert(a, type), convert(b, type))
    result = derived(frame, bounded(result, pick(a.low, b.low), pick(a.high, b.high)), name, a, b)
    if name == "min":
        return result._replace(ceiling=b.ceiling or a.ceiling)
    return result


def _is_out_of_reach(large: Number, other: Number) -> bool:
    """Whether one is a constant int that has more bits than the other's integers."""
    if not isinstance(large.constant, int) or other.type not in INTEGERS:
        return False
    return type_of_int(large.constant) not in (INTEGERS if other.type in LONGS else ("int", "uint"))


def _of_complex(frame: Frame, a: Number, symbol: str, b: Number) -> Number:
    if symbol not in ("==", "!=") or a.width > 1 or b.width > 1:
        raise Unsupported(
            f"{describe(a)} and {describe(b)} cannot be compared with {symbol}; compare .real, "
            ".imag or abs(...)"
        )
    pairs = zip(complex_arithmetic.parts(frame, a), complex_arithmetic.parts(frame, b), strict=True)
    real, imaginary = (compare(frame, x, symbol, y) for x, y in pairs)
    return binary(frame, real, "&" if symbol == "==" else "|", imaginary)
