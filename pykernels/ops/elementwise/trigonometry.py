"""The circular and hyperbolic functions. Angles are in radians."""

import math

import numpy as np

from ...kernels import binary, unary
from ..array import Array, ArrayLike
from ..promotion import call_like


def sin(x: ArrayLike, /) -> Array:
    """The sine, accurate for any size of x."""
    return call_like(np.sin, unary.sin, x)


def cos(x: ArrayLike, /) -> Array:
    """The cosine, accurate for any size of x."""
    return call_like(np.cos, unary.cos, x)


def tan(x: ArrayLike, /) -> Array:
    """The tangent, accurate for any size of x."""
    return call_like(np.tan, unary.tan, x)


def arcsin(x: ArrayLike, /) -> Array:
    """The inverse sine, from -pi / 2 to pi / 2."""
    return call_like(np.arcsin, unary.asin, x)


def arccos(x: ArrayLike, /) -> Array:
    """The inverse cosine, from 0 to pi."""
    return call_like(np.arccos, unary.acos, x)


def arctan(x: ArrayLike, /) -> Array:
    """The inverse tangent, from -pi / 2 to pi / 2."""
    return call_like(np.arctan, unary.atan, x)


def arctan2(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The angle of the point with y = x1 and x = x2, from -pi to pi."""
    return call_like(np.arctan2, binary.atan2, x1, x2)


def sinh(x: ArrayLike, /) -> Array:
    """The hyperbolic sine."""
    return call_like(np.sinh, unary.sinh, x)


def cosh(x: ArrayLike, /) -> Array:
    """The hyperbolic cosine."""
    return call_like(np.cosh, unary.cosh, x)


def tanh(x: ArrayLike, /) -> Array:
    """The hyperbolic tangent."""
    return call_like(np.tanh, unary.tanh, x)


def arcsinh(x: ArrayLike, /) -> Array:
    """The inverse hyperbolic sine."""
    return call_like(np.arcsinh, unary.asinh, x)


def arccosh(x: ArrayLike, /) -> Array:
    """The inverse hyperbolic cosine."""
    return call_like(np.arccosh, unary.acosh, x)


def arctanh(x: ArrayLike, /) -> Array:
    """The inverse hyperbolic tangent."""
    return call_like(np.arctanh, unary.atanh, x)


def sinc(x: ArrayLike, /) -> Array:
    """sin(pi * x) / (pi * x), and 1 at 0, for real x."""
    return call_like(np.sin, unary.sinc, x)


def deg2rad(x: ArrayLike, /) -> Array:
    """Degrees as radians."""
    return call_like(np.deg2rad, lambda node: binary.multiply(node, math.pi / 180), x)


def rad2deg(x: ArrayLike, /) -> Array:
    """Radians as degrees."""
    return call_like(np.rad2deg, lambda node: binary.multiply(node, 180 / math.pi), x)
