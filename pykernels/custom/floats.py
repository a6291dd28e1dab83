"""Floats as a GPU has them: where Python would raise, the result is NaN or an infinity."""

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
                return float(fallback(*arguments))

    return lenient


def _in_numpy(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: function(*map(float, arguments))


divide = _or_else(operator.truediv, _in_numpy(np.divide))
floor_divide = _or_else(operator.floordiv, _in_numpy(np.floor_divide))
modulo = _or_else(operator.mod, _in_numpy(np.remainder))
power = _or_else(math.pow, _in_numpy(np.power))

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
