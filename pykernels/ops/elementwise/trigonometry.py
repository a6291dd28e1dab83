"""The circular and hyperbolic functions. Angles are in radians."""

import math

import numpy as np

from ...dtypes import COMPUTED_AS
from ...graph.node import Node
from ...primitives import binary, comparison, unary
from ..array import Array, ArrayLike
from ..promotion import call_like
from ..ufuncs import ufunc
from .numbers import as_inexact


@ufunc
def sin(x: ArrayLike, /) -> Array:
    """The sine, accurate for any size of x."""
    return call_like(np.sin, unary.sin, x)


@ufunc
def cos(x: ArrayLike, /) -> Array:
    """The cosine, accurate for any size of x."""
    return call_like(np.cos, unary.cos, x)


@ufunc
def tan(x: ArrayLike, /) -> Array:
    """The tangent, accurate for any size of x."""
    return call_like(np.tan, unary.tan, x)


@ufunc
def arcsin(x: ArrayLike, /) -> Array:
    """The inverse sine, from -pi / 2 to pi / 2."""
    return call_like(np.arcsin, unary.asin, x)


@ufunc
def arccos(x: ArrayLike, /) -> Array:
    """The inverse cosine, from 0 to pi."""
    return call_like(np.arccos, unary.acos, x)


@ufunc
def arctan(x: ArrayLike, /) -> Array:
    """The inverse tangent, from -pi / 2 to pi / 2."""
    return call_like(np.arctan, unary.atan, x)


@ufunc
def arctan2(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The angle of the point with y = x1 and x = x2, from -pi to pi."""
    return call_like(np.arctan2, binary.atan2, x1, x2)


@ufunc
def sinh(x: ArrayLike, /) -> Array:
    """The hyperbolic sine."""
    return call_like(np.sinh, unary.sinh, x)


@ufunc
def cosh(x: ArrayLike, /) -> Array:
    """The hyperbolic cosine."""
    return call_like(np.cosh, unary.cosh, x)


@ufunc
def tanh(x: ArrayLike, /) -> Array:
    """The hyperbolic tangent."""
    return call_like(np.tanh, unary.tanh, x)


@ufunc
def arcsinh(x: ArrayLike, /) -> Array:
    """The inverse hyperbolic sine."""
    return call_like(np.arcsinh, unary.asinh, x)


@ufunc
def arccosh(x: ArrayLike, /) -> Array:
    """The inverse hyperbolic cosine."""
    return call_like(np.arccosh, unary.acosh, x)


@ufunc
def arctanh(x: ArrayLike, /) -> Array:
    """The inverse hyperbolic tangent."""
    return call_like(np.arctanh, unary.atanh, x)


def sinc(x: ArrayLike, /) -> Array:
    """sin(pi * x) / (pi * x), and 1 at 0."""
    node = as_inexact(x)
    if node.dtype.kind != "c":
        return Array(unary.sinc(node))
    is_zero = comparison.equal(node, 0)
    angle = binary.multiply(comparison.select(is_zero, 1, node), math.pi)
    return Array(comparison.select(is_zero, 1, binary.divide(unary.sin(angle), angle)))


@ufunc
def deg2rad(x: ArrayLike, /) -> Array:
    """Degrees as radians."""
    return call_like(np.deg2rad, lambda node: _times(node, math.pi / 180), x)


@ufunc
def rad2deg(x: ArrayLike, /) -> Array:
    """Radians as degrees."""
    return call_like(np.rad2deg, lambda node: _times(node, 180 / math.pi), x)


def _times(x: Node, factor: float) -> Node:
    """The factor is not rounded to float16."""
    product = binary.multiply(unary.cast(x, COMPUTED_AS.get(x.dtype, x.dtype)), factor)
    return unary.cast(product, x.dtype)
