"""The special functions that NumPy has too."""

import operator

from ..ops.array import Array, ArrayLike
from ..ops.creation import arange, ones
from ..ops.elementwise import exp, sqrt
from . import functions


def i0(x: ArrayLike) -> Array:
    """The modified Bessel function of the first kind, of order 0."""
    return functions.i0(x)


def kaiser(M: int, beta: float) -> Array:
    """The Kaiser window of M points. A larger `beta` makes it narrower."""
    if (size := operator.index(M)) < 2:
        return ones(max(size, 0))
    places, beta = arange(size), abs(beta)
    distances = (2 * places - (size - 1)) / (size - 1)
    heights = 2 * sqrt((places / (size - 1)) * (places[::-1] / (size - 1)))
    fall = exp(-beta * distances**2 / (1 + heights))  # of beta * (heights - 1), which would cancel
    return functions.i0e(beta * heights) / functions.i0e(beta * ones(1)) * fall
