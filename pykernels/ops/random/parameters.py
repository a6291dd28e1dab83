"""Checks on a distribution's parameters."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from ...defaults import requested
from ...dtypes import FLOAT32, FLOAT64, DType, Shape
from ...primitives.strides import broadcast_shapes
from ..array import Array, ArrayLike
from ..checks import ShapeLike, to_shape
from ..conversion import asarray
from ..faults import refuse_where

Size: TypeAlias = ShapeLike | None

_RULES: dict[str, Callable[[Any], Any]] = {
    "positive": lambda x: x > 0,
    "at least 0": lambda x: x >= 0,
    "above 1": lambda x: x > 1,
    "at least 0 and below 1": lambda x: (x >= 0) & (x < 1),
    "from 0 to 1": lambda x: (x >= 0) & (x <= 1),
    "above 0 and at most 1": lambda x: (x > 0) & (x <= 1),
    "from 0 to 2e9": lambda x: (x >= 0) & (x <= 2e9),
    "a whole number from 0 to 2 ** 24": lambda x: (x >= 0) & (x <= 2**24) & (x % 1 == 0),
}


def parameter(
    operation: str, name: str, value: ArrayLike, rule: str, dtype: DType = FLOAT32
) -> Array:
    """The value as floats, if it obeys one of the rules."""
    array = asarray(value, dtype)
    if isinstance(value, int | float) and _RULES[rule](value):
        return array
    given = array if isinstance(value, Array) else np.asarray(value)
    message = f"{operation}: {name} must be {rule}, not {{}}"
    given = refuse_where(~_RULES[rule](given), given, ValueError, message)
    return given if isinstance(given, Array) else array


def sample_shape(operation: str, size: ShapeLike | None, *parameters: Array) -> Shape:
    """`size`, to which the parameters must broadcast, or without one their own shape."""
    common = broadcast_shapes(operation, *(value.shape for value in parameters))
    if size is None:
        return common
    shape = to_shape(operation, size)
    if broadcast_shapes(operation, common, shape) != shape:
        raise ValueError(f"{operation}: parameters of shape {common} do not fit the size {shape}")
    return shape


def jointly(message: str, test: Callable[..., Any], result: Array, *given: ArrayLike) -> Array:
    """`result`, if the parameters pass a test together."""
    if any(isinstance(each, Array) for each in given):
        return refuse_where(~test(*map(asarray, given)), result, ValueError, message)
    if not np.all(test(*map(np.asarray, given))):
        raise ValueError(f"{message}, but was given {', '.join(map(str, given))}")
    return result


def standard_form(
    operation: str, size: Size, dtype: npt.DTypeLike | None, out: Array | None
) -> tuple[Shape, DType]:
    """The shape and dtype of a sample, which by default are those of `out`."""
    if isinstance(out, Array):
        size, dtype = out.shape if size is None else size, out.dtype if dtype is None else dtype
    if (wanted := requested(dtype)) not in (FLOAT32, FLOAT64):
        raise TypeError(f"{operation} gives float32 or float64, not {wanted}")
    return sample_shape(operation, size), wanted


def probabilities(operation: str, p: ArrayLike, count: int) -> Array:
    weights = parameter(operation, "p", p, "at least 0")
    if weights.shape != (count,):
        raise ValueError(f"{operation}: p must have shape {(count,)}, not {weights.shape}")
    total: Any = weights.sum() if isinstance(p, Array) else np.asarray(p, np.float64).sum()
    is_off = ~(abs(total - 1) <= math.sqrt(np.finfo(FLOAT32).eps))
    total = refuse_where(is_off, total, ValueError, f"{operation}: p must sum to 1, not {{}}")
    return weights / total if isinstance(total, Array) else weights
