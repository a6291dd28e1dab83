"""A kernel's arithmetic in plain Python, for `simulate`.

Each operation is told the type that the translator gave its result: "int" raises if it does not
fit, "uint" wraps, and "exact" does neither. It is None in a helper that is used with several types,
and then the operands decide.
"""

import functools
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

from . import floats
from .faults import OVERFLOW, WIDE_BOUND
from .translator.arithmetic import PYTHON
from .translator.values import INT_MAX, INT_MIN, INT_WIDTH, UINT_MAX

_ON_FLOATS = PYTHON | {
    "/": floats.divide,
    "//": floats.floor_divide,
    "%": floats.modulo,
    "**": floats.power,
}
_UNARY: dict[str, Callable[[Any], Any]] = {
    "+": operator.pos,
    "-": operator.neg,
    "~": operator.invert,
}
_LONGEST_EXACT = 128  # exponent or shift


class Unsigned(int):
    """An int that the GPU holds as uint32."""


def typed(value: Any, type: str | None) -> Any:
    if not isinstance(value, int) or type == "bool":
        return value
    if type == "float":
        return float(value)
    if type == "uint" or (type is None and isinstance(value, Unsigned)):
        return Unsigned(value & UINT_MAX)
    if type in ("int", None) and not INT_MIN <= value <= INT_MAX:
        raise OVERFLOW.error()
    if type == "exact" and INT_MAX < value <= UINT_MAX:
        return Unsigned(value)
    return int(value) if isinstance(value, Unsigned) else value


def binary(a: Any, symbol: str, b: Any, type: str | None = None) -> Any:
    if not (isinstance(a, int) and isinstance(b, int)):
        is_scalar = isinstance(a, int | float) and isinstance(b, int | float)
        return (_ON_FLOATS if is_scalar else PYTHON)[symbol](a, b)
    if symbol == "/" or type == "float" or (symbol == "**" and b < 0):
        return _ON_FLOATS[symbol](float(a), float(b))
    if type is None:
        type = _inferred(a, symbol, b)
    if symbol == "**" and b > _LONGEST_EXACT:  # too large to write out, unless it is 0 or 1
        low_bits = pow(a, b, 1 << INT_WIDTH)
        return typed(a**b if abs(a) < 2 else low_bits + (1 << INT_WIDTH), type)
    return typed(PYTHON[symbol](a, min(b, _LONGEST_EXACT) if symbol == "<<" else b), type)


def _inferred(a: int, symbol: str, b: int) -> str:
    if not all(INT_MIN <= x <= UINT_MAX for x in (a, b)):
        return "exact"
    deciding = {"<<": [a], ">>": [a], "**": [a], "//": [a], "%": [b]}.get(symbol, [a, b])
    return "uint" if any(isinstance(x, Unsigned) for x in deciding) else "int"


def unary(symbol: str, a: Any, type: str | None) -> Any:
    if not isinstance(a, int):
        return _UNARY[symbol](a)
    return typed(_UNARY[symbol](int(a)), type or ("uint" if isinstance(a, Unsigned) else "int"))


def _accumulating(symbol: str, identity: int) -> Callable[..., Any]:
    def accumulate(values: Iterable[Any], /, start: Any = identity) -> Any:
        terms = [start, *values]
        return functools.reduce(lambda a, b: binary(a, symbol, b), terms)

    return accumulate


def _on_signed(function: Callable[..., Any]) -> Callable[..., Any]:
    def checked(*arguments: Any) -> Any:
        if any(x is not None and x > INT_MAX for x in arguments):
            raise WIDE_BOUND.error()
        return function(*arguments)

    return checked


def _keeping_type(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        result = function(*arguments)
        is_unsigned = any(isinstance(x, Unsigned) for x in arguments)
        return Unsigned(result) if is_unsigned and isinstance(result, int) else result

    return call


# What a kernel's calls mean, where that is not what they mean in Python.
FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **floats.MATH,
    **{each: _on_signed(each) for each in (range, math.factorial, math.perm, math.comb)},
    **{each: _keeping_type(each) for each in (abs, int, math.gcd, math.lcm)},
    pow: lambda base, exp: binary(base, "**", exp),
    divmod: lambda a, b: (binary(a, "//", b), binary(a, "%", b)),
    sum: _accumulating("+", 0),
    math.prod: _accumulating("*", 1),
}
