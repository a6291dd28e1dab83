"""Short-time transforms, power spectra and the analytic signal."""

import operator

from ..ops import fft
from ..ops.array import Array, ArrayLike
from ..ops.assembly.padding import lengthen
from ..ops.checks import check_choice, check_real, to_axis
from ..ops.conversion import asarray, to_inexact
from ..ops.elementwise import angle, sqrt
from ..ops.manipulation import moveaxis
from ..ops.manipulation.shaping import part_along
from ..ops.ordering import median
from ..ops.precision import promoted, widened
from ..ops.reduction import unwrap
from .edges import extend
from .segments import Detrend, to_segments, with_twins
from .windows import Window


def stft(
    x: ArrayLike,
    fs: float = 1.0,
    window: Window | ArrayLike = "hann_periodic",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = False,
    return_onesided: bool = True,
    boundary: str | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: str = "spectrum",
) -> tuple[Array, Array, Array]:
    """The short-time Fourier transform, as `(frequencies, times, values)`.

    Frequencies take the place of the axis, and times come last. Segments are as for `welch`.

    Args:
        boundary: How both ends are extended by half a segment: "zeros", "even", "odd", "constant"
            or None.
        padded: Whether zeros complete the last segment.
        scaling: "spectrum" for amplitudes, or "psd" for values whose squares are a density.
    """
    check_choice("stft", "boundary", boundary, ("zeros", "even", "odd", "constant", None))
    check_choice("stft", "scaling", scaling, ("spectrum", "psd"))
    signal, axis = _along_last_axis("stft", x, axis)
    segments = to_segments("stft", signal, window, nperseg, noverlap, nfft, return_onesided)
    if boundary:
        signal = extend(signal, segments.size // 2, boundary)
    if padded:
        signal = lengthen(
            signal, (segments.size - signal.shape[-1]) % segments.step % segments.size
        )
    scale = segments.power_scale("stft", scaling.replace("psd", "density"), fs)
    values = segments.spectra(signal, detrend) * sqrt(scale)
    times = segments.times(values.shape[-2], 0 if boundary else segments.size / 2, fs)
    return segments.frequencies(fs), times, moveaxis(values, -1, axis)


def spectrogram(
    x: ArrayLike,
    fs: float = 1.0,
    window: Window | ArrayLike = ("tukey_periodic", 0.25),
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    mode: str = "psd",
) -> tuple[Array, Array, Array]:
    """Each segment's spectrum, as `(frequencies, times, values)`, with the arguments of `welch`.

    Segments overlap by an eighth by default. `mode` is "psd", "complex", "magnitude", "angle", or
    "phase" for the angle unwrapped along the frequencies.
    """
    name = "spectrogram"
    check_choice(name, "the mode", mode, ("psd", "complex", "magnitude", "angle", "phase"))
    signal, axis = _along_last_axis(name, x, axis)
    segments = to_segments(name, signal, window, nperseg, noverlap, nfft, return_onesided, 8)
    values, scale = segments.spectra(signal, detrend), segments.power_scale(name, scaling, fs)
    if mode == "psd":
        values = segments.with_negative_frequencies(_power(values) * scale)
    elif mode in ("angle", "phase"):
        values = angle(values) if mode == "angle" else unwrap(angle(values))
    else:
        values = (abs(values) if mode == "magnitude" else values) * sqrt(scale)
    times = segments.times(values.shape[-2], segments.size / 2, fs)
    return segments.frequencies(fs), times, moveaxis(values, -1, axis)


def welch(
    x: ArrayLike,
    fs: float = 1.0,
    window: Window | ArrayLike = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """The average of the power spectra of overlapping segments, as `(frequencies, power)`.

    Args:
        window: What `get_window` takes, or the weights themselves.
        nperseg: A segment's length: by default 256, or that of the weights.
        noverlap: The samples that neighbouring segments share: by default half.
        nfft: The length to which a segment is padded with zeros.
        detrend: "constant", "linear", False, or a function of the segments.
        return_onesided: Whether a real signal's negative frequencies are folded in.
        scaling: "density" for power per unit of frequency, or "spectrum" for power.
        average: "mean" or "median".
    """
    signal, axis = _along_last_axis("welch", x, axis)
    segments = to_segments("welch", signal, window, nperseg, noverlap, nfft, return_onesided)
    power = _average("welch", _power(segments.spectra(signal, detrend)), average)
    power = segments.with_negative_frequencies(power * segments.power_scale("welch", scaling, fs))
    return segments.frequencies(fs), moveaxis(power, -1, axis)


def csd(
    x: ArrayLike,
    y: ArrayLike,
    fs: float = 1.0,
    window: Window | ArrayLike = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """`welch` for the cross power `conj(X) * Y`. The shorter signal is padded with zeros."""
    signals = [_along_last_axis("csd", each, axis)[0] for each in promoted(x, y)]
    length = max(each.shape[-1] for each in signals)
    signals = [lengthen(each, length - each.shape[-1]) for each in signals]
    segments = to_segments("csd", signals[0], window, nperseg, noverlap, nfft, return_onesided)
    first, second = (segments.spectra(each, detrend) for each in signals)
    power = _average("csd", first.conj() * second, average)
    power = segments.with_negative_frequencies(power * segments.power_scale("csd", scaling, fs))
    return segments.frequencies(fs), moveaxis(power, -1, axis)


def periodogram(
    x: ArrayLike,
    fs: float = 1.0,
    window: Window | ArrayLike | None = "boxcar",
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
) -> tuple[Array, Array]:
    """`welch` with the whole signal as one segment, which is cut or padded to `nfft`."""
    signal = asarray(x)
    axis = to_axis("periodogram", axis, signal.ndim)
    signal = part_along(signal, axis, 0, nfft)
    window, size = "boxcar" if window is None else window, signal.shape[axis]
    return welch(signal, fs, window, size, 0, nfft, detrend, return_onesided, scaling, axis)


def hilbert(x: ArrayLike, N: int | None = None, axis: int = -1) -> Array:
    """The analytic signal, whose size is the envelope of `x`, which is cut or padded to N."""
    signal, axis = _along_last_axis("hilbert", x, axis)
    check_real("hilbert", signal.dtype)
    if (length := signal.shape[-1] if N is None else operator.index(N)) < 1:
        raise ValueError(f"hilbert: N must be at least 1, not {length}")
    one_side = with_twins(fft.rfft(signal, length), length)
    return moveaxis(fft.ifft(one_side, length), -1, axis)


def _along_last_axis(operation: str, x: ArrayLike, axis: int) -> tuple[Array, int]:
    signal = widened(to_inexact(x))
    axis = to_axis(operation, axis, signal.ndim)
    return moveaxis(signal, axis, -1), axis


def _power(spectra: Array) -> Array:
    return spectra.real**2 + spectra.imag**2


def _average(operation: str, power: Array, average: str) -> Array:
    check_choice(operation, "the average", average, ("mean", "median"))
    if average == "mean":
        return power.mean(-2)
    if power.dtype.kind == "c":
        real, imag = (_average(operation, part, average) for part in (power.real, power.imag))
        return real + 1j * imag
    # The expected median of an odd number of exponential values whose mean is 1.
    bias = sum((-1) ** k / (k + 1) for k in range((power.shape[-2] - 1) | 1))
    return median(power, -2) / bias
