"""The distributions of counts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...defaults import default_float
from ...dtypes import FLOAT32, FLOAT64, INT32, INT64
from ...primitives import random as kernels
from ..array import Array, ArrayLike
from ..assembly.padding import lengthen
from ..conversion import asarray
from ..elementwise import ceil, clip, exp, expm1, floor, log, log1p, maximum, minimum
from ..elementwise.logic import pick
from ..faults import refuse_where
from ..manipulation import broadcast_to, concatenate, stack
from ..precision import float_for
from . import discrete
from .continuous import Continuous
from .parameters import Size, jointly, parameter, sample_shape

_WHOLE = "a whole number from 0 to 2 ** 24"
# From this chance up, no geometric count passes int32: a float32 exponential is below 23.
_LEAST_SMALL_CHANCE = 2e-8


class Counts(Continuous):
    __slots__ = ()

    def poisson(self, lam: ArrayLike = 1.0, size: Size = None) -> Array:
        """Counts of independent events, with mean `lam`."""
        lam = parameter("poisson", "lam", lam, "from 0 to 2e9")
        shape = sample_shape("poisson", size, lam)
        return self._stream.sample(kernels.poisson, shape, lam).astype(INT64)

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Size = None) -> Array:
        """The successes in `n` trials, up to 2 ** 24, that each succeed with probability `p`."""
        n = parameter("binomial", "n", n, _WHOLE)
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

    def negative_binomial(self, n: ArrayLike, p: ArrayLike, size: Size = None) -> Array:
        """The failures before the n-th success."""
        n = parameter("negative_binomial", "n", n, "positive")
        p = parameter("negative_binomial", "p", p, "above 0 and at most 1")
        shape = sample_shape("negative_binomial", size, n, p)
        return self.poisson(exp(self._log_gammas(n, shape)) * (1 - p) / p)

    def logseries(self, p: ArrayLike, size: Size = None) -> Array:
        """Counts k from 1 up, with chances in proportion to p ** k / k."""
        checked = parameter("logseries", "p", p, "at least 0 and below 1")
        rate: Any = log1p(-checked) if isinstance(p, Array) else np.log1p(-np.asarray(p, float))
        shape = sample_shape("logseries", size, checked)
        # It is geometric, with this logarithm of the chance to stop.
        stop = asarray(rate, FLOAT32) * self._stream.open_uniforms(shape, FLOAT32)
        go_on = pick(stop < -1, log1p(-exp(stop)), log(-expm1(stop)))
        return (1 + floor(self._exponentials(shape, FLOAT32) / -go_on)).astype(INT64)

    def zipf(self, a: ArrayLike, size: Size = None) -> Array:
        """Counts k from 1 up, with chances in proportion to k ** -a. They keep 24 bits."""
        checked = parameter("zipf", "a", a, "above 1")
        excess = asarray(checked - 1 if isinstance(a, Array) else np.asarray(a) - 1, FLOAT32)
        return self._stream.sample(
            kernels.zipf, sample_shape("zipf", size, checked), excess
        ).astype(INT64)

    def hypergeometric(
        self, ngood: ArrayLike, nbad: ArrayLike, nsample: ArrayLike, size: Size = None
    ) -> Array:
        """The good ones among `nsample` items that are taken from up to 2 ** 24."""
        name, given = "hypergeometric", {"ngood": ngood, "nbad": nbad, "nsample": nsample}
        good, bad, taken = (parameter(name, *each, _WHOLE) for each in given.items())
        shape = sample_shape(name, size, good, bad, taken)
        taken = jointly(
            f"{name}: ngood + nbad must be from nsample to 2 ** 24",
            lambda good, bad, taken: (taken <= good + bad) & (good <= 2**24 - bad),
            taken,
            *given.values(),
        )
        return self._good_ones(broadcast_to(taken, shape), good, bad).astype(INT32).astype(INT64)

    def multinomial(self, n: ArrayLike, pvals: ArrayLike, size: Size = None) -> Array:
        """How often each outcome, along a last axis, comes in `n` trials. The last has the rest."""
        trials = parameter("multinomial", "n", n, _WHOLE)
        chances = parameter("multinomial", "pvals", pvals, "from 0 to 1")
        if not chances.ndim or not chances.shape[-1]:
            raise ValueError(f"multinomial: pvals needs outcomes, but has shape {chances.shape}")
        given: Any = chances if isinstance(pvals, Array) else np.asarray(pvals, np.float64)
        rest = 1 - given[..., :-1].sum(-1, keepdims=True)
        message = "multinomial: all but the last of pvals must sum to at most 1"
        rest = asarray(refuse_where(rest < -1e-6, rest, ValueError, message), FLOAT32)
        chances = concatenate([chances[..., :-1], maximum(rest, 0)], -1)
        shape = sample_shape("multinomial", size, trials, rest[..., 0])
        return _shared_out(broadcast_to(trials, shape), chances, self._successes)

    def multivariate_hypergeometric(
        self, colors: ArrayLike, nsample: int, size: Size = None
    ) -> Array:
        """How many of each colour, on a last axis, are among `nsample` of up to 2 ** 24 items."""
        name = "multivariate_hypergeometric"
        counts, taken = (
            parameter(name, "colors", colors, _WHOLE),
            parameter(name, "nsample", nsample, _WHOLE),
        )
        if counts.ndim != 1 or taken.ndim:
            raise ValueError(
                f"{name} takes a vector and a number, not {counts.shape} and {taken.shape}"
            )
        taken = jointly(
            f"{name}: the sum of colors must be from nsample to 2 ** 24",
            lambda counts, taken: (taken <= counts.sum()) & (counts.sum() <= 2**24),
            taken,
            colors,
            nsample,
        )
        return _shared_out(broadcast_to(taken, sample_shape(name, size)), counts, self._good_ones)

    def _successes(self, n: Array, odds_for: Array, odds_against: Array) -> Array:
        least = minimum(odds_for, odds_against)
        chance = pick(least == 0, 0, least / (odds_for + odds_against))
        rarer = self._stream.sample(kernels.binomial, n.shape, n, chance).astype(FLOAT32)
        return pick(odds_for > odds_against, n - rarer, rarer)

    def _good_ones(self, taken: Array, good: Array, bad: Array) -> Array:
        """The sampler counts the rarer kind, among the fewer of those taken and those left."""
        fewer, kinds = minimum(taken, good + bad - taken), (minimum(good, bad), maximum(good, bad))
        found = self._stream.sample(kernels.hypergeometric, taken.shape, *kinds, fewer)
        found = pick(good > bad, fewer - found, found)
        return pick(fewer < taken, good - found, found)


def _shared_out(totals: Array, weights: Array, draw: Callable[..., Array]) -> Array:
    """Halves of the outcomes share each total, then their halves, and so on.

    `draw(total, first, second)` gives the share of the first of two weights.
    """
    outcomes = weights.shape[-1]
    spare = (1 << (outcomes - 1).bit_length()) - outcomes
    levels = [lengthen(weights, spare)]
    while levels[-1].shape[-1] > 1:
        levels.append(levels[-1][..., ::2] + levels[-1][..., 1::2])
    counts = totals[..., None]
    for level in reversed(levels[:-1]):
        first = draw(counts, level[..., ::2], level[..., 1::2])
        counts = stack([first, counts - first], -1).reshape(*totals.shape, level.shape[-1])
    return counts[..., :outcomes].astype(INT32).astype(INT64)
