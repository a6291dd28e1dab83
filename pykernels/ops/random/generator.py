"""NumPy's Generator, on the GPU."""

import math
import operator
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from ...defaults import default_float, requested
from ...dtypes import FLOAT32, FLOAT64, INT32, INT64, DType, Shape
from ...primitives import random as kernels
from ..array import Array, ArrayLike
from ..checks import ShapeLike, to_axis, to_shape
from ..conversion import asarray
from ..elementwise import ceil, clip, exp, log, log1p, sqrt, tan
from ..elementwise.logic import pick
from ..faults import refuse_where
from ..manipulation import moveaxis, take, take_along_axis
from ..nn.activations import sigmoid
from ..ordering.exact import float_for
from ..products import matmul
from ..reduction import max, sum
from . import discrete
from .parameters import parameter, probabilities, sample_shape, to_float_dtype
from .stream import Stream

Size: TypeAlias = ShapeLike | None

# From this chance up, no geometric count passes int32: a float32 exponential is below 23.
_LEAST_SMALL_CHANCE = 2e-8


class Generator:
    """A seeded source of random arrays. Make one with `default_rng`.

    The methods are NumPy's, but the numbers are not. Parameters broadcast, and without a `size`
    the result has their shape. Samples are the default float, or float64 if a parameter is an
    array of that; counts and indices are int64.
    """

    __slots__ = ("_stream",)

    def __init__(self, seed: ShapeLike | None = None) -> None:
        self._stream = Stream(seed)

    def random(self, size: Size = None, dtype: npt.DTypeLike | None = None) -> Array:
        """Uniform in [0, 1)."""
        dtype = to_float_dtype("random", dtype)
        return self._stream.uniforms(sample_shape("random", size), dtype)

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None) -> Array:
        """Uniform in [low, high)."""
        dtype = float_for(low, high)
        low, high = asarray(low, dtype), asarray(high, dtype)
        fraction = self._stream.uniforms(sample_shape("uniform", size, low, high), dtype)
        values = low + (high - low) * fraction
        return pick(values == high, low, values)  # rounding can reach the open end

    def standard_normal(self, size: Size = None, dtype: npt.DTypeLike | None = None) -> Array:
        """Normal, with mean 0 and standard deviation 1."""
        dtype = to_float_dtype("standard_normal", dtype)
        return self._stream.normals(sample_shape("standard_normal", size), dtype)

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

    def standard_exponential(self, size: Size = None, dtype: npt.DTypeLike | None = None) -> Array:
        """Exponential, with mean 1."""
        dtype = to_float_dtype("standard_exponential", dtype)
        return self._exponentials(sample_shape("standard_exponential", size), dtype)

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

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: npt.DTypeLike = INT64,
        endpoint: bool = False,
    ) -> Array:
        """Uniform in [low, high), or in [0, low) without `high`. `endpoint` includes the end."""
        low, high = (0, low) if high is None else (low, high)
        return discrete.integers(self._stream, low, high, size, requested(dtype), endpoint)

    def poisson(self, lam: ArrayLike = 1.0, size: Size = None) -> Array:
        """Counts of independent events, with mean `lam`."""
        lam = parameter("poisson", "lam", lam, "from 0 to 2e9")
        shape = sample_shape("poisson", size, lam)
        return self._stream.sample(kernels.poisson, shape, lam).astype(INT64)

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Size = None) -> Array:
        """The successes in `n` trials, up to 2 ** 24, that each succeed with probability `p`."""
        n = parameter("binomial", "n", n, "a whole number from 0 to 2 ** 24")
        p = parameter("binomial", "p", p, "from 0 to 1")
        return discrete.binomial(self._stream, n, p, sample_shape("binomial", size, n, p))

    def geometric(self, p: ArrayLike, size: Size = None) -> Array:
        """The trials up to and including the first success."""
        if isinstance(p, Array):
            dtype, is_small = float_for(p), False
        else:
            dtype = FLOAT64 if np.any(np.less(p, _LEAST_SMALL_CHANCE)) else default_float()
            is_small = dtype is FLOAT32
        p = parameter("geometric", "p", p, "above 0 and at most 1", dtype)
        trials = self._exponentials(sample_shape("geometric", size, p), dtype) / -log1p(-p)
        counts = clip(ceil(trials), 1, float(2**63 - 2**39))  # the last float32 in int64
        return (counts.astype(INT32) if is_small else counts).astype(INT64)

    def choice(
        self,
        a: ArrayLike,
        size: Size = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: int = 0,
    ) -> Array:
        """Items along an axis of `a`, or of range(a), with equal chances or with those in `p`."""
        items, count = _population("choice", a, axis)
        shape = () if size is None else to_shape("choice", size)
        taken = math.prod(shape)
        weights = None if p is None else probabilities("choice", p, count)
        available = count if p is None or isinstance(p, Array) else np.count_nonzero(np.asarray(p))
        if taken > available and not (replace and count):
            raise ValueError(f"choice: cannot take {taken} of {available} possible items")
        if weights is not None:
            if isinstance(p, Array) and not replace:
                message = f"choice: fewer than {taken} items are possible"
                weights = refuse_where(sum(weights > 0) < taken, weights, ValueError, message)
            choose = discrete.weighted_indices if replace else discrete.distinct_weighted_indices
            chosen = choose(self._stream, weights, taken)
        elif replace and count:
            chosen = self.integers(count, size=taken)
        else:
            chosen = discrete.distinct_indices(self._stream, count, taken)
        return (
            chosen.astype(INT64).reshape(shape)
            if items is None
            else take(items, chosen.reshape(shape), axis, mode="clip")
        )

    def permutation(self, x: ArrayLike, axis: int = 0) -> Array:
        """A copy of `x`, or range(x), with its slices along an axis in random order."""
        items, count = _population("permutation", x, axis)
        order = discrete.distinct_indices(self._stream, count, count)
        return order.astype(INT64) if items is None else take(items, order, axis, mode="clip")

    def permuted(self, x: ArrayLike, *, axis: int | None = None) -> Array:
        """A copy with each line along an axis shuffled on its own, or all elements together."""
        x = asarray(x)
        if axis is None:
            return self.permutation(x.reshape(-1)).reshape(x.shape)
        lines = moveaxis(x, to_axis("permuted", axis, x.ndim), -1)
        count = lines.shape[-1]
        order = discrete.distinct_indices(self._stream, count, count, lines.shape[:-1])
        return moveaxis(take_along_axis(lines, order, mode="clip"), -1, axis)

    def shuffle(self, x: Array, axis: int = 0) -> None:
        """Put the slices along an axis in random order, in place."""
        if not isinstance(x, Array) or not x.ndim:
            given = "one with no axes" if isinstance(x, Array) else type(x).__name__
            raise TypeError(f"shuffle changes a pk.Array in place, not {given}; use permutation")
        x[...] = self.permutation(x, axis)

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


def default_rng(seed: ShapeLike | Generator | None = None) -> Generator:
    """A generator seeded with one or several integers, or without any from the system's entropy."""
    return seed if isinstance(seed, Generator) else Generator(seed)


def _located(
    operation: str, loc: ArrayLike, scale: ArrayLike, size: Size
) -> tuple[Array, Array, Shape]:
    dtype = float_for(loc, scale)
    loc, scale = asarray(loc, dtype), parameter(operation, "the scale", scale, "at least 0", dtype)
    return loc, scale, sample_shape(operation, size, loc, scale)


def _population(operation: str, items: ArrayLike, axis: int) -> tuple[Array | None, int]:
    """An array and its length along the axis; or None and the integer that was given."""
    array = asarray(items)
    if array.ndim:
        return array, array.shape[to_axis(operation, axis, array.ndim)]
    to_axis(operation, axis, 1)
    if array.dtype.kind not in "iu" or (count := operator.index(items)) < 0:  # type: ignore[arg-type]
        raise ValueError(f"{operation} takes an array or a count, not {items!r}")
    return None, count
