"""Checks on a distribution's parameters. Values on the GPU cannot be checked without a read."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from ... import dtypes
from ...dtypes import FLOAT32, Shape
from ...primitives.strides import broadcast_shapes
from ..array import Array, ArrayLike
from ..checks import ShapeLike, to_shape
from ..conversion import asarray

_RULES: dict[str, Callable[[Any], Any]] = {
    "positive": lambda x: x > 0,
    "at least 0": lambda x: x >= 0,
    "from 0 to 1": lambda x: (x >= 0) & (x <= 1),
    "above 0 and at most 1": lambda x: (x > 0) & (x <= 1),
    "from 0 to 2e9": lambda x: (x >= 0) & (x <= 2e9),
    "a whole number from 0 to 2 ** 24": lambda x: (x >= 0) & (x <= 2**24) & (x == np.floor(x)),
}


def parameter(operation: str, name: str, value: ArrayLike, rule: str) -> Array:
    """The value as float32, if it obeys one of the rules."""
    array = asarray(value, FLOAT32)
    is_fine = isinstance(value, int | float) and _RULES[rule](value)
    if not (is_fine or isinstance(value, Array)):
        values = np.asarray(value)
        if (wrong := values[~_RULES[rule](values)]).size:
            raise ValueError(f"{operation}: {name} must be {rule}, not {wrong[0]}")
    return array


def sample_shape(operation: str, size: ShapeLike | None, *parameters: Array) -> Shape:
    """`size`, to which the parameters must broadcast, or without one their own shape."""
    common = broadcast_shapes(operation, *(value.shape for value in parameters))
    if size is None:
        return common
    shape = to_shape(operation, size)
    if broadcast_shapes(operation, common, shape) != shape:
        raise ValueError(f"{operation}: parameters of shape {common} do not fit the size {shape}")
    return shape


def check_float(operation: str, dtype: npt.DTypeLike) -> None:
    if dtypes.requested(dtype) != FLOAT32:
        raise TypeError(f"{operation} gives float32, not {np.dtype(dtype)}")


def probabilities(operation: str, p: ArrayLike, count: int) -> Array:
    weights = parameter(operation, "p", p, "at least 0")
    if weights.shape != (count,):
        raise ValueError(f"{operation}: p must have shape {(count,)}, not {weights.shape}")
    if not isinstance(p, Array):
        total = np.sum(np.asarray(p), dtype=np.float64)
        if not math.isclose(total, 1, abs_tol=math.sqrt(np.finfo(FLOAT32).eps)):
            raise ValueError(f"{operation}: p must sum to 1, not {total}")
    return weights
