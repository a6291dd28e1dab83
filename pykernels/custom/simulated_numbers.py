"""A kernel's arithmetic in plain Python, for `simulate`.

Each operation is told the type that the translator gave its result: a signed one raises if it
does not fit, an unsigned one wraps, and "exact" does neither. It is None in a helper that is used
with several types, and then the operands decide.
"""

import functools
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import floats
from .faults import LONG_OVERFLOW, NEGATIVE_UNSIGNED, OVERFLOW, WIDE_BOUND
from .translator.arithmetic import PYTHON
from .translator.number_types import COMPLEXES, LONG, RANGES, ULONG, UNSIGNED, type_of_int
from .translator.values import INT_MAX, INT_MIN, common_type
from .vectors import Vector

_ON_FLOATS = PYTHON | {
    "/": floats.divide,
    "//": floats.floor_divide,
    "%": floats.modulo,
    "**": floats.power,
}
_ON_COMPLEX = PYTHON | {"/": floats.complex_divide, "**": floats.complex_power}
_UNARY: dict[str, Callable[[Any], Any]] = {
    "+": operator.pos,
    "-": operator.neg,
    "~": operator.invert,
}
_LONGEST_EXACT = 128  # exponent or shift


class Unsigned(int):
    """An int that the GPU holds as uint32."""


class Long(int):
    """One that it holds as int64."""


class UnsignedLong(int):
    """One that it holds as uint64."""


_CLASSES = {"uint": Unsigned, LONG: Long, ULONG: UnsignedLong}
_TYPES: dict[type, str] = {held: type for type, held in _CLASSES.items()}


def _type_held(value: Any) -> str:
    return _TYPES.get(type(value), "int")


def _check_fits(value: int, type: str) -> None:
    if not RANGES[type].start <= value < RANGES[type].stop:
        raise (LONG_OVERFLOW if type in (LONG, ULONG) else OVERFLOW).error()


def typed(value: Any, type: str | None) -> Any:
    if type in COMPLEXES:
        return complex(value)
    if not isinstance(value, int) or type == "bool":
        return value
    if type == "float":
        return float(value)
    if type == "exact" and (type := type_of_int(value)) is None:
        return int(value)
    type = type or _type_held(value)
    if type in ("uint", ULONG):
        value %= RANGES[type].stop
    elif type in RANGES:
        _check_fits(value, type)
    return value if type == _type_held(value) else _CLASSES.get(type, int)(value)


def stored(value: Any, type: str | None) -> Any:
    """The same for a value that no arithmetic has made, so that it must not wrap."""
    if type in UNSIGNED and isinstance(value, int) and value < 0:
        raise NEGATIVE_UNSIGNED.error()
    return typed(value, type)


def binary(a: Any, symbol: str, b: Any, type: str | None = None) -> Any:
    if isinstance(a, complex) or isinstance(b, complex):
        return _ON_COMPLEX[symbol](a, b)
    if not (isinstance(a, int) and isinstance(b, int)):
        is_scalar = isinstance(a, int | float) and isinstance(b, int | float)
        return (_ON_FLOATS if is_scalar else PYTHON)[symbol](a, b)
    if symbol == "/" or type == "float" or (symbol == "**" and b < 0):
        return _ON_FLOATS[symbol](float(a), float(b))
    if type is None:
        type = _inferred(a, symbol, b)
    if symbol == "**" and b > _LONGEST_EXACT:  # too large to write out, unless it is 0 or 1
        return typed(a**b if abs(a) < 2 else pow(a, b, 2**64) + 2**64, type)
    return typed(PYTHON[symbol](a, min(b, _LONGEST_EXACT) if symbol == "<<" else b), type)


def _inferred(a: int, symbol: str, b: int) -> str:
    if not (type_of_int(a) and type_of_int(b)):
        return "exact"
    deciding = {"<<": [a], ">>": [a], "**": [a], "//": [a], "%": [b]}.get(symbol, [a, b])
    type = common_type(*map(_type_held, deciding))
    is_long = any(isinstance(x, Long | UnsignedLong) for x in (a, b))
    return common_type(type, LONG) if is_long else type


def unary(symbol: str, a: Any, type: str | None) -> Any:
    if not isinstance(a, int):
        return _UNARY[symbol](a)
    return typed(_UNARY[symbol](int(a)), type or _type_held(a))


def _accumulating(symbol: str, identity: int) -> Callable[..., Any]:
    def accumulate(values: Iterable[Any], /, start: Any = identity) -> Any:
        terms = [start, *values]
        return functools.reduce(lambda a, b: binary(a, symbol, b), terms)

    return accumulate


def _on_signed(function: Callable[..., Any]) -> Callable[..., Any]:
    def checked(*arguments: Any) -> Any:
        given = (
            x for x in arguments if x is not None and (function is range or type(x) is not Long)
        )
        if not all(INT_MIN <= x <= INT_MAX for x in given):
            raise WIDE_BOUND.error()
        return function(*arguments)

    return checked


def _keeping_type(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        result = function(*arguments)
        held = _CLASSES.get(common_type("int", *map(_type_held, arguments)))
        return held(result) if held and isinstance(result, int) else result

    return call


def _to_float32(x: Any) -> Any:
    with np.errstate(over="ignore"):
        return x.map(_to_float32) if isinstance(x, Vector) else float(np.float32(float(x)))


def _to_integer(type: str) -> Callable[[Any], Any]:
    def convert(x: Any) -> Any:
        if isinstance(x, float):  # only an integer wraps
            _check_fits(x := int(x), type)
        return typed(int(x), type)

    return convert


# What a kernel's calls mean, where that is not what they mean in Python.
FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **floats.MATH,
    **floats.CMATH,
    **{each: _on_signed(each) for each in (range, math.factorial, math.perm, math.comb)},
    **{each: _keeping_type(each) for each in (int, math.gcd, math.lcm)},
    abs: _keeping_type(floats.absolute),
    pow: lambda base, exp: binary(base, "**", exp),
    divmod: lambda a, b: (binary(a, "//", b), binary(a, "%", b)),
    np.float32: _to_float32,
    np.float64: lambda x: x if isinstance(x, Vector) else float(x),
    np.complex64: lambda z: complex(_to_float32(z.real), _to_float32(z.imag)),
    np.complex128: complex,
    np.int32: _to_integer("int"),
    np.uint32: _to_integer("uint"),
    np.int64: _to_integer(LONG),
    np.uint64: _to_integer(ULONG),
    sum: _accumulating("+", 0),
    math.prod: _accumulating("*", 1),
}
