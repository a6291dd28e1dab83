"""Floats as a GPU has them: where Python would raise, the result is NaN or an infinity."""

import cmath
import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np


def _or_else(function: Callable[..., Any], fallback: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def lenient(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except (ArithmeticError, ValueError):
            with np.errstate(all="ignore"):
                result = fallback(*arguments)
                return complex(result) if isinstance(result, complex) else float(result)

    return lenient


def _in_numpy(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: function(*map(float, arguments))


divide = _or_else(operator.truediv, _in_numpy(np.divide))
floor_divide = _or_else(operator.floordiv, _in_numpy(np.floor_divide))
modulo = _or_else(operator.mod, _in_numpy(np.remainder))
power = _or_else(math.pow, _in_numpy(np.power))


def _in_complex_numpy(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: function(*map(np.complex128, arguments))


def _complex_quotient(a: complex, b: complex) -> complex:
    """Only by zero does Python refuse."""
    zero = b if isinstance(b, float) else 0.0
    return complex(divide(a.real, zero), divide(a.imag, zero))


complex_divide = _or_else(operator.truediv, _complex_quotient)
complex_power = _or_else(operator.pow, _in_complex_numpy(np.power))
absolute = _or_else(abs, lambda z: math.inf)

_FALLBACKS: dict[str, Callable[..., Any]] = {
    **{
        name: _in_numpy(getattr(np, name.replace("a", "arc", name[0] == "a")))
        for stem in ("sin", "cos", "tan")
        for name in (stem, f"a{stem}", f"{stem}h", f"a{stem}h")
    },
    **{
        name: _in_numpy(getattr(np, name))
        for name in ("sqrt", "exp", "exp2", "expm1", "log2", "log10", "log1p", "fmod")
    },
    "pow": power,
    "log": lambda x, base=math.e: np.log(float(x)) / np.log(float(base)),
    "ldexp": lambda x, i: math.copysign(math.inf, x),
    "gamma": lambda x: math.copysign(math.inf, x) if x > -1 else math.nan,
    "lgamma": lambda x: math.inf,
    "fma": lambda x, y, z: x * y + z,
    "fsum": sum,
    "remainder": lambda x, y: math.nan,
}
MATH = {
    getattr(math, name): _or_else(getattr(math, name), fallback)
    for name, fallback in _FALLBACKS.items()
    if hasattr(math, name)
}

_COMPLEX_FALLBACKS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(np, name.replace("a", "arc", name[0] == "a"))
        for name in ("exp", "log10", "sin", "cos", "tan", "sinh", "cosh", "tanh", "atan", "atanh")
    },
    "log": lambda z, base=None: np.log(z) if base is None else np.log(z) / np.log(base),
    "rect": lambda r, phi: complex(math.nan, math.nan),
}
CMATH = {
    getattr(cmath, name): _or_else(getattr(cmath, name), _in_complex_numpy(fallback))
    for name, fallback in _COMPLEX_FALLBACKS.items()
}
