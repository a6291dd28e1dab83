"""The checks and conversions that linear algebra shares."""

import numpy as np
from numpy.linalg import LinAlgError

from ...dtypes import DType, canonical
from ...graph.node import Node
from ...schedule.recording import is_tracing
from ...schedule.transfers import read
from ..array import Array, ArrayLike
from ..conversion import asarray
from ..faults import refuse_where
from ..manipulation.shaping import matrix_transpose
from ..precision import inexact_dtype, working_dtype
from ..products.vectors import conjugated


def to_matrices(operation: str, value: ArrayLike) -> Array:
    x = asarray(value)
    if x.ndim < 2:
        raise LinAlgError(f"{operation} takes matrices, with two or more axes, not shape {x.shape}")
    return x


def to_square(operation: str, value: ArrayLike) -> Array:
    x = to_matrices(operation, value)
    if x.shape[-1] != x.shape[-2]:
        raise LinAlgError(f"{operation}: the last two axes must be square, not shape {x.shape}")
    return x


def result_dtype(*arrays: Array) -> DType:
    """As in NumPy's linalg, each array of integers counts as the default float."""
    return canonical(np.result_type(*(inexact_dtype(x.dtype) for x in arrays)))


def to_working(x: Array) -> tuple[Array, DType]:
    """`x` in the dtype that it is factorized in, and the dtype of the results."""
    dtype = inexact_dtype(x.dtype)
    return asarray(x, working_dtype(dtype)), dtype


def adjoint(x: Array) -> Array:
    return matrix_transpose(conjugated(x))


def unless_failed(result: Node, failed: Node, message: str) -> Array:
    """It reads back, so as to raise where NumPy does, except under pk.jit."""
    if is_tracing():
        return refuse_where(Array(failed), Array(result), LinAlgError, message)
    if len(places := np.argwhere(read(failed))):
        raise LinAlgError(message + (f", at index {places[0].tolist()}" if failed.shape else ""))
    return Array(result)
