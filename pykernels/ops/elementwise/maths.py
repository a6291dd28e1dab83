"""Element-wise maths functions. Integers are converted to float32."""

import numpy as np

from ...kernels import unary
from ..array import Array, ArrayLike
from ..promotion import call_like


def sqrt(x: ArrayLike, /) -> Array:
    """The square root; NaN below 0."""
    return call_like(np.sqrt, unary.sqrt, x)


def exp(x: ArrayLike, /) -> Array:
    """e ** x."""
    return call_like(np.exp, unary.exp, x)


def log(x: ArrayLike, /) -> Array:
    """The natural logarithm; -inf at 0 and NaN below it."""
    return call_like(np.log, unary.log, x)


def tanh(x: ArrayLike, /) -> Array:
    """The hyperbolic tangent."""
    return call_like(np.tanh, unary.tanh, x)
