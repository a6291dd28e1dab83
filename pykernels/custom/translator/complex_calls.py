"""Calls that take or make complex numbers: `complex`, NumPy's two types, and all of `cmath`."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from ...primitives import unary
from ...primitives.elementwise import Elementwise
from . import arithmetic, calls, library
from .calls import HANDLERS, Handler
from .complex_arithmetic import applied, conjugate, from_parts, is_among, parts
from .frame import Frame
from .number_types import complex_type
from .values import Group, Number, Value, convert, literal, number, scalar

_OF_ARRAYS = ("sqrt", "exp", "log10", "sin", "cos", "tan", "sinh", "cosh", "tanh")
_OF_ARRAYS_INVERSE = ("asin", "acos", "atan", "asinh", "acosh", "atanh")


def _operand(value: Value) -> Number:
    return z if is_among(z := number(value)) else scalar(z)


def _reals(frame: Frame, z: Value) -> list[Number]:
    return arithmetic.floating(frame, *parts(frame, _operand(z)))


def _complex(frame: Frame, real: Value | None = None, imag: Value | None = None) -> Value:
    first = literal(0) if real is None else real
    if imag is None:
        return from_parts(frame, *_reals(frame, first))
    return from_parts(frame, scalar(first), scalar(imag))


def _to_complex(part: str) -> Handler:
    def handle(frame: Frame, z: Value, /) -> Value:
        if part == "double":
            frame.unit.meet_double()
        return convert(_operand(z), complex_type(part))

    return handle


def _of_arrays(operation: Elementwise) -> Handler:
    return lambda frame, z, /: applied(frame, operation, _operand(z))


def _log(frame: Frame, z: Value, base: Value | None = None, /) -> Value:
    above = applied(frame, unary.log, _operand(z))
    return (
        above if base is None else arithmetic.binary(frame, above, "/", number(_log(frame, base)))
    )


def _phase(frame: Frame, z: Value, /) -> Value:
    return arithmetic.real_function(frame, "atan2", *reversed(_reals(frame, z)))


def _polar(frame: Frame, z: Value, /) -> Value:
    z = frame.pin(_operand(z))
    return Group((arithmetic.real_function(frame, "hypot", *_reals(frame, z)), _phase(frame, z)))


def _rect(frame: Frame, r: Value, phi: Value, /) -> Value:
    return calls.call_helper(frame, library.rect, [scalar(r), scalar(phi)])


def _of_parts(test: Callable[[float], bool], symbol: str) -> Handler:
    def handle(frame: Frame, z: Value, /) -> Value:
        tests = [calls.call_function(frame, test, [part]) for part in _reals(frame, z)]
        return calls.combine_truths(frame, symbol, tests)

    return handle


def _isclose(frame: Frame, a: Value, b: Value, **tolerances: Value) -> Value:
    return calls.call_helper(frame, library.complex_isclose, [a, b], tolerances)


HANDLERS |= {
    complex: _complex,
    complex.conjugate: conjugate,
    np.complex64: _to_complex("float"),
    np.complex128: _to_complex("double"),
    cmath.log: _log,
    cmath.phase: _phase,
    cmath.polar: _polar,
    cmath.rect: _rect,
    cmath.isnan: _of_parts(math.isnan, "|"),
    cmath.isinf: _of_parts(math.isinf, "|"),
    cmath.isfinite: _of_parts(math.isfinite, "&"),
    cmath.isclose: _isclose,
    **{
        getattr(cmath, name): _of_arrays(getattr(unary, name))
        for name in (*_OF_ARRAYS, *_OF_ARRAYS_INVERSE)
    },
}
