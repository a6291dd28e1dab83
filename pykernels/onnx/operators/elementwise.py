"""Arithmetic, logic and casts."""

import functools
from typing import Any, Literal

import numpy as np

import pykernels as pk

from ...dtypes import DType
from ...ops.elementwise.unlisted import whole_power
from ..tensors import ELEMENT_TYPES, held_dtype
from .free_sizes import has_free_sizes
from .layout import pointwise
from .registry import Folding, Value, on_gpu, operator

_UNARY = {
    "Abs": "abs",
    "Acos": "acos",
    "Acosh": "acosh",
    "Asin": "asin",
    "Asinh": "asinh",
    "Atan": "atan",
    "Atanh": "atanh",
    "BitwiseNot": "invert",
    "Ceil": "ceil",
    "Cos": "cos",
    "Cosh": "cosh",
    "Exp": "exp",
    "Expm1": "expm1",
    "Floor": "floor",
    "IsNaN": "isnan",
    "Log": "log",
    "Log1p": "log1p",
    "Neg": "negative",
    "Not": "logical_not",
    "Reciprocal": "reciprocal",
    "Round": "rint",
    "Sign": "sign",
    "Sin": "sin",
    "Sinh": "sinh",
    "Sqrt": "sqrt",
    "Tan": "tan",
    "Tanh": "tanh",
}
_BINARY = {
    "Add": "add",
    "And": "logical_and",
    "BitwiseAnd": "bitwise_and",
    "BitwiseOr": "bitwise_or",
    "BitwiseXor": "bitwise_xor",
    "Equal": "equal",
    "Greater": "greater",
    "GreaterOrEqual": "greater_equal",
    "Less": "less",
    "LessOrEqual": "less_equal",
    "Mul": "multiply",
    "Or": "logical_or",
    "Sub": "subtract",
    "Xor": "logical_xor",
}
_VARIADIC = {"Max": "maximum", "Min": "minimum", "Sum": "add"}
_OF_SIZES = {
    *("Abs", "Neg", "Add", "Sub", "Mul", *_VARIADIC),
    *("Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"),
}


def _unary(function: str, x: Value, *, xp: Any) -> Value:
    return getattr(xp, function)(x)


def _binary(function: str, a: Value, b: Value, *, xp: Any) -> Value:
    return getattr(xp, function)(a, b)


def _variadic(function: str, first: Value, *others: Value, xp: Any) -> Value:
    return functools.reduce(getattr(xp, function), others, first)


for _form, _table in ((_unary, _UNARY), (_binary, _BINARY), (_variadic, _VARIADIC)):
    for _name, _function in _table.items():
        _register = operator(_name, folds=Folding.SMALL, keeps_sizes=_name in _OF_SIZES)
        _register(pointwise(functools.partial(_form, _function)))


@operator("Erf")
@pointwise
def erf(x: Value) -> Value:
    return pk.erf(x).astype(x.dtype, copy=False)


@operator("IsInf", folds=Folding.SMALL)
@pointwise
def is_infinite(x: Value, *, detect_negative: int = 1, detect_positive: int = 1) -> Value:
    return ((x == np.inf) & bool(detect_positive)) | ((x == -np.inf) & bool(detect_negative))


@operator("Div", folds=Folding.SMALL, keeps_sizes=True)
@pointwise
def divide(a: Value, b: Value, *, xp: Any) -> Value:
    """Integer quotients are rounded towards zero."""
    if has_free_sizes(a) or has_free_sizes(b):
        return np.frompyfunc(lambda p, q: p // q if (p < 0) == (q < 0) else -(-p // q), 2, 1)(a, b)
    if a.dtype.kind != "i":
        return a / b if a.dtype.kind == "f" else a // b
    below = a // b
    return xp.where((below < 0) & (a % b != 0), below + 1, below)


@operator("Mod", folds=Folding.SMALL)
@pointwise
def modulo(a: Value, b: Value, *, xp: Any, fmod: Literal[0, 1] = 0) -> Value:
    return xp.fmod(a, b) if fmod else a % b


@operator("Pow", folds=Folding.ANYWHERE)
@pointwise
def power(base: Value, exponent: Value) -> Value:
    """A known exponent is passed as a number, so that a square is a product."""
    if isinstance(exponent, np.ndarray) and exponent.size == 1 and exponent.ndim <= base.ndim:
        exponent = exponent.item()
    elif base.dtype.kind == "f":
        exponent = exponent.astype(base.dtype, copy=False)
    elif exponent.dtype == np.uint64:  # with a signed base, it would promote to a float
        exponent = exponent.astype(np.int64 if base.dtype.kind == "i" else np.uint64)
    if isinstance(base, np.ndarray) and isinstance(exponent, int | float):
        return np.asarray(base**exponent).astype(base.dtype)
    power = whole_power if isinstance(exponent, pk.Array) else pk.power
    return power(pk.asarray(base), exponent).astype(base.dtype, copy=False)


@operator("BitShift", folds=Folding.SMALL)
@pointwise
def shift(x: Value, count: Value, *, direction: Literal["LEFT", "RIGHT"]) -> Value:
    return x << count if direction == "LEFT" else x >> count


@operator("Mean", folds=Folding.SMALL)
@pointwise
def mean(first: Value, *others: Value, xp: Any) -> Value:
    count, total = 1 + len(others), sum(others, first)
    in_shares = sum((each / count for each in others), first / count)
    return xp.where(xp.isfinite(total), total / count, in_shares)


@operator("Where", folds=Folding.SMALL, keeps_sizes=True)
@pointwise
def where(condition: Value, x: Value, y: Value, *, xp: Any) -> Value:
    return xp.where(condition, x, y)


@operator("Clip", folds=Folding.SMALL)
@pointwise
def clip(x: Value, min: Value = None, max: Value = None, *, xp: Any) -> Value:
    return x if min is None and max is None else xp.clip(x, min, max)


@operator("Cast", folds=Folding.ALWAYS, keeps_sizes=True)
@pointwise
def cast(x: Value, *, to: int, saturate: int = 1, round_mode: str = "up") -> Value:
    """The last two attributes concern only 8-bit floats, which are refused at load."""
    return _converted(x, ELEMENT_TYPES[to])


@operator("CastLike", folds=Folding.ANYWHERE)
def cast_like(x: Value, like: Value, *, saturate: int = 1, round_mode: str = "up") -> Value:
    return pointwise(_converted)(x, dtype=like.dtype)


def _converted(x: Value, dtype: DType) -> Value:
    if has_free_sizes(x):
        return x if dtype == np.int64 else _converted(on_gpu(x), dtype)
    return x.astype(dtype, copy=False).astype(held_dtype(dtype), copy=False)
