"""Sparse matrices in compressed rows, with the names of `scipy.sparse`."""

from . import linalg
from .building import diags, diags_array, eye, eye_array, kron
from .csr import csr_array, csr_matrix, issparse

__all__ = [
    "csr_array",
    "csr_matrix",
    "diags",
    "diags_array",
    "eye",
    "eye_array",
    "issparse",
    "kron",
    "linalg",
]
