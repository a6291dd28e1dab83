"""NumPy's tapering windows."""

import math
import operator

from ..array import Array
from ..conversion import asarray
from ..elementwise import minimum, sin
from .ranges import arange


def _squared_sine(size: int) -> Array:
    """Half a period, measured from the nearer end: 1 - cos would cancel there."""
    size = max(operator.index(size), 0)
    if size == 1:
        return asarray([1.0])
    places = arange(size)
    return sin(minimum(places, size - 1 - places) * (math.pi / (size - 1))) ** 2


def bartlett(M: int) -> Array:
    """The triangular window of M points, whose ends are zero."""
    if (size := max(operator.index(M), 0)) == 1:
        return asarray([1.0])
    places = arange(size)
    return 2 * minimum(places, size - 1 - places) / (size - 1)


def hanning(M: int) -> Array:
    """The Hann window of M points."""
    return _squared_sine(M)


def hamming(M: int) -> Array:
    """The Hamming window of M points."""
    return 0.08 + 0.92 * _squared_sine(M)


def blackman(M: int) -> Array:
    """The Blackman window of M points."""
    hann = _squared_sine(M)
    return hann * (0.36 + 0.64 * hann)
