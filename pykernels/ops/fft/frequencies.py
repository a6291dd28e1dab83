"""The frequencies of a transform's results, and their order."""

import numbers
from collections.abc import Sequence

import numpy.typing as npt

from ...defaults import requested
from ...dtypes import DType
from ..array import Array, ArrayLike
from ..checks import check_device, to_axis, to_ints
from ..conversion import asarray
from ..creation import arange
from ..elementwise import where
from ..manipulation import roll
from ..precision import rounded, working_dtype


def fftfreq(
    n: int, d: float = 1.0, device: str | None = None, *, dtype: npt.DTypeLike | None = None
) -> Array:
    """The frequency of each result of `fft`, for `n` samples that are `d` apart."""
    step, held = _frequency_step("fftfreq", n, d, device), _to_real_float("fftfreq", dtype)
    counts = arange(n)
    counts = where(counts < (n + 1) // 2, counts, counts - int(n))
    return rounded(asarray(counts, working_dtype(held)) * step, held)


def rfftfreq(
    n: int, d: float = 1.0, device: str | None = None, *, dtype: npt.DTypeLike | None = None
) -> Array:
    """The frequency of each result of `rfft`, for `n` samples that are `d` apart."""
    step, held = _frequency_step("rfftfreq", n, d, device), _to_real_float("rfftfreq", dtype)
    return rounded(asarray(arange(n // 2 + 1), working_dtype(held)) * step, held)


def fftshift(x: ArrayLike, axes: int | Sequence[int] | None = None) -> Array:
    """Move the zero frequency to the middle of each of the axes."""
    return _roll_by_half("fftshift", asarray(x), axes, 1)


def ifftshift(x: ArrayLike, axes: int | Sequence[int] | None = None) -> Array:
    """The inverse of `fftshift`, from which it differs at odd sizes."""
    return _roll_by_half("ifftshift", asarray(x), axes, -1)


def _frequency_step(operation: str, n: int, d: float, device: str | None) -> float:
    check_device(operation, device)
    if not isinstance(n, numbers.Integral) or n < 0:
        raise ValueError(f"{operation}: n must be a positive integer, not {n!r}")
    return 1.0 / (n * d)


def _to_real_float(operation: str, dtype: npt.DTypeLike | None) -> DType:
    if (held := requested(dtype)).kind != "f":
        raise TypeError(f"{operation}: the dtype must be a real float, not {held}")
    return held


def _roll_by_half(operation: str, x: Array, axes: int | Sequence[int] | None, sign: int) -> Array:
    given = range(x.ndim) if axes is None else to_ints(axes)
    chosen = [to_axis(operation, axis, x.ndim) for axis in given]
    return roll(x, [sign * (x.shape[axis] // 2) for axis in chosen], chosen)
