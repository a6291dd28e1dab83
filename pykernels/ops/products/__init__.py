"""Matrix and tensor products."""

from .einstein import einsum
from .matrices import matmul
from .tensors import dot, inner, kron, outer, tensordot, trace
from .vectors import cross, matvec, vdot, vecdot, vecmat

__all__ = [
    "cross",
    "dot",
    "einsum",
    "inner",
    "kron",
    "matmul",
    "matvec",
    "outer",
    "tensordot",
    "trace",
    "vdot",
    "vecdot",
    "vecmat",
]
