"""The parts of complex numbers."""

import numpy as np

from ...primitives import unary
from ...primitives.core import constant
from ..array import Array, ArrayLike
from ..promotion import call_like
from ..ufuncs import ufunc
from .numbers import with_all_digits
from .trigonometry import arctan2, rad2deg


def real(x: ArrayLike, /) -> Array:
    """The real part, as a copy."""
    node = with_all_digits(x)
    return Array(unary.real(node) if node.dtype.kind == "c" else node)


def imag(x: ArrayLike, /) -> Array:
    """The imaginary part, as a copy."""
    node = with_all_digits(x)
    is_complex = node.dtype.kind == "c"
    return Array(unary.imag(node) if is_complex else constant(0, node.shape, node.dtype))


@ufunc
def conjugate(x: ArrayLike, /) -> Array:
    """The complex conjugate."""
    return call_like(np.conjugate, unary.conjugate, x)


def angle(z: ArrayLike, deg: bool = False) -> Array:
    """The angle from the positive real axis, in radians unless `deg` is true."""
    z = Array(with_all_digits(z))
    radians = arctan2(imag(z), real(z)) if z.dtype.kind == "c" else arctan2(0, z)
    return rad2deg(radians) if deg else radians


def isreal(x: ArrayLike, /) -> Array:
    """Whether each element's imaginary part is 0."""
    return imag(x) == 0


def iscomplex(x: ArrayLike, /) -> Array:
    """Whether each element's imaginary part is not 0."""
    return imag(x) != 0
