"""The circular and hyperbolic functions. Angles are in radians."""

import math

import numpy as np

from ...dtypes import COMPUTED_AS
from ...graph.node import Node
from ...primitives import binary, comparison, unary
from ..array import Array, ArrayLike
from ..promotion import Out, call_like
from .numbers import as_inexact


def sin(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The sine, accurate for any size of x."""
    return call_like(np.sin, unary.sin, x, out=out)


def cos(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The cosine, accurate for any size of x."""
    return call_like(np.cos, unary.cos, x, out=out)


def tan(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The tangent, accurate for any size of x."""
    return call_like(np.tan, unary.tan, x, out=out)


def arcsin(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The inverse sine, from -pi / 2 to pi / 2."""
    return call_like(np.arcsin, unary.asin, x, out=out)


def arccos(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The inverse cosine, from 0 to pi."""
    return call_like(np.arccos, unary.acos, x, out=out)


def arctan(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The inverse tangent, from -pi / 2 to pi / 2."""
    return call_like(np.arctan, unary.atan, x, out=out)


def arctan2(x1: ArrayLike, x2: ArrayLike, /, *, out: Out = None) -> Array:
    """The angle of the point with y = x1 and x = x2, from -pi to pi."""
    return call_like(np.arctan2, binary.atan2, x1, x2, out=out)


def sinh(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The hyperbolic sine."""
    return call_like(np.sinh, unary.sinh, x, out=out)


def cosh(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The hyperbolic cosine."""
    return call_like(np.cosh, unary.cosh, x, out=out)


def tanh(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The hyperbolic tangent."""
    return call_like(np.tanh, unary.tanh, x, out=out)


def arcsinh(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The inverse hyperbolic sine."""
    return call_like(np.arcsinh, unary.asinh, x, out=out)


def arccosh(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The inverse hyperbolic cosine."""
    return call_like(np.arccosh, unary.acosh, x, out=out)


def arctanh(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The inverse hyperbolic tangent."""
    return call_like(np.arctanh, unary.atanh, x, out=out)


def sinc(x: ArrayLike, /) -> Array:
    """sin(pi * x) / (pi * x), and 1 at 0."""
    node = as_inexact(x)
    if node.dtype.kind != "c":
        return Array(unary.sinc(node))
    is_zero = comparison.equal(node, 0)
    angle = binary.multiply(comparison.select(is_zero, 1, node), math.pi)
    return Array(comparison.select(is_zero, 1, binary.divide(unary.sin(angle), angle)))


def deg2rad(x: ArrayLike, /, *, out: Out = None) -> Array:
    """Degrees as radians."""
    return call_like(np.deg2rad, lambda node: _times(node, math.pi / 180), x, out=out)


def rad2deg(x: ArrayLike, /, *, out: Out = None) -> Array:
    """Radians as degrees."""
    return call_like(np.rad2deg, lambda node: _times(node, 180 / math.pi), x, out=out)


def _times(x: Node, factor: float) -> Node:
    """The factor is not rounded to float16."""
    product = binary.multiply(unary.cast(x, COMPUTED_AS.get(x.dtype, x.dtype)), factor)
    return unary.cast(product, x.dtype)
