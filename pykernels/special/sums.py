"""Sums of exponentials, which never overflow."""

import math
from typing import Any

from ..ops.array import Array, ArrayLike
from ..ops.checks import AxisLike
from ..ops.elementwise import exp, isfinite, log, sign, where
from ..ops.manipulation import broadcast_arrays
from ..ops.nn import probabilities
from ..ops.precision import rounded, to_floats
from ..transforms.grad import stop_gradient


def softmax(x: ArrayLike, axis: AxisLike = None) -> Array:
    """exp(x) / sum(exp(x)) along `axis`, or over all elements."""
    return probabilities.softmax(x, axis)


def log_softmax(x: ArrayLike, axis: AxisLike = None) -> Array:
    """log(softmax(x)), which stays accurate where softmax would round to 0."""
    return probabilities.log_softmax(x, axis)


def logsumexp(
    a: ArrayLike,
    axis: AxisLike = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
) -> Any:
    """log(sum(b * exp(a))) along `axis`, or of all elements.

    A negative sum gives NaN. With `return_sign`, the result is its size's logarithm and its sign.
    """
    if b is None and not return_sign:
        return probabilities.logsumexp(a, axis, keepdims=keepdims)
    nodes, dtype = to_floats("logsumexp", a, 1.0 if b is None else b)
    exponents, weights = broadcast_arrays(*map(Array, nodes))
    counted = where(weights == 0, -math.inf, exponents)
    largest = stop_gradient(counted.max(axis, keepdims=True, initial=-math.inf))
    largest = where(isfinite(largest), largest, 0)
    # A term of no weight may be anything, but where it is finite its weight has a gradient.
    is_lost = (weights == 0) & ~isfinite(exp(exponents - largest))
    terms = weights * exp(where(is_lost, -math.inf, exponents - largest))
    total = terms.sum(axis, keepdims=keepdims)
    size = abs(total) if return_sign else total
    result = rounded(log(size) + largest.reshape(total.shape), dtype)
    return (result, rounded(sign(total), dtype)) if return_sign else result
