"""Jacobi's method, for eigenvalues and singular values."""

from . import sweeps  # noqa: F401 (it lowers the primitives)
