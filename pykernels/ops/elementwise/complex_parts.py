"""The parts of complex numbers."""

import math

import numpy as np

from ...dtypes import COMPLEX64
from ...primitives import binary, unary
from ...primitives.core import constant
from ..array import Array, ArrayLike
from ..conversion import to_node
from ..promotion import Out, call_like


def real(x: ArrayLike, /) -> Array:
    """The real part, as a copy."""
    node = to_node(x)
    return Array(unary.real(node) if node.dtype.kind == "c" else node)


def imag(x: ArrayLike, /) -> Array:
    """The imaginary part, as a copy."""
    node = to_node(x)
    is_complex = node.dtype.kind == "c"
    return Array(unary.imag(node) if is_complex else constant(0, node.shape, node.dtype))


def conjugate(x: ArrayLike, /, *, out: Out = None) -> Array:
    """The complex conjugate."""
    return call_like(np.conjugate, unary.conjugate, x, out=out)


def angle(z: ArrayLike, deg: bool = False) -> Array:
    """The angle from the positive real axis, in radians unless `deg` is true."""
    node = to_node(z, COMPLEX64)
    radians = binary.atan2(unary.imag(node), unary.real(node))
    return Array(binary.multiply(radians, 180 / math.pi) if deg else radians)


def isreal(x: ArrayLike, /) -> Array:
    """Whether each element's imaginary part is 0."""
    return imag(x) == 0


def iscomplex(x: ArrayLike, /) -> Array:
    """Whether each element's imaginary part is not 0."""
    return imag(x) != 0
