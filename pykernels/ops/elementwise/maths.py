"""Element-wise maths functions. Integers are converted to float32."""

import numpy as np

from ...dtypes import BOOL, COMPLEX64
from ...graph.build import constant
from ...kernels import unary
from ..array import Array, ArrayLike
from ..conversion import to_node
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


def sin(x: ArrayLike, /) -> Array:
    """The sine."""
    return call_like(np.sin, unary.sin, x)


def cos(x: ArrayLike, /) -> Array:
    """The cosine."""
    return call_like(np.cos, unary.cos, x)


def log10(x: ArrayLike, /) -> Array:
    """The base-10 logarithm."""
    return call_like(np.log10, unary.log10, x)


def floor(x: ArrayLike, /) -> Array:
    """Round down."""
    return call_like(np.floor, unary.floor, x)


def ceil(x: ArrayLike, /) -> Array:
    """Round up."""
    return call_like(np.ceil, unary.ceil, x)


def isnan(x: ArrayLike, /) -> Array:
    """Whether each element is NaN."""
    node = to_node(x)
    return Array(
        unary.isnan(node) if node.dtype.kind in "fc" else constant(False, node.shape, BOOL)
    )


def real(x: ArrayLike, /) -> Array:
    """The real part."""
    node = to_node(x)
    return Array(unary.real(node) if node.dtype == COMPLEX64 else node)


def imag(x: ArrayLike, /) -> Array:
    """The imaginary part."""
    node = to_node(x)
    return Array(
        unary.imag(node) if node.dtype == COMPLEX64 else constant(0, node.shape, node.dtype)
    )
