"""Calls of Python's built-ins, and of NumPy's scalar types."""

import functools
import math
from collections.abc import Callable

import numpy as np

from ..faults import OVERFLOW
from . import arithmetic, checks, comparisons, library, long_arithmetic, sequences
from .arithmetic import binary, numeric, truth
from .calls import (
    HANDLERS,
    Handler,
    as_real,
    call_function,
    combine,
    combine_truths,
    handles,
)
from .frame import Frame
from .number_types import (
    LONG,
    REALS,
    ULONG,
    WEAK,
)
from .values import (
    Group,
    LocalList,
    Number,
    Static,
    Unsupported,
    Value,
    call,
    convert,
    literal,
    number,
    real,
    scalar,
    with_element,
)


def _numbers(frame: Frame, value: Value) -> list[Number]:
    return [number(item) for item in sequences.items(frame, value)]


@handles(abs)
def _abs(frame: Frame, x: Value, /) -> Value:
    return arithmetic.absolute(frame, number(x))


@handles(bool)
def _bool(frame: Frame, x: Value, /) -> Value:
    return truth(x)


@handles(float)
def _float(frame: Frame, x: Value, /) -> Value:
    if isinstance(x, Static) and str(x.object).lower().lstrip("+-") in ("inf", "infinity", "nan"):
        return literal(float(x.object))
    if (known := scalar(x).constant) is not None and abs(known) < 2**1023:
        return literal(float(known))
    return as_real(frame, x)


def _whole(python: Callable[[float], int], glsl: str) -> Handler:
    def handle(frame: Frame, value: Value, /) -> Value:
        if (x := numeric(scalar(value))).constant is not None and math.isfinite(x.constant):
            return literal(python(x.constant))
        if x.type not in REALS:
            return x
        is_ours = frame.function.__module__ == library.__name__
        is_long = x.type == "double" or (x.type == WEAK and is_ours)
        whole = call(x.type, glsl, x) if glsl else x
        return arithmetic.to_int(frame, whole, LONG if is_long else "int")

    return handle


HANDLERS |= {int: _whole(int, ""), math.trunc: _whole(int, "")}
HANDLERS |= {math.floor: _whole(math.floor, "floor"), math.ceil: _whole(math.ceil, "ceil")}


@handles(round)
def _round(frame: Frame, x: Value, /, ndigits: Value | None = None) -> Value:
    if ndigits is None:
        return _whole(round, "roundEven")(frame, x)
    if scalar(x).type not in REALS:
        raise Unsupported("round(x, digits) takes a float; for an int, use // and *")
    return call_function(frame, library.round_to_digits, [x, checks.saturated(ndigits, "ndigits")])


def _extreme(name: str) -> Handler:
    def handle(frame: Frame, first: Value, /, *others: Value) -> Value:
        values = (first, *others) if others else sequences.items(frame, first)
        if not values:
            raise Unsupported(f"{name}() needs at least one number")
        function = functools.partial(comparisons.extreme, frame, name)
        return combine(frame, function, list(map(scalar, values)))

    return handle


HANDLERS |= {min: _extreme("min"), max: _extreme("max")}


def _accumulate(symbol: str, identity: float) -> Handler:
    def handle(frame: Frame, values: Value, /, start: Value | None = None) -> Value:
        terms = ([] if start is None else [number(start)]) + _numbers(frame, values)
        terms = terms if len(terms) > 1 and type(identity) is int else [literal(identity), *terms]
        return combine(frame, lambda a, b: binary(frame, a, symbol, b), terms)

    return handle


HANDLERS |= {sum: _accumulate("+", 0), math.fsum: _accumulate("+", 0.0)}
HANDLERS |= {math.prod: _accumulate("*", 1)}
HANDLERS[any] = lambda frame, values, /: combine_truths(frame, "|", _numbers(frame, values))
HANDLERS[all] = lambda frame, values, /: combine_truths(frame, "&", _numbers(frame, values))
HANDLERS[len] = lambda frame, values, /: sequences.length(values)
HANDLERS[tuple] = lambda frame, values, /: Group(tuple(sequences.items(frame, values)))
HANDLERS[pow] = lambda frame, base, exp, /: binary(frame, number(base), "**", number(exp))


@handles(list)
def _list(frame: Frame, values: Value, /) -> Value:
    if isinstance(values, LocalList):
        return frame.copy(values)
    return sequences.list_of(frame, sequences.items(frame, values))


@handles(divmod)
def _divmod(frame: Frame, a: Value, b: Value, /) -> Value:
    a, b = frame.pin(scalar(a)), frame.pin(scalar(b))
    return Group((binary(frame, a, "//", b), binary(frame, a, "%", b)))


# NumPy's scalar types. No result is a constant, since that would fold as Python's numbers do.


def _to_real(type: str) -> Handler:
    def handle(frame: Frame, x: Value, /) -> Value:
        if type == "double" and not frame.is_library:
            frame.unit.meet_double()
        return with_element(real(number(x)), type)._replace(constant=None)

    return handle


def _to_integer(type: str) -> Handler:
    def handle(frame: Frame, value: Value, /) -> Value:
        if (x := numeric(scalar(value))).type in REALS:
            return arithmetic.to_int(frame, x, type)._replace(constant=None)
        if type == "int":
            return checks.signed(frame, x, "", OVERFLOW)
        if (x.type, type) == (ULONG, LONG):
            return long_arithmetic.from_unsigned(frame, x)
        return convert(x, type)._replace(constant=None)

    return handle


HANDLERS |= {np.float32: _to_real("float"), np.float64: _to_real("double")}
HANDLERS |= {np.int32: _to_integer("int"), np.uint32: _to_integer("uint")}
HANDLERS |= {np.int64: _to_integer(LONG), np.uint64: _to_integer(ULONG)}
