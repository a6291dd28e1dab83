"""Random integers and indices."""

import numpy as np

from ...dtypes import BOOL, INT32, INTEGER_RANGES, UINT32, DType, Shape
from ...primitives import random as kernels
from ...primitives.core import constant
from ..array import Array, ArrayLike
from ..checks import ShapeLike
from ..conversion import asarray
from ..creation import arange
from ..elementwise import log, maximum, minimum, rint
from ..elementwise.logic import pick
from ..faults import refuse_where
from ..ordering import top_k
from ..ordering.searching import search_rows
from ..reduction import cumsum, sum
from .parameters import sample_shape
from .stream import Stream

# Weights are shared out of about this total, which leaves room in a uint32 for their rounding.
_TICKETS = 3e9


def integers(
    stream: Stream,
    low: ArrayLike,
    high: ArrayLike,
    size: ShapeLike | None,
    dtype: DType,
    endpoint: bool,
) -> Array:
    if dtype.kind not in "biu":
        raise TypeError(f"integers: the dtype must be an integer or bool, not {dtype}")
    if isinstance(low, Array) or isinstance(high, Array):
        held = UINT32 if dtype == UINT32 else INT32
        limits = range(2) if dtype == BOOL else INTEGER_RANGES[dtype]
        first, end = asarray(low), asarray(high)
        is_bad = (first > end if endpoint else first >= end) | (first < limits[0])
        is_bad |= end > limits[-1] + int(not endpoint)
        message = f"integers: low to high holds no integer, or does not fit in {dtype}"
        first = refuse_where(is_bad, first.astype(held), ValueError, message)
        last = end.astype(held) - int(not endpoint)
        first, span = first.astype(UINT32), (maximum(first, last) - first).astype(UINT32)
    else:
        first, span = _checked_range(low, high, dtype, endpoint)
    shape = sample_shape("integers", size, first, span)
    return (first + stream.sample(kernels.integers_up_to, shape, span)).astype(dtype)


def _checked_range(
    low: ArrayLike, high: ArrayLike, dtype: DType, endpoint: bool
) -> tuple[Array, Array]:
    """The first value and the distance to the last, as uint32."""
    limits = range(2) if dtype == BOOL else INTEGER_RANGES[dtype]
    if type(low) is int and type(high) is int:  # the usual case, without NumPy's overhead
        span = high - int(not endpoint) - low
        if span >= 0 and low in limits and low + span in limits:
            return Array(constant(low % 2**32, (), UINT32)), Array(constant(span, (), UINT32))
    first, last = np.asarray(low, np.int64), np.asarray(high, np.int64) - int(not endpoint)
    if np.any(first > last):
        raise ValueError(f"integers: there is no integer from low={low!r} to high={high!r}")
    if np.any(first < limits.start) or np.any(last >= limits.stop):
        raise ValueError(f"integers: low={low!r} to high={high!r} does not fit in {dtype}")
    return asarray(first.astype(UINT32)), asarray((last - first).astype(UINT32))


def distinct_indices(stream: Stream, count: int, taken: int, lines: Shape = ()) -> Array:
    """The first `taken` of a permutation of range(count), along a last axis, for each line."""
    if count > 2**30:
        raise ValueError(f"at most 2 ** 30 items can be permuted, not {count}")
    return stream.sample(kernels.shuffled_place, (*lines, 1), arange(taken), asarray(count))


def weighted_indices(stream: Stream, weights: Array, taken: int) -> Array:
    """For each row of weights, `taken` indices into it.

    Integer weights have exact running totals, so an item of weight 0 is never drawn.
    """
    tickets = rint(weights / sum(weights, -1, keepdims=True) * _TICKETS).astype(UINT32)
    totals = cumsum(tickets, -1)
    shape = (*weights.shape[:-1], taken)
    drawn = stream.sample(kernels.integers_up_to, shape, totals[..., -1:] - 1)
    return minimum(search_rows("choice", totals, drawn, "right"), weights.shape[-1] - 1)


def distinct_weighted_indices(stream: Stream, weights: Array, taken: int) -> Array:
    """The winners of a race between exponential times, whose rates are the weights."""
    scores = log(weights) - log(-log(stream.open_uniforms(weights.shape)))
    return top_k(scores, taken)[1]


def binomial(stream: Stream, n: Array, p: Array, shape: Shape) -> Array:
    rarer = stream.sample(kernels.binomial, shape, n, minimum(p, 1 - p))
    return pick(p > 0.5, n.astype(INT32) - rarer, rarer)
