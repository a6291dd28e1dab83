"""Factorizations of stacks of matrices. Large ones go a block of columns at a time."""

# ruff: noqa: F401 (they lower the primitives)

from . import cholesky, determinant, elimination, householder, triangular
