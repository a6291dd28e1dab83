"""Roots, exponentials and logarithms. Integers are converted to floats."""

import numpy as np

from ...primitives import binary, unary
from ..array import Array, ArrayLike
from ..promotion import call_like
from ..ufuncs import ufunc
from .numbers import as_inexact


@ufunc
def sqrt(x: ArrayLike, /) -> Array:
    """The square root; NaN for a real number below 0."""
    return call_like(np.sqrt, unary.sqrt, x)


@ufunc
def cbrt(x: ArrayLike, /) -> Array:
    """The real cube root."""
    return call_like(np.cbrt, unary.cbrt, x)


@ufunc
def hypot(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """sqrt(x1 ** 2 + x2 ** 2), without overflow in the squares."""
    return call_like(np.hypot, binary.hypot, x1, x2)


@ufunc
def exp(x: ArrayLike, /) -> Array:
    """e ** x."""
    return call_like(np.exp, unary.exp, x)


@ufunc
def exp2(x: ArrayLike, /) -> Array:
    """2 ** x."""
    return call_like(np.exp2, unary.exp2, x)


@ufunc
def expm1(x: ArrayLike, /) -> Array:
    """exp(x) - 1, accurate near 0."""
    return call_like(np.expm1, unary.expm1, x)


@ufunc
def log(x: ArrayLike, /) -> Array:
    """The natural logarithm; -inf at 0, and NaN for a real number below it."""
    return call_like(np.log, unary.log, x)


@ufunc
def log2(x: ArrayLike, /) -> Array:
    """The base-2 logarithm, exact at powers of two."""
    return call_like(np.log2, unary.log2, x)


@ufunc
def log10(x: ArrayLike, /) -> Array:
    """The base-10 logarithm, exact at powers of ten."""
    return call_like(np.log10, unary.log10, x)


@ufunc
def log1p(x: ArrayLike, /) -> Array:
    """log(1 + x), accurate near 0."""
    return call_like(np.log1p, unary.log1p, x)


@ufunc
def logaddexp(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """log(exp(x1) + exp(x2)), without overflow."""
    return call_like(np.logaddexp, binary.logaddexp, x1, x2)


@ufunc
def logaddexp2(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """log2(2 ** x1 + 2 ** x2), without overflow."""
    return call_like(np.logaddexp2, binary.logaddexp2, x1, x2)


def erf(x: ArrayLike, /) -> Array:
    """The error function."""
    return Array(unary.erf(as_inexact(x)))
