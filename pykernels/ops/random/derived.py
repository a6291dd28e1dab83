"""The distributions of real numbers that are made from others."""

import math

import numpy.typing as npt

from ...dtypes import Shape
from ...primitives import random as kernels
from ..array import Array, ArrayLike
from ..conversion import asarray
from ..elementwise import (
    clip,
    exp,
    expm1,
    rint,
    sqrt,
)
from ..elementwise.logic import pick
from ..precision import float_for
from ..promotion import Out, into
from .counts import Counts
from .parameters import (
    Size,
    jointly,
    parameter,
    sample_shape,
    standard_form,
)


class Derived(Counts):
    __slots__ = ()

    def standard_gamma(
        self,
        shape: ArrayLike,
        size: Size = None,
        dtype: npt.DTypeLike | None = None,
        out: Out = None,
    ) -> Array:
        """Gamma, with mean `shape`."""
        sizes, held = standard_form("standard_gamma", size, dtype, out)
        held = float_for(shape) if dtype is out is None else held
        shape = parameter("standard_gamma", "shape", shape, "at least 0", held)
        sizes = sample_shape("standard_gamma", None if size is out is None else sizes, shape)
        return into(out, exp(self._log_gammas(shape, sizes)))

    def f(self, dfnum: ArrayLike, dfden: ArrayLike, size: Size = None) -> Array:
        """The ratio of two chi-square samples, each over its degrees of freedom."""
        (above, below), shape = _parameters("f", size, "positive", dfnum=dfnum, dfden=dfden)
        ratio = exp(self._log_gammas(0.5 * above, shape) - self._log_gammas(0.5 * below, shape))
        return ratio * (below / above)

    def noncentral_chisquare(self, df: ArrayLike, nonc: ArrayLike, size: Size = None) -> Array:
        """The sum of `df` squares of normal samples, whose squared means sum to `nonc`."""
        name, dtype = "noncentral_chisquare", float_for(df, nonc)
        df = parameter(name, "df", df, "positive", dtype)
        nonc = parameter(name, "nonc", nonc, "from 0 to 2e9")
        shape = sample_shape(name, size, df, nonc)
        extra = self._stream.sample(kernels.poisson, shape, 0.5 * nonc).astype(dtype)
        return 2 * exp(self._log_gammas(0.5 * df + extra, shape))

    def noncentral_f(
        self, dfnum: ArrayLike, dfden: ArrayLike, nonc: ArrayLike, size: Size = None
    ) -> Array:
        """As `f`, with a noncentral sample above."""
        (above, below), _ = _parameters("noncentral_f", size, "positive", dfnum=dfnum, dfden=dfden)
        shape = sample_shape("noncentral_f", size, above, below, asarray(nonc))
        squares = self.noncentral_chisquare(above, nonc, shape)
        return squares * (0.5 * below / above) * exp(-self._log_gammas(0.5 * below, shape))

    def pareto(self, a: ArrayLike, size: Size = None) -> Array:
        """Pareto's distribution less 1, which passes x with the chance (1 + x) ** -a."""
        (a,), shape = _parameters("pareto", size, "positive", a=a)
        return expm1(self._exponentials(shape, a.dtype) / a)

    def power(self, a: ArrayLike, size: Size = None) -> Array:
        """From 0 to 1, and below x with the chance x ** a."""
        (a,), shape = _parameters("power", size, "positive", a=a)
        return exp(-self._exponentials(shape, a.dtype) / a)

    def rayleigh(self, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """The length of a vector of two normal samples."""
        (scale,), shape = _parameters("rayleigh", size, "at least 0", scale=scale)
        return scale * sqrt(2 * self._exponentials(shape, scale.dtype))

    def weibull(self, a: ArrayLike, size: Size = None) -> Array:
        """The a-th root of an exponential sample."""
        (a,), shape = _parameters("weibull", size, "at least 0", a=a)
        return pick(a == 0, 0, self._exponentials(shape, a.dtype) ** (1 / a))

    def triangular(
        self, left: ArrayLike, mode: ArrayLike, right: ArrayLike, size: Size = None
    ) -> Array:
        """With a density that rises straight from `left` to `mode`, and falls to `right`."""
        given = left, mode, right
        low, peak, high = (asarray(each, float_for(*given)) for each in given)
        shape = sample_shape("triangular", size, low, peak, high)
        message = "triangular needs left <= mode <= right, and left < right"
        peak = jointly(message, lambda a, b, c: (a <= b) & (b <= c) & (a < c), peak, *given)
        fraction, width = self._stream.uniforms(shape, low.dtype), high - low
        rising = low + sqrt(fraction * width * (peak - low))
        falling = high - sqrt((1 - fraction) * width * (high - peak))
        return clip(pick(fraction * width < peak - low, rising, falling), low, high)

    def wald(self, mean: ArrayLike, scale: ArrayLike, size: Size = None) -> Array:
        """The inverse Gaussian distribution."""
        (mean, scale), shape = _parameters("wald", size, "positive", mean=mean, scale=scale)
        # A squared normal sample fixes how many times the result is above or below the mean.
        half = self._stream.normals(shape, mean.dtype) ** 2 * (mean / (2 * scale))
        times = 1 + half + sqrt(half) * sqrt(half + 2)
        is_above = self._stream.open_uniforms(shape, mean.dtype) * (times + 1) < 1
        return pick(is_above, mean * times, mean / times)

    def vonmises(self, mu: ArrayLike, kappa: ArrayLike, size: Size = None) -> Array:
        """Angles from -pi to pi that gather round `mu`. Their distances from it keep 24 bits."""
        mu = asarray(mu, float_for(mu, kappa))
        kappa = parameter("vonmises", "kappa", kappa, "at least 0")
        turns = self._stream.sample(
            kernels.vonmises, sample_shape("vonmises", size, mu, kappa), kappa
        )
        angles = mu + turns.astype(mu.dtype)
        return angles - math.tau * rint(angles / math.tau)


def _parameters(
    operation: str, size: Size, rule: str, **given: ArrayLike
) -> tuple[list[Array], Shape]:
    """Each under one rule, and then the shape of the sample."""
    dtype = float_for(*given.values())
    checked = [parameter(operation, name, value, rule, dtype) for name, value in given.items()]
    return checked, sample_shape(operation, size, *checked)
