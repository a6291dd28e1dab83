"""Python's operators on integers of which at least one has 64 bits.

Signed ones raise if they overflow, and unsigned ones wrap. No proof follows their values.
"""

from ...primitives import binary as operations
from ..faults import LONG_OVERFLOW, NEGATIVE_SHIFT, ZERO_DIVISION
from . import checks
from .frame import Frame
from .number_types import LONG, ULONG, UNSIGNED
from .values import Number, call, common_type, convert, infix, literal, with_sign

_OVERFLOW_TESTS = {
    "+": "pk_longSumOverflows",
    "-": "pk_longDifferenceOverflows",
    "*": "pk_longProductOverflows",
    "//": "pk_longQuotientOverflows",
    "<<": "pk_longShiftOverflows",
    "**": "pk_longPowerOverflows",
}
_SHIFTS = {"<<": operations.left_shift, ">>": operations.right_shift}


def binary(frame: Frame, a: Number, symbol: str, b: Number) -> Number:
    """An exponent must be known not to be negative."""
    if symbol in ("+", "-", "*"):
        return _ring(frame, a, symbol, b)
    if symbol in ("&", "|", "^"):
        return _bitwise(a, symbol, b)
    if symbol in ("//", "%"):
        b = checks.not_zero(frame, b, ZERO_DIVISION)
        return (_quotient if symbol == "//" else _remainder)(frame, a, b)
    a = convert(a, ULONG if a.type == ULONG else LONG)
    if symbol == "**":
        b = frame.pin(b)
        a, _ = _checked(frame, a, symbol, checks.saturated(b, ""))
        return convert(call(ULONG, "wrappingPow", convert(a, ULONG), convert(b, ULONG)), a.type)
    count = checks.not_negative(frame, checks.saturated(b, ""), NEGATIVE_SHIFT)
    if symbol == "<<":
        a, count = _checked(frame, a, symbol, count)
    return _shift(frame, a, symbol, count)


def negative(frame: Frame, a: Number) -> Number:
    return _ring(frame, literal(0), "-", a)


def absolute(frame: Frame, a: Number) -> Number:
    return _magnitude(frame, call(LONG, "abs", a)) if a.may_be_negative else a


def gcd(frame: Frame, a: Number, b: Number) -> Number:
    sizes = (
        convert(call(LONG, "abs", convert(x, LONG)) if x.may_be_negative else x, ULONG)
        for x in (a, b)
    )
    result = call(ULONG, frame.unit.borrow(operations.gcd, ULONG), *sizes)
    return result if ULONG in (a.type, b.type) else _magnitude(frame, convert(result, LONG))


def from_unsigned(frame: Frame, a: Number) -> Number:
    return _magnitude(frame, call(LONG, LONG, a))


def _magnitude(frame: Frame, x: Number) -> Number:
    """An int64 that is negative only if it has overflowed."""
    if checks.may_outgrow_long(frame):
        checks.report(frame, LONG_OVERFLOW, checks.is_negative(x := frame.pin(x)))
    return with_sign(x, False)


def _checked(frame: Frame, a: Number, symbol: str, b: Number) -> tuple[Number, Number]:
    """The operands, once it is known that their result fits."""
    if a.type == LONG and checks.may_outgrow_long(frame):
        a, b = frame.pin(a), frame.pin(b)
        checks.report(frame, LONG_OVERFLOW, call("bool", _OVERFLOW_TESTS[symbol], a, b))
    return a, b


def _ring(frame: Frame, a: Number, symbol: str, b: Number) -> Number:
    type = common_type(a.type, b.type)
    a, b = _checked(frame, convert(a, type), symbol, convert(b, type))
    may_be_negative = symbol == "-" or a.may_be_negative or b.may_be_negative
    return with_sign(infix(type, a, symbol, b), may_be_negative)


def _bitwise(a: Number, symbol: str, b: Number) -> Number:
    """An int masks a uint64 down to a signed one."""
    type = common_type(a.type, b.type)
    result = infix(type, convert(a, type), symbol, convert(b, type))
    if symbol == "&" and any(x.type == "int" and x.low >= 0 for x in (a, b)):
        result = convert(result, LONG)
    return with_sign(result, (all if symbol == "&" else any)(x.may_be_negative for x in (a, b)))


def _shift(frame: Frame, a: Number, symbol: str, count: Number) -> Number:
    if count.low >= 0 and count.high < 64:
        result = infix(a.type, a, symbol, count)
    else:
        function = frame.unit.borrow(_SHIFTS[symbol], a.type)
        result = call(a.type, function, a, convert(count, a.type))
    return with_sign(result, a.may_be_negative)


def _exponent_of(b: Number) -> int | None:
    """Of a constant power of two."""
    is_power = b.constant is not None and b.constant > 0 and b.constant.bit_count() == 1
    return b.constant.bit_length() - 1 if is_power else None


def _quotient(frame: Frame, a: Number, b: Number) -> Number:
    type = ULONG if a.type == ULONG else LONG
    a = convert(a, type)
    if (exponent := _exponent_of(b)) is not None:
        return _shift(frame, a, ">>", literal(exponent))
    if type == ULONG and b.may_be_negative:
        return call(type, "pk_divideLongBySigned", a, convert(b, LONG))
    if type == ULONG:
        return infix(type, a, "/", convert(b, type))
    if b.type == ULONG:
        return call(type, "pk_divideLongByUnsigned", a, b)
    if (b := convert(b, type)).may_be_negative:
        a, b = _checked(frame, a, "//", b)
    return with_sign(call(type, "floorDivide", a, b), a.may_be_negative or b.may_be_negative)


def _remainder(frame: Frame, a: Number, b: Number) -> Number:
    """It is unsigned only if the divisor is."""
    type = common_type(a.type, b.type)
    if _exponent_of(b) is not None:
        result = infix(type, convert(a, type), "&", convert(literal(b.constant - 1), type))
    elif type == LONG:
        result = call(type, "floorMod", convert(a, type), convert(b, type))
    elif a.may_be_negative or b.may_be_negative:
        a, b = frame.pin(a), frame.pin(b)
        whole = infix(type, convert(_quotient(frame, a, b), type), "*", convert(b, type))
        result = infix(type, convert(a, type), "-", whole)
    else:
        result = infix(type, convert(a, type), "%", convert(b, type))
    return with_sign(result if b.type in UNSIGNED else convert(result, LONG), b.may_be_negative)
