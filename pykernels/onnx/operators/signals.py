"""Fourier transforms, and the windows and filter banks around them.

A signal's last axis holds its real part, and any imaginary part. Windows and filter banks depend
only on their settings, so they are tables that fold at load.
"""

import functools
from collections.abc import Callable
from typing import Literal

import numpy as np

import pykernels as pk

from ...dtypes import HostArray
from ...ops.checks import to_axis
from ...ops.facts import check_size
from ..tensors import ELEMENT_TYPES, held_dtype
from .registry import Host, Value, one, operator


@operator("DFT")
def fourier(
    x: Value,
    length: Host = None,
    axis: Host = None,
    *,
    opset: int,
    inverse: Literal[0, 1] = 0,
    onesided: Literal[0, 1] = 0,
) -> Value:
    along = to_axis("DFT", (1 if opset < 20 else -2) if axis is None else one(axis), x.ndim)
    if along == x.ndim - 1:
        raise ValueError(f"DFT: the last axis of {x.shape} holds the parts of each number")
    if inverse and onesided and x.shape[-1] != 2:
        raise ValueError(f"DFT: a one-sided inverse takes complex numbers, not the shape {x.shape}")
    forwards, backwards = (pk.fft.rfft, pk.fft.irfft) if onesided else (pk.fft.fft, pk.fft.ifft)
    size = None if length is None else one(length)
    return _in_parts((backwards if inverse else forwards)(_joined(x), size, along))


@operator("STFT")
def short_time_fourier(
    x: Value,
    step: Host,
    window: Value = None,
    length: Host = None,
    *,
    onesided: Literal[0, 1] = 1,
) -> Value:
    signal = x if x.ndim == 2 else _joined(x)  # PyTorch exports a real signal without its last axis
    size = one(length) if length is not None else (signal if window is None else window).shape[-1]
    if signal.ndim != 2 or not 0 < size <= signal.shape[1] or one(step) < 1:
        raise ValueError(f"STFT: {x.shape} has no frames of {size} samples, {one(step)} apart")
    if window is not None and window.shape != (size,):
        raise ValueError(f"STFT: a frame has {size} samples, but the window is {window.shape}")
    frames = pk.sliding_window_view(signal, size, 1)[:, :: one(step)]
    transform = pk.fft.rfft if onesided else pk.fft.fft
    return _in_parts(transform(frames if window is None else frames * window))


def _joined(x: Value) -> Value:
    if x.shape[-1:] not in ((1,), (2,)):
        raise ValueError(f"a signal's last axis has 1 or 2 parts, but its shape is {x.shape}")
    return x[..., 0] if x.shape[-1] == 1 else x[..., 0] + x[..., 1] * 1j


def _in_parts(x: Value) -> Value:
    return pk.stack([x.real, x.imag], axis=-1) if x.dtype.kind == "c" else x[..., None]


def _window(
    symmetric: Callable[[int], HostArray],
    size: Host,
    *,
    output_datatype: int = 1,
    periodic: Literal[0, 1] = 1,
) -> Value:
    if (count := one(size)) < 0:
        raise ValueError(f"a window cannot have {count} points")
    check_size((count,))
    return _table(symmetric(count + periodic)[:count], output_datatype)


operator("HannWindow")(functools.partial(_window, np.hanning))
operator("BlackmanWindow")(functools.partial(_window, np.blackman))


@operator("HammingWindow")
def hamming_window(
    size: Host,
    *,
    opset: int,
    alpha: float = 0.54,
    beta: float = 0.46,
    output_datatype: int = 1,
    periodic: Literal[0, 1] = 1,
) -> Value:
    if opset < 29:
        alpha, beta = 25 / 46, 21 / 46

    def symmetric(count: int) -> HostArray:
        return alpha - beta + 2 * beta * np.hanning(count)

    return _window(symmetric, size, output_datatype=output_datatype, periodic=periodic)


@operator("MelWeightMatrix")
def mel_filters(
    bands: Host, length: Host, rate: Host, lowest: Host, highest: Host, *, output_datatype: int = 1
) -> Value:
    """Triangles whose corners lie on whole bins, and so stop short of the highest frequency."""
    bands, length, rate, lowest, highest = map(one, (bands, length, rate, lowest, highest))
    if min(bands, length, rate) < 1 or not 0 <= lowest <= highest <= rate / 2:
        raise ValueError(
            f"MelWeightMatrix: {length} samples at {rate} Hz have no {bands} bands from {lowest} "
            f"to {highest} Hz"
        )
    check_size((length // 2 + 1, bands))
    pitches = np.linspace(np.log1p(lowest / 700), np.log1p(highest / 700), bands + 2, False)
    corners = 700 * np.expm1(pitches) * (length + 1) // rate
    offsets = np.arange(length // 2 + 1)[:, None] - corners[1:-1]
    widths = np.maximum(np.diff(corners), 1)
    falls = np.abs(offsets) / np.where(offsets < 0, widths[:-1], widths[1:])
    return _table(np.maximum(1 - falls, 0), output_datatype)


def _table(values: HostArray, code: int) -> HostArray:
    return values.astype(ELEMENT_TYPES[code]).astype(held_dtype(ELEMENT_TYPES[code]))
