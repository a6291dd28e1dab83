"""The Array API standard's forms of functions whose NumPy forms take other axes or shapes."""

import numpy.typing as npt

from ..array import Array, ArrayLike
from ..conversion import as_arrays
from ..manipulation import diagonals
from ..products import tensors, vectors


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """A read-only view of a diagonal of each matrix in the last two axes."""
    return diagonals.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: npt.DTypeLike | None = None) -> Array:
    """The sum along a diagonal of each matrix in the last two axes."""
    return tensors.trace(x, offset, -2, -1, dtype)


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The cross product of vectors of three elements."""
    return vectors.cross(x1, x2, axis=axis)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The matrix of every element of one vector times every element of another."""
    x1, x2 = as_arrays(x1, x2)
    if x1.ndim != 1 or x2.ndim != 1:
        raise ValueError(f"linalg.outer takes two vectors, not shapes {x1.shape} and {x2.shape}")
    return tensors.outer(x1, x2)
