"""Differences, and points between two ends, that neither wrap nor overflow on the way."""

from ...defaults import default_float
from ...dtypes import FLOAT64, INT32, INT64
from ...graph.node import Node
from ...primitives import binary, statistics, unary
from ...primitives.small_integers import narrowed
from ..array import Array
from ..conversion import to_inexact
from ..promotion import promote
from .logic import where


def difference(a: Array, b: Array) -> Array:
    """a - b as floats. Integers neither wrap nor round before they are subtracted."""
    if a.dtype.kind in "fc" or b.dtype.kind in "fc":
        return a - b
    a, b = (Array(narrowed(x._node)) for x in (a, b))
    is_long = 8 in (a.itemsize, b.itemsize)
    signed, exact, bits = (INT64, FLOAT64, 32) if is_long else (INT32, default_float(), 16)

    def halves(x: Array) -> list[Node]:
        x = x.astype(signed) if x.itemsize < signed.itemsize else x
        return [unary.cast(half._node, signed) for half in (x >> bits, x & (1 << bits) - 1)]

    high, low = (unary.cast(gap, exact) for gap in map(binary.subtract, halves(a), halves(b)))
    return Array(unary.cast(binary.add(binary.multiply(high, 2.0**bits), low), default_float()))


def half_difference(a: Array, b: Array) -> Array:
    """`difference` over 2, which cannot overflow."""
    if a.dtype.kind in "iu" or b.dtype.kind in "iu":  # which are too small to overflow a float
        return difference(a, b) * 0.5
    return Array(statistics.half_difference(*promote(to_inexact(a), to_inexact(b))))


def interpolate(start: Array, stop: Array, done: Array, left: Array) -> Array:
    """The point that is the fraction `done` of the way, with `left` to go. Both ends are exact."""
    span = stop - start
    is_finite = Array(unary.isfinite(span._node))
    span = where(is_finite, span, 0)
    from_nearer = where(done < 0.5, start + span * done, stop - span * left)
    weighted = where(left == 0, 0, start) * left + where(done == 0, 0, stop) * done
    return where(is_finite, from_nearer, weighted)
