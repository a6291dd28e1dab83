"""The usual distributions of real numbers."""

import math

import numpy as np
import numpy.typing as npt

from ...defaults import default_float
from ...dtypes import FLOAT32, FLOAT64, DType, Shape
from ...primitives import random as kernels
from ..array import Array, ArrayLike
from ..conversion import asarray
from ..elementwise import (
    clip,
    exp,
    log,
    log1p,
    sqrt,
    tan,
)
from ..elementwise.logic import pick
from ..nn.activations import sigmoid
from ..precision import float_for
from ..products import matmul
from ..promotion import Out, into
from ..reduction import max, sum
from .parameters import (
    Size,
    parameter,
    sample_shape,
    standard_form,
)
from .stream import Stream


class Continuous:
    __slots__ = ("_stream",)
    _stream: Stream

    def random(
        self, size: Size = None, dtype: npt.DTypeLike | None = None, out: Out = None
    ) -> Array:
        """Uniform in [0, 1)."""
        return into(out, self._stream.uniforms(*standard_form("random", size, dtype, out)))

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None) -> Array:
        """Uniform in [low, high)."""
        dtype = float_for(low, high)
        low, high = asarray(low, dtype), asarray(high, dtype)
        fraction = self._stream.uniforms(sample_shape("uniform", size, low, high), dtype)
        values = low + (high - low) * fraction
        return pick(values == high, low, values)  # rounding can reach the open end

    def standard_normal(
        self, size: Size = None, dtype: npt.DTypeLike | None = None, out: Out = None
    ) -> Array:
        """Normal, with mean 0 and standard deviation 1."""
        return into(out, self._stream.normals(*standard_form("standard_normal", size, dtype, out)))

    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """Normal, with mean `loc` and standard deviation `scale`."""
        loc, scale, shape = _located("normal", loc, scale, size)
        return loc + scale * self._stream.normals(shape, loc.dtype)

    def lognormal(self, mean: ArrayLike = 0.0, sigma: ArrayLike = 1.0, size: Size = None) -> Array:
        """The exponential of a normal sample."""
        mean, sigma, shape = _located("lognormal", mean, sigma, size)
        return exp(mean + sigma * self._stream.normals(shape, mean.dtype))

    def multivariate_normal(self, mean: ArrayLike, cov: ArrayLike, size: Size = None) -> Array:
        """Normal vectors, along a last axis. It reads back `cov`, to factor it on the host."""
        mean, matrix = asarray(mean, float_for(mean, cov)), np.asarray(cov, np.float64)
        if mean.ndim != 1 or matrix.shape != 2 * mean.shape:
            raise ValueError(
                "multivariate_normal: mean and cov must have shapes (n,) and (n, n), not "
                f"{mean.shape} and {matrix.shape}"
            )
        variances, axes = np.linalg.eigh(matrix)
        factor = axes * np.sqrt(np.maximum(variances, 0))
        if not np.allclose(factor @ factor.T, matrix, atol=1e-5 * abs(matrix).max(initial=0)):
            raise ValueError("multivariate_normal: cov must be symmetric and positive semidefinite")
        shape = (*sample_shape("multivariate_normal", size), mean.size)
        return mean + matmul(self._stream.normals(shape, mean.dtype), factor.T.astype(mean.dtype))

    def standard_exponential(
        self, size: Size = None, dtype: npt.DTypeLike | None = None, *, out: Out = None
    ) -> Array:
        """Exponential, with mean 1."""
        return into(
            out, self._exponentials(*standard_form("standard_exponential", size, dtype, out))
        )

    def exponential(self, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """Exponential, with mean `scale`."""
        scale = parameter("exponential", "scale", scale, "at least 0", float_for(scale))
        return scale * self._exponentials(sample_shape("exponential", size, scale), scale.dtype)

    def laplace(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """The two-sided exponential distribution."""
        loc, scale, shape = _located("laplace", loc, scale, size)
        first, second = (self._exponentials(shape, loc.dtype) for _ in range(2))
        return loc + scale * (first - second)

    def logistic(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """The distribution whose cumulative function is the sigmoid."""
        loc, scale, shape = _located("logistic", loc, scale, size)
        fraction = self._stream.open_uniforms(shape, loc.dtype)
        return loc + scale * log(fraction / (1 - fraction))

    def gumbel(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """The distribution of the largest of many samples."""
        loc, scale, shape = _located("gumbel", loc, scale, size)
        return loc - scale * log(self._exponentials(shape, loc.dtype))

    def standard_cauchy(self, size: Size = None) -> Array:
        """Cauchy, with median 0 and quartiles at -1 and 1."""
        shape = sample_shape("standard_cauchy", size)
        return tan(math.pi * self._stream.open_uniforms(shape, default_float()))

    def gamma(self, shape: ArrayLike, scale: ArrayLike = 1.0, size: Size = None) -> Array:
        """Gamma, with mean shape * scale."""
        dtype = float_for(shape, scale)
        shape = parameter("gamma", "shape", shape, "at least 0", dtype)
        scale = parameter("gamma", "scale", scale, "at least 0", dtype)
        return scale * exp(self._log_gammas(shape, sample_shape("gamma", size, shape, scale)))

    def beta(self, a: ArrayLike, b: ArrayLike, size: Size = None) -> Array:
        """Beta, from 0 to 1 with mean a / (a + b)."""
        dtype = float_for(a, b)
        a = parameter("beta", "a", a, "positive", dtype)
        b = parameter("beta", "b", b, "positive", dtype)
        shape = sample_shape("beta", size, a, b)
        return sigmoid(self._log_gammas(a, shape) - self._log_gammas(b, shape))

    def chisquare(self, df: ArrayLike, size: Size = None) -> Array:
        """The sum of `df` squares of standard normal samples."""
        df = parameter("chisquare", "df", df, "positive", float_for(df))
        return 2 * exp(self._log_gammas(0.5 * df, sample_shape("chisquare", size, df)))

    def standard_t(self, df: ArrayLike, size: Size = None) -> Array:
        """Student's t, with `df` degrees of freedom."""
        half = 0.5 * parameter("standard_t", "df", df, "positive", float_for(df))
        shape = sample_shape("standard_t", size, half)
        normals = self._stream.normals(shape, half.dtype)
        return normals * sqrt(half) * exp(-0.5 * self._log_gammas(half, shape))

    def dirichlet(self, alpha: ArrayLike, size: Size = None) -> Array:
        """Fractions that sum to 1 along a last axis, with means in proportion to `alpha`."""
        alpha = parameter("dirichlet", "alpha", alpha, "at least 0", float_for(alpha))
        if alpha.ndim != 1:
            raise ValueError(f"dirichlet: alpha must be 1-D, but has shape {alpha.shape}")
        logarithms = self._log_gammas(alpha, (*sample_shape("dirichlet", size), alpha.size))
        shares = exp(logarithms - max(logarithms, -1, keepdims=True))
        return shares / sum(shares, -1, keepdims=True)

    def _exponentials(self, shape: Shape, dtype: DType) -> Array:
        return -log(self._stream.open_uniforms(shape, dtype))

    def _log_gammas(self, concentration: Array, shape: Shape) -> Array:
        if concentration.dtype is not FLOAT64:
            return self._stream.sample(kernels.log_gamma, shape, concentration)
        # Trials are judged in float32: a loop of doubles takes some drivers minutes to compile.
        judged = clip(concentration, 1e-30, 1e30).astype(FLOAT32)
        normals = self._stream.sample(kernels.gamma_normal, shape, judged).astype(FLOAT64)
        normals = normals * (1 + (self._stream.uniforms(shape, FLOAT64) - 0.5) * 2.0**-23)
        is_boosted = judged < 1
        d = pick(is_boosted, concentration + 2 / 3, concentration - 1 / 3)
        boost = pick(is_boosted, self._exponentials(shape, FLOAT64) / concentration, 0)
        return log(d) + 3 * log1p(normals / sqrt(9 * d)) - boost


def _located(
    operation: str, loc: ArrayLike, scale: ArrayLike, size: Size
) -> tuple[Array, Array, Shape]:
    dtype = float_for(loc, scale)
    loc, scale = asarray(loc, dtype), parameter(operation, "the scale", scale, "at least 0", dtype)
    return loc, scale, sample_shape(operation, size, loc, scale)
