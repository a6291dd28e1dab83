"""Discrete Fourier transforms along one axis, in n log n at any length."""

from . import transform  # noqa: F401 (it lowers the primitives)
