"""Matrix factorizations: one draw for each column, for a whole stack of matrices."""

# ruff: noqa: F401 (they lower the primitives)

from . import cholesky, determinant, elimination, householder, triangular
