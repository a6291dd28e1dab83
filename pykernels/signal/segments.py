"""The spectra of a signal's overlapping segments, of which every spectral estimate is made."""

import operator
import warnings
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..dtypes import real_part
from ..ops import fft
from ..ops.array import Array, ArrayLike
from ..ops.checks import check_choice
from ..ops.conversion import asarray
from ..ops.creation import arange
from ..primitives.strides import contiguous_strides
from ..primitives.views import strided_read
from .trends import detrend as without_trend
from .windows import Window, window_on_host

Detrend: TypeAlias = str | Callable[[Array], Array] | Literal[False] | None


class Segments(NamedTuple):
    window: Array
    step: int
    nfft: int
    is_onesided: bool

    @property
    def size(self) -> int:
        return self.window.size

    def spectra(self, x: Array, detrend: Detrend) -> Array:
        """(..., samples) gives (..., segments, frequencies)."""
        shape = (*x.shape[:-1], (x.shape[-1] - self.size) // self.step + 1, self.size)
        strides = (*contiguous_strides(x.shape)[:-1], self.step, 1)
        pieces = Array(strided_read(x._node, shape=shape, strides=strides, offset=0))
        if detrend:
            pieces = detrend(pieces) if callable(detrend) else without_trend(pieces, type=detrend)
        return (fft.rfft if self.is_onesided else fft.fft)(pieces * self.window, self.nfft)

    def frequencies(self, fs: float) -> Array:
        count = self.nfft // 2 + 1 if self.is_onesided else self.nfft
        bins = arange(count)
        if not self.is_onesided:
            bins = (bins + count // 2) % count - count // 2
        return asarray(bins, self.window.dtype) * (fs / self.nfft)

    def times(self, count: int, first: float, fs: float) -> Array:
        return (asarray(arange(count) * self.step, self.window.dtype) + first) / fs

    def power_scale(self, operation: str, scaling: str, fs: float) -> Array:
        if not isinstance(fs, Array) and not fs > 0:
            raise ValueError(f"{operation}: the sampling frequency fs must be positive, not {fs}")
        check_choice(operation, "scaling", scaling, ("density", "spectrum"))
        return 1 / (fs * (self.window**2).sum() if scaling == "density" else self.window.sum() ** 2)

    def with_negative_frequencies(self, power: Array) -> Array:
        return with_twins(power, self.nfft) if self.is_onesided else power


def with_twins(half: Array, length: int) -> Array:
    """Half a spectrum, doubled at each frequency that has a negative twin."""
    has_twin = 2 * np.arange(half.shape[-1]) % length != 0
    return half * asarray(1 + has_twin, real_part(half.dtype))


def to_segments(
    operation: str,
    x: Array,
    window: Window | ArrayLike,
    nperseg: int | None,
    noverlap: int | None,
    nfft: int | None,
    return_onesided: bool,
    overlap_share: int = 2,
) -> Segments:
    """For the last axis of `x`. The overlap is by default a segment over `overlap_share`."""
    length, dtype = x.shape[-1], real_part(x.dtype)
    if not x.size:
        raise ValueError(f"{operation}: the signal is empty")
    if isinstance(window, str | tuple):
        size = 256 if nperseg is None else int(nperseg)
        if size > length:
            message = f"{operation}: nperseg is {size}, so it is cut to the signal's {length}"
            warnings.warn(message, stacklevel=3)
        weights = asarray(window_on_host(window, min(size, length)), dtype)
    else:
        if np.iscomplexobj(window):
            raise TypeError(f"{operation}: the window must be real")
        weights = asarray(window, dtype)
        if (
            weights.ndim != 1
            or not 0 < weights.size <= length
            or nperseg not in (None, weights.size)
        ):
            raise ValueError(
                f"{operation}: the window is a vector of nperseg ({nperseg}) weights, no longer "
                f"than the signal ({length}), but its shape is {weights.shape}"
            )
    size = weights.size
    overlap = size // overlap_share if noverlap is None else int(noverlap)
    points = size if nfft is None else operator.index(nfft)
    if not overlap < size <= points:
        raise ValueError(
            f"{operation} needs noverlap < nperseg <= nfft, but they are {overlap}, {size} and "
            f"{points}"
        )
    return Segments(weights, size - overlap, points, return_onesided and x.dtype.kind != "c")
