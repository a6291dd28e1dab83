"""Discrete Fourier transforms along one axis, in n log n at any length."""

from .transform import fourier, hermitian_fourier

__all__ = ["fourier", "hermitian_fourier"]
