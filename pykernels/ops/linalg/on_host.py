"""What NumPy computes on the host. Each reads back, so it has no gradient and no `pk.jit`."""

from typing import NamedTuple

import numpy as np

from ...dtypes import HostArray, complex_for, double_for
from ..array import Array, ArrayLike
from ..conversion import asarray
from .arguments import result_dtype, to_square


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


def eig(a: ArrayLike, /) -> EigResult:
    """The eigenvalues, and the eigenvectors as columns. It reads back, and runs in NumPy."""
    a = to_square("eig", a)
    return EigResult(*(_like(each, a) for each in np.linalg.eig(_on_host(a))))


def eigvals(a: ArrayLike, /) -> Array:
    """The eigenvalues of square matrices. It reads back, and runs in NumPy."""
    a = to_square("eigvals", a)
    return _like(np.linalg.eigvals(_on_host(a)), a)


def _on_host(x: Array) -> HostArray:
    return x.numpy().astype(double_for(x.dtype))


def _like(result: HostArray, given: Array) -> Array:
    """In the precision of the array that it came from."""
    dtype = result_dtype(given)
    return asarray(result, complex_for(dtype) if result.dtype.kind == "c" else dtype)
