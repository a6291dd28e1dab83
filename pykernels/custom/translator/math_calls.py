"""Calls of `math`. Those that are written in the kernel language are in library.py."""

import functools
import math

from ...primitives import binary as binary_operations
from ...primitives import unary as unary_operations
from ..faults import NEGATIVE_ARGUMENT, OVERFLOW
from . import checks, library, long_arithmetic
from .arithmetic import binary, numeric, real_function
from .calls import (
    HANDLERS,
    Handler,
    as_real,
    as_reals,
    call_helper,
    combine,
    handles,
)
from .frame import Frame
from .number_types import (
    DOUBLES,
    LONG,
    LONGS,
    UNSIGNED,
)
from .values import (
    Group,
    Number,
    Static,
    Unsupported,
    Value,
    call,
    convert,
    infix,
    integer,
    literal,
    number,
    scalar,
)


def _from_prelude(name: str, arity: int) -> Handler:
    def handle(frame: Frame, *arguments: Value) -> Value:
        if len(arguments) != arity:
            raise Unsupported(f"math.{name} was given {len(arguments)} arguments, not {arity}")
        return real_function(frame, name, *map(scalar, arguments))

    return handle


for _name in ["sqrt", "cbrt", "exp", "exp2", "expm1", "log2", "log10", "log1p", "erf"]:
    HANDLERS[getattr(math, _name)] = _from_prelude(_name, 1)
for _name in ("sin", "cos", "tan"):
    for _form in (_name, f"a{_name}", f"{_name}h", f"a{_name}h"):
        HANDLERS[getattr(math, _form)] = _from_prelude(_form, 1)
for _name in ("atan2", "pow", "fmod"):
    HANDLERS[getattr(math, _name)] = _from_prelude(_name, 2)

HANDLERS[math.isnan] = lambda frame, x, /: call("bool", "isnan", as_real(frame, x))
HANDLERS[math.isinf] = lambda frame, x, /: call("bool", "isinf", as_real(frame, x))
HANDLERS[library.is_double] = lambda frame, x, /: literal(as_real(frame, x).type in DOUBLES)


@handles(math.erfc)
def _erfc(frame: Frame, value: Value, /) -> Value:
    if (x := as_real(frame, value)).type in DOUBLES:
        return call_helper(frame, library.double_erfc, [x])
    return call("float", "pk_erfc", x)


@handles(math.copysign)
def _copysign(frame: Frame, x: Value, y: Value, /) -> Value:
    reals = as_reals(frame, x, y)
    return call(reals[0].type, "withSignOf", *reals)


@handles(math.log)
def _log(frame: Frame, x: Value, base: Value | None = None, /) -> Value:
    if base is None:
        if (known := scalar(x).constant) is not None and known > 0:
            return literal(math.log(known))
        return real_function(frame, "log", scalar(x))
    above, below = (real_function(frame, "log2", each) for each in as_reals(frame, x, base))
    return binary(frame, above, "/", below)


@handles(math.hypot)
def _hypot(frame: Frame, *sides: Value) -> Value:
    numbers = as_reals(frame, *[literal(0.0)] * (2 - len(sides)), *sides)
    return combine(frame, functools.partial(real_function, frame, "hypot"), numbers)


@handles(math.gcd)
def _gcd(frame: Frame, a: Value, b: Value, /) -> Value:
    signed = [integer(x, "gcd's argument") for x in (a, b)]
    if any(number(x).type in LONGS for x in (a, b)):
        return long_arithmetic.gcd(frame, numeric(a), numeric(b))
    if all(number(x).type != "uint" for x in (a, b)):
        term, is_doubted = checks.outcome(frame, "gcd", *signed)
        result = call("int", frame.unit.borrow(binary_operations.gcd, "int"), *signed)._replace(
            term=term
        )
        if is_doubted:
            result = frame.pin(result)
            checks.report(frame, OVERFLOW, infix("bool", result, "<", literal(0)))
        return result
    numbers = [numeric(x) for x in (a, b)]
    sizes = (x if x.type == "uint" else convert(call("int", "abs", x), "uint") for x in numbers)
    return call("uint", frame.unit.borrow(binary_operations.gcd, "uint"), *sizes)


def _of_naturals(name: str) -> Handler:
    def handle(frame: Frame, *arguments: Value) -> Value:
        naturals = []
        is_long = any(isinstance(x, Number) and x.type in LONGS for x in arguments)
        for x in arguments:
            if x != Static(None) and (name != "isqrt" or number(x).type not in UNSIGNED):
                if number(x).type != LONG:
                    x = checks.signed(frame, x, f"{name}'s argument")
                x = checks.not_negative(frame, number(x), NEGATIVE_ARGUMENT)
                x = convert(x, LONG)._replace(constant=None) if is_long else x
            naturals.append(x)
        function = library.long_isqrt if is_long and name == "isqrt" else getattr(library, name)
        return call_helper(frame, function, naturals)

    return handle


for _name in ("isqrt", "factorial", "perm", "comb"):
    HANDLERS[getattr(math, _name)] = _of_naturals(_name)


@handles(math.nextafter)
def _nextafter(frame: Frame, x: Value, y: Value, /) -> Value:
    x, y = as_reals(frame, x, y)
    return call(x.type, frame.unit.borrow(binary_operations.nextafter, x.type), x, y)


@handles(math.ldexp)
def _ldexp(frame: Frame, x: Value, i: Value, /) -> Value:
    x = as_real(frame, x)
    return call(x.type, "pk_scaleByPowerOfTwo", x, checks.saturated(i, "the exponent"))


@handles(math.frexp)
def _frexp(frame: Frame, x: Value, /) -> Value:
    x = frame.pin(as_real(frame, x))
    fraction = frame.unit.borrow(unary_operations.frexp_fraction, x.type)
    exponent = frame.unit.borrow(unary_operations.frexp_exponent, x.type)
    return Group((call(x.type, fraction, x), call("int", exponent, x)))
