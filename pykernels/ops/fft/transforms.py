"""NumPy's discrete Fourier transforms. Any length takes n log n steps."""

from collections.abc import Sequence
from typing import TypeAlias

from ..array import Array, ArrayLike
from ..promotion import Out, into
from .request import (
    BACKWARD,
    FORWARD,
    Norm,
    from_half_spectrum,
    one_axis,
    several_axes,
    to_half_spectrum,
    to_spectrum,
)

Ints: TypeAlias = Sequence[int] | None


def fft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: Norm = None, out: Out = None
) -> Array:
    """The Fourier transform along an axis, which is first cut or padded with zeros to `n`."""
    return into(out, to_spectrum(one_axis("fft", a, n, axis, norm), FORWARD))


def ifft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: Norm = None, out: Out = None
) -> Array:
    """The inverse of `fft`."""
    return into(out, to_spectrum(one_axis("ifft", a, n, axis, norm), BACKWARD))


def rfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: Norm = None, out: Out = None
) -> Array:
    """The n // 2 + 1 non-negative frequencies of real data, for half the work of `fft`."""
    return into(out, to_half_spectrum(one_axis("rfft", a, n, axis, norm), FORWARD))


def irfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: Norm = None, out: Out = None
) -> Array:
    """The inverse of `rfft`. `n` is the result's length, which is even unless it is given."""
    return into(out, from_half_spectrum(one_axis("irfft", a, n, axis, norm), BACKWARD))


def hfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: Norm = None, out: Out = None
) -> Array:
    """The real spectrum of a Hermitian signal of length `n`, given the signal's first half."""
    return into(out, from_half_spectrum(one_axis("hfft", a, n, axis, norm), FORWARD))


def ihfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: Norm = None, out: Out = None
) -> Array:
    """The inverse of `hfft`."""
    return into(out, to_half_spectrum(one_axis("ihfft", a, n, axis, norm), BACKWARD))


def fftn(
    a: ArrayLike, s: Ints = None, axes: Ints = None, norm: Norm = None, out: Out = None
) -> Array:
    """The Fourier transform over several axes, first cut or padded to the sizes `s`."""
    return into(out, to_spectrum(several_axes("fftn", a, s, axes, norm), FORWARD))


def fft2(
    a: ArrayLike, s: Ints = None, axes: Ints = (-2, -1), norm: Norm = None, out: Out = None
) -> Array:
    """`fftn` over the last two axes."""
    return into(out, to_spectrum(several_axes("fft2", a, s, axes, norm), FORWARD))


def ifftn(
    a: ArrayLike, s: Ints = None, axes: Ints = None, norm: Norm = None, out: Out = None
) -> Array:
    """The inverse of `fftn`."""
    return into(out, to_spectrum(several_axes("ifftn", a, s, axes, norm), BACKWARD))


def ifft2(
    a: ArrayLike, s: Ints = None, axes: Ints = (-2, -1), norm: Norm = None, out: Out = None
) -> Array:
    """The inverse of `fft2`."""
    return into(out, to_spectrum(several_axes("ifft2", a, s, axes, norm), BACKWARD))


def rfftn(
    a: ArrayLike, s: Ints = None, axes: Ints = None, norm: Norm = None, out: Out = None
) -> Array:
    """`fftn` of real data, keeping the non-negative frequencies of the last of the axes."""
    return into(out, to_half_spectrum(several_axes("rfftn", a, s, axes, norm), FORWARD))


def rfft2(
    a: ArrayLike, s: Ints = None, axes: Ints = (-2, -1), norm: Norm = None, out: Out = None
) -> Array:
    """`rfftn` over the last two axes."""
    return into(out, to_half_spectrum(several_axes("rfft2", a, s, axes, norm), FORWARD))


def irfftn(
    a: ArrayLike, s: Ints = None, axes: Ints = None, norm: Norm = None, out: Out = None
) -> Array:
    """The inverse of `rfftn`. `s` gives the result's sizes."""
    return into(out, from_half_spectrum(several_axes("irfftn", a, s, axes, norm), BACKWARD))


def irfft2(
    a: ArrayLike, s: Ints = None, axes: Ints = (-2, -1), norm: Norm = None, out: Out = None
) -> Array:
    """The inverse of `rfft2`."""
    return into(out, from_half_spectrum(several_axes("irfft2", a, s, axes, norm), BACKWARD))
