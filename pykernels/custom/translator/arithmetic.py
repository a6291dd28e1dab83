"""Python's operators, with Python's meanings."""

import contextlib
import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from ...primitives import binary as operations
from ..faults import LONG_OVERFLOW, NAN_TO_INT, NEGATIVE_SHIFT, OVERFLOW, ZERO_DIVISION
from . import checks, complex_arithmetic, long_arithmetic
from .frame import Frame
from .number_types import (
    COMPLEXES,
    DOUBLES,
    INTEGERS,
    LONG,
    LONGS,
    RANGES,
    REALS,
    element_of,
    of_width,
)
from .terms import fixed, opposite
from .values import (
    INT_MAX,
    INT_MIN,
    INT_WIDTH,
    Number,
    Unsupported,
    Value,
    bounded,
    call,
    common_type,
    convert,
    describe,
    infix,
    literal,
    number,
    prefix,
    real,
    with_element,
)

PYTHON: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_OVERFLOW_TESTS = {
    "+": "pk_sumOverflows",
    "-": "pk_differenceOverflows",
    "*": "pk_productOverflows",
    "//": "pk_quotientOverflows",
    "<<": "pk_shiftOverflows",
    "**": "pk_powerOverflows",
}
_LARGEST_FOLDED_EXPONENT = 128
_LARGEST_MULTIPLIED_POWER = 4


def components(frame: Frame, vector: Number) -> list[Number]:
    name = frame.pin(vector).code
    return [
        Number(element_of(vector.type), f"{name}.{letter}") for letter in "xyzw"[: vector.width]
    ]


def by_component(frame: Frame, function: Callable[..., Number], *operands: Number) -> Number:
    """Apply a function of scalars to operands of which some may be vectors."""
    type = common_type(*(operand.type for operand in operands))
    if (width := Number(type).width) == 1:
        return function(*operands)
    columns = [components(frame, x) if x.width > 1 else [frame.pin(x)] * width for x in operands]
    results = floating(frame, *map(function, *columns))
    type = of_width(results[0].type, width)
    return call(type, type, *results)


def truth(value: Value) -> Number:
    if not isinstance(value, Number) or value.width > 1:
        raise Unsupported(f"{describe(value)} is neither true nor false here; compare a number")
    if value.constant is not None:
        return literal(bool(value.constant))
    if value.type == "bool":
        return value
    if value.type == "float" or value.type in COMPLEXES:
        return prefix("!", call("bool", "pk_isZero", value))
    test = prefix("!", infix("bool", value, "==", convert(literal(0), value.type)))
    return test._replace(claim=("!=", value.term, fixed(0, 0))) if value.term else test


def negation(condition: Number) -> Number:
    if condition.constant is not None:
        return literal(not condition.constant)
    # Some drivers turn !(a < b) into a >= b, even where the comparison came through a variable.
    test = prefix("!", call("bool", "opaqueTruth", condition))
    return test._replace(claim=opposite(condition.claim))


def numeric(value: Value) -> Number:
    """In arithmetic, a bool is an int."""
    result = number(value)
    return convert(result, "int") if result.type == "bool" else result


def unary(frame: Frame, symbol: str, a: Number) -> Number:
    a = numeric(a)
    if symbol == "+":
        return a
    if symbol == "~":
        _check_integers("~", a)
    if a.constant is not None:
        return literal(-a.constant if symbol == "-" else ~a.constant)
    if a.type == LONG and symbol == "-":
        return long_arithmetic.negative(frame, a)
    if a.type != "int":
        return prefix(symbol, a)
    if symbol == "~":
        return prefix("~", a)._replace(term=frame.ledger.derive("-", fixed(-1, -1), frame.term(a)))
    return _checked(
        frame, literal(0), "-", a, lambda _, x: bounded(prefix("-", x), -x.high, -x.low)
    )


def binary(frame: Frame, a: Number, symbol: str, b: Number) -> Number:
    if (folded := fold(a, symbol, b)) is not None:
        return frame.unit.weakened(folded)
    if complex_arithmetic.is_among(a, b):
        return complex_arithmetic.binary(frame, a, symbol, b)
    if symbol in ("&", "|", "^") and a.type == b.type == "bool":
        result = infix("bool", a, {"&": "&&", "|": "||", "^": "!="}[symbol], b)
        word = {"&": "and", "|": "or"}.get(symbol)
        return result._replace(claim=(word, a.claim, b.claim)) if word else result
    a, b = (frame.unit.weakened(numeric(x)) for x in (a, b))
    if a.type in INTEGERS and isinstance(b.constant, int) and symbol in ("//", "%"):
        bits = 64 if a.type in LONGS else INT_WIDTH
        if b.constant == 1 << bits:  # which the operand's own width cannot hold
            rest = (">>", literal(bits)) if symbol == "//" else ("&", literal(b.constant - 1))
            return binary(frame, a, *rest)
    if symbol in ("+", "-", "*", "//", "%"):
        _check_exact(a, b)
    if symbol in ("+", "-", "*"):
        return _ring(frame, a, symbol, b)
    if symbol not in ("/", "**") and common_type(a.type, b.type) in LONGS:
        return long_arithmetic.binary(frame, a, symbol, b)
    if symbol in ("&", "|", "^", "<<", ">>"):
        _check_integers(symbol, a, b)
        if len(symbol) == 1:
            return _bitwise(frame, a, symbol, b)
        count = checks.not_negative(frame, checks.saturated(b, ""), NEGATIVE_SHIFT)
        if symbol == ">>":
            return derived(frame, _shift(frame, a, symbol, count), symbol, a, count)
        return _checked(frame, a, symbol, count, lambda x, y: _shift(frame, x, symbol, y))
    if symbol == "/" and (frame.unit.fast_math or _is_power_of_two(b.constant)):
        a, b = floating(frame, a, b)
        return infix(common_type(a.type, b.type), a, "/", b)
    if symbol in ("//", "%") and {a.type, b.type} <= {"int", "uint"}:
        b = checks.not_zero(frame, b, ZERO_DIVISION)
    function = {"/": _divide, "//": _floor_divide, "%": _modulo, "**": _power}[symbol]
    return by_component(frame, functools.partial(function, frame), a, b)


def absolute(frame: Frame, a: Number) -> Number:
    a = numeric(a)
    if a.constant is not None:
        return literal(abs(a.constant))
    if a.type in COMPLEXES:
        return real_function(frame, "hypot", *complex_arithmetic.parts(frame, a))
    if a.type in LONGS:
        return long_arithmetic.absolute(frame, a)
    if a.type != "int":
        return a if a.type == "uint" else call(a.type, "abs", a)
    term, is_doubted = checks.outcome(frame, "abs", a)
    if is_doubted:
        checks.report(frame, OVERFLOW, infix("bool", a := frame.pin(a), "==", literal(INT_MIN)))
    return bounded(call("int", "abs", a), 0, max(-a.low, a.high))._replace(term=term)


def to_int(frame: Frame, x: Number, type: str) -> Number:
    """A float without its fraction."""
    if checks.is_doubted(frame, NAN_TO_INT):
        checks.report(frame, NAN_TO_INT, call("bool", "isnan", x := frame.pin(x)))
    if (x.type, type) != ("float", "int"):  # or a fraction could take it past an end
        x = call(x.type, "trunc", x)
    if checks.is_doubted(frame, fault := LONG_OVERFLOW if type in LONGS else OVERFLOW):
        x = frame.pin(x)
        for symbol, end in (("<", RANGES[type].start), (">=", RANGES[type].stop)):
            checks.report(
                frame, fault, plain_comparison(x, symbol, convert(literal(float(end)), x.type))
            )
    return convert(x, type)


def floating(frame: Frame, *operands: Number) -> list[Number]:
    """Scalars or vectors, in the floats of their combination."""
    types = (element_of(frame.unit.weakened(real(x)).type) for x in operands)
    element = common_type(frame.unit.python_float, *types)
    return [with_element(x, element) for x in operands]


def real_function(frame: Frame, name: str, *arguments: Number) -> Number:
    """The prelude's version of a function, or with fast_math, GLSL's own if it has one."""
    needs_no_care = name == "rsqrt" and arguments[0].least > 1e-30  # as a softened distance is
    reals = floating(frame, *arguments)
    is_own = reals[0].type == "float" and (frame.unit.fast_math or needs_no_care)
    function = _GLSL_OWN.get(name) if is_own else None
    return call(reals[0].type, function or f"safe{name.capitalize()}", *reals)


_GLSL_OWN = {
    **{name: name for name in ("sqrt", "exp", "exp2", "log", "log2", "pow")},
    **{name: name for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
    "atan2": "atan",
    "rsqrt": "inversesqrt",
}


def fold(a: Number, symbol: str, b: Number) -> Number | None:
    if a.constant is None or b.constant is None:
        return None
    if symbol in ("**", "<<") and abs(b.constant) > _LARGEST_FOLDED_EXPONENT:
        return None
    with contextlib.suppress(ArithmeticError, TypeError, ValueError):  # left to the usual rules
        if not isinstance(result := PYTHON[symbol](a.constant, b.constant), complex):
            return literal(result)
    return None


def derived(frame: Frame, result: Number, operation: str, *operands: Number) -> Number:
    """The result of an operation that cannot overflow, with its place in the proofs."""
    if result.type != "int" or result.constant is not None:
        return result
    return result._replace(term=frame.ledger.derive(operation, *map(frame.term, operands)))


def _checked(
    frame: Frame, a: Number, symbol: str, b: Number, write: Callable[[Number, Number], Number]
) -> Number:
    """An operation that raises if it is on signed ints, and its result does not fit one."""
    if a.type != "int" or b.type != "int":
        return write(a, b)
    term, is_doubted = checks.outcome(frame, symbol, a, b)
    if is_doubted:
        a, b = frame.pin(a), frame.pin(b)
        checks.report(frame, OVERFLOW, call("bool", _OVERFLOW_TESTS[symbol], a, b))
    return write(a, b)._replace(term=term)


def plain_comparison(a: Number, symbol: str, b: Number) -> Number:
    type = common_type(a.type, b.type)
    return infix("bool", convert(a, type), symbol, convert(b, type))


def _unfolded(frame: Frame, a: Number) -> Number:
    """Drivers take 0 * x and 0 / x to be 0, even where they are NaN."""
    is_at_risk = a.constant == 0 and not frame.unit.fast_math and not frame.is_library
    return call("float", "opaque", a) if is_at_risk and a.type == "float" else a


def _is_power_of_two(value: Any) -> bool:
    return (
        value is not None and 0 < value < 2**64 and value % 1 == 0 and int(value).bit_count() == 1
    )


def _check_exact(a: Number, b: Number) -> None:
    """A constant past 64 bits is held as a float, which must not round a result of ints."""
    for large, other in ((a, b), (b, a)):
        if isinstance(large.constant, int) and large.type in REALS and other.type in INTEGERS:
            raise Unsupported(
                f"{large.constant} does not fit in 64 bits; if it may be rounded, convert it with "
                "float(...)"
            )


def _check_integers(symbol: str, *operands: Number) -> None:
    for operand in operands:
        if operand.type not in INTEGERS:
            raise Unsupported(
                f"{symbol} takes ints, not {describe(operand)}; convert with int(...)"
            )


def _ring(frame: Frame, a: Number, symbol: str, b: Number) -> Number:
    type = common_type(a.type, b.type)
    if type in LONGS:
        return long_arithmetic.binary(frame, a, symbol, b)
    if type not in INTEGERS:
        a, b = floating(frame, a, b)
        if element_of(type) in DOUBLES:  # drivers see only integers, and so rearrange nothing
            return infix(type, a, symbol, b)
        if symbol == "-" and not frame.unit.fast_math:  # or (a + b) - a would become b
            a, b = (call(x.type, "opaque", x) if x.is_sum else x for x in (a, b))
            b = call(b.type, "opaque", b) if a.code == b.code else b  # and inf - inf, 0
        if symbol == "*":
            a, b = _unfolded(frame, a), _unfolded(frame, b)
        is_square = symbol == "*" and a.code == b.code
        least = a.least + b.least if symbol == "+" else 0 if is_square else -math.inf
        return infix(type, a, symbol, b)._replace(is_sum=symbol != "*", least=least)
    return _checked(frame, a, symbol, b, lambda x, y: _integer_ring(x, symbol, y))


def _integer_ring(a: Number, symbol: str, b: Number) -> Number:
    type = common_type(a.type, b.type)
    result = infix(type, convert(a, type), symbol, convert(b, type))
    ends = [PYTHON[symbol](x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    result = bounded(result, min(ends), max(ends))
    if a.ceiling and symbol != "*" and b.constant is not None and result.low == min(ends):
        return result._replace(ceiling=(a.ceiling[0], PYTHON[symbol](a.ceiling[1], b.constant)))
    return result


def _bitwise(frame: Frame, a: Number, symbol: str, b: Number) -> Number:
    """An int masks a uint down to an int, but an unsigned literal asks for a uint."""
    type = common_type(a.type, b.type)
    result = infix(type, convert(a, type), symbol, convert(b, type))
    masks = [x.high for x in (a, b) if x.type == "int" and x.low >= 0]
    if symbol == "&" and masks and not any(x.type == "uint" and x.constant for x in (a, b)):
        result = bounded(convert(result, "int"), 0, min(masks))
    return derived(frame, result, symbol, a, b)


def _shift(frame: Frame, a: Number, symbol: str, b: Number) -> Number:
    if b.low < 0 or b.high >= INT_WIDTH:
        shift = operations.left_shift if symbol == "<<" else operations.right_shift
        return call(a.type, frame.unit.borrow(shift, a.type), a, convert(b, a.type))
    ends = [PYTHON[symbol](x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    return bounded(infix(a.type, a, symbol, b), min(ends), max(ends))


def _divide(frame: Frame, a: Number, b: Number) -> Number:
    a, b = floating(frame, a, b)
    return real_function(frame, "divide", _unfolded(frame, a), b)


def _floor_divide(frame: Frame, a: Number, b: Number) -> Number:
    type = common_type(a.type, b.type)
    if type in REALS and b.constant == 1:
        return call(type, "floor", convert(a, type))
    if type == "uint" and a.type == "int":
        return call("int", "pk_divideByUnsigned", a, b)
    if type == "uint" and b.type == "int" and b.low < 0:
        return call("uint", "pk_divideBySigned", a, b)
    if type != "int":
        function = frame.unit.borrow(operations.floor_divide, type)
        return call(type, function, convert(a, type), convert(b, type))
    return _checked(frame, a, "//", b, functools.partial(_integer_quotient, frame))


def _integer_quotient(frame: Frame, a: Number, b: Number) -> Number:
    if _is_power_of_two(b.constant):
        return _shift(frame, a, ">>", literal(b.constant.bit_length() - 1))
    if a.low >= 0 and b.low > 0:
        return bounded(infix("int", a, "/", b), 0, a.high // b.low)
    return call("int", "floorDivide", a, b)


def _modulo(frame: Frame, a: Number, b: Number) -> Number:
    type = common_type(a.type, b.type)
    if type in INTEGERS and _is_power_of_two(b.constant):
        return _bitwise(frame, a, "&", literal(b.constant - 1))
    if type in REALS and b.constant == 1:
        a = frame.pin(convert(a, type))
        return infix(type, a, "-", call(type, "floor", a))
    if type == "int":
        result = call(type, "pk_wrap" if b.low > 0 and b.constant is None else "floorMod", a, b)
    elif type == "uint" and any(x.type == "int" and x.low < 0 for x in (a, b)):
        a, b = frame.pin(a), frame.pin(b)
        whole = infix(type, convert(_floor_divide(frame, a, b), type), "*", convert(b, type))
        result = infix(type, convert(a, type), "-", whole)
    else:
        function = frame.unit.borrow(operations.remainder, type)
        result = call(type, function, convert(a, type), convert(b, type))
    if type in REALS or b.type != "int":
        return result
    result = derived(frame, convert(result, "int"), "%", a, b)
    if b.low <= 0:
        return result
    ceiling = b.ceiling and (b.ceiling[0], b.ceiling[1] - 1)
    return bounded(result, 0, min(b.high - 1, INT_MAX))._replace(ceiling=ceiling)


def _power(frame: Frame, a: Number, b: Number) -> Number:
    """A power of ints is an int only where the exponent is known not to be negative."""
    exponent = b.constant
    if exponent and abs(exponent) <= _LARGEST_MULTIPLIED_POWER and exponent % 0.5 == 0:
        return _small_power(frame, a if b.type == "int" else floating(frame, a, b)[0], exponent)
    if (type := common_type(a.type, b.type)) in INTEGERS and not b.may_be_negative:
        if type in LONGS:
            return long_arithmetic.binary(frame, a, "**", b)
        b = frame.pin(b) if b.type == "uint" else b

        def write(base: Number, count: Number) -> Number:
            count = convert(count if b.type == "int" else b, "uint")
            return convert(call("uint", "wrappingPow", convert(base, "uint"), count), a.type)

        return _checked(frame, a, "**", checks.saturated(b, ""), write)
    return real_function(frame, "pow", a, b)


def _small_power(frame: Frame, a: Number, exponent: float) -> Number:
    def product(factor: Number, count: int) -> Number:
        factors = [frame.pin(factor) if count > 1 else factor] * count
        return functools.reduce(lambda x, y: _ring(frame, x, "*", y), factors)

    if exponent % 1:
        root = real_function(frame, "sqrt" if exponent > 0 else "rsqrt", a)
        return product(root, int(abs(exponent) * 2))
    if exponent > 0:
        return product(a, int(exponent))
    return binary(frame, literal(1.0), "/", product(floating(frame, a)[0], int(-exponent)))
