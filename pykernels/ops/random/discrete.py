"""Random integers and indices."""

from typing import Any

import numpy as np

from ...dtypes import (
    BOOL,
    INT32,
    INT64,
    INTEGER_RANGES,
    UINT32,
    UINT64,
    DType,
    HostArray,
    Shape,
)
from ...primitives import random as kernels
from ...primitives.bounds import bounds_of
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
    if high.__class__ is int and not endpoint:  # no dtype holds 2 ** 64
        first, span = _checked_range(low, high - 1, dtype, 0, high)
    else:
        first, span = _checked_range(low, high, dtype, int(not endpoint), high)
    drawn = stream.integers_up_to(span, sample_shape("integers", size, first, span))
    return (first + drawn.astype(first.dtype)).astype(dtype)


def _checked_range(
    low: Any, end: Any, dtype: DType, excess: int, high: ArrayLike
) -> tuple[Array, Array]:
    """The first value, and the unsigned distance to the last, which is `excess` before `end`."""
    limits = range(2) if dtype == BOOL else INTEGER_RANGES[dtype]
    is_plain = type(low) is int and type(end) is int  # the usual case, without NumPy's overhead
    if is_plain and limits[0] <= low <= (last := end - excess) <= limits[-1]:
        held, unsigned = _working_dtypes(low, last, dtype)
        return Array(constant(low, (), held)), Array(constant(last - low, (), unsigned))
    if not (isinstance(low, Array) or isinstance(end, Array)):
        starts, ends = np.asarray(low), np.asarray(end)
        if np.any(starts >= ends if excess else starts > ends):
            raise ValueError(f"integers: there is no integer from low={low!r} to high={high!r}")
        if np.any(starts < limits[0]) or np.any(ends > limits[-1] + excess):
            raise ValueError(f"integers: low={low!r} to high={high!r} does not fit in {dtype}")
        first, end = _to_integers(starts), _to_integers(ends)
    else:
        first, end = (
            x if isinstance(x, Array) else _to_integers(np.asarray(x)) for x in (low, end)
        )
        is_bad = (first >= end if excess else first > end) | (first < limits[0])
        is_bad |= end > limits[-1] + excess
        message = f"integers: low to high holds no integer, or does not fit in {dtype}"
        first = refuse_where(is_bad, first, ValueError, message)
    least = bounds_of(first._node)[0] if first.dtype.kind in "biu" else limits[0]
    most = bounds_of(end._node)[1] - excess if end.dtype.kind in "biu" else limits[-1]
    held, unsigned = _working_dtypes(max(least, limits[0]), min(most, limits[-1]), dtype)
    first = first.astype(held)
    return first, (maximum(first, end.astype(held) - excess) - first).astype(unsigned)


def _to_integers(data: HostArray) -> Array:
    return asarray(data, UINT64 if data.max(initial=0) >= 2**63 else INT64)


def _working_dtypes(least: int, most: int, dtype: DType) -> tuple[DType, DType]:
    """For values in this range, and for distances among them: 32 bits where those are enough."""
    is_small = least in INTEGER_RANGES[INT32] and most in INTEGER_RANGES[INT32]
    return INT32 if is_small else dtype, UINT32 if most - least < 2**32 else UINT64


def distinct_indices(stream: Stream, count: int, taken: int, lines: Shape = ()) -> Array:
    """The first `taken` of a permutation of range(count), along a last axis, for each line."""
    if count > 2**30:
        raise ValueError(f"at most 2 ** 30 items can be permuted, not {count}")
    places = arange(taken, dtype=INT32)
    return stream.sample(kernels.shuffled_place, (*lines, 1), places, asarray(count, INT32))


def weighted_indices(stream: Stream, weights: Array, taken: int) -> Array:
    """For each row of weights, `taken` indices into it.

    Integer weights have exact running totals, so an item of weight 0 is never drawn.
    """
    tickets = rint(weights / sum(weights, -1, keepdims=True) * _TICKETS).astype(UINT32)
    totals = cumsum(tickets, -1, UINT32)
    shape = (*weights.shape[:-1], taken)
    drawn = stream.integers_up_to(totals[..., -1:] - 1, shape)
    return minimum(search_rows("choice", totals, drawn, "right"), weights.shape[-1] - 1)


def distinct_weighted_indices(stream: Stream, weights: Array, taken: int) -> Array:
    """The winners of a race between exponential times, whose rates are the weights."""
    scores = log(weights) - log(-log(stream.open_uniforms(weights.shape, weights.dtype)))
    return top_k(scores, taken)[1]


def binomial(stream: Stream, n: Array, p: Array, shape: Shape) -> Array:
    rarer = stream.sample(kernels.binomial, shape, n, minimum(p, 1 - p))
    return pick(p > 0.5, n.astype(INT32) - rarer, rarer).astype(INT64)
