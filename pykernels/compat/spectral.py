"""Fourier transforms along the last axis."""

from ..ops import fft
from ..ops.array import Array
from .registry import builtin


@builtin("FFT")
def forward_transform(input: Array) -> Array:
    return fft.fft(input) if input.size else input.astype(complex)


@builtin("IFFT")
def inverse_transform(input: Array) -> Array:
    return fft.ifft(input) if input.size else input.astype(complex)
