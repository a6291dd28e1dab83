"""Reductions along a first axis, by any function of two arrays, out of its own calls.

Those by pairs need a function whose order and grouping do not matter. Their work is linear, in
about log2(n) steps.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from ..dtypes import INT32
from .array import Array
from .creation import arange
from .elementwise import where
from .manipulation import take

Combine: TypeAlias = Callable[[Array, Array], Array]

MOST_STEPS = 4096  # each is a call in Python


def rows(x: Array, places: Array) -> Array:
    """A place beyond either end gives that end."""
    return take(x, places, 0, mode="clip")


def _choose_rows(condition: Array, a: Array, b: Array) -> Array:
    return where(condition.reshape(-1, *(1,) * (b.ndim - 1)), a, b)


def _paired(combine: Combine, x: Array) -> Array:
    """Half as many rows. An odd last one stays as it is."""
    firsts = 2 * arange((len(x) + 1) // 2, dtype=INT32)
    first = rows(x, firsts)
    return _choose_rows(firsts + 1 < len(x), combine(first, rows(x, firsts + 1)), first)


def total_by_pairs(combine: Combine, x: Array) -> Array:
    while len(x) > 1:
        x = _paired(combine, x)
    return x[0].copy()


def running_by_pairs(combine: Combine, x: Array) -> Array:
    if len(x) < 2:
        return x
    places = arange(len(x), dtype=INT32)
    whole_pairs = rows(running_by_pairs(combine, _paired(combine, x)), (places - 1) >> 1)
    totals = _choose_rows(places & 1 == 1, whole_pairs, combine(whole_pairs, x))
    return _choose_rows(places == 0, x, totals)


def spans_by_pairs(combine: Combine, x: Array, starts: Array, stops: Array) -> Array:
    """The total of each `x[start:stop]`, or `x[start]` if that is empty. Spans may overlap.

    A span gives up an unpaired row at either end, and the rest is a span of the pairs.
    """
    totals, starts = rows(x, starts), starts + 1
    for _ in range((len(x) - 1).bit_length()):
        for is_unpaired, place in ((starts & 1 == 1, starts), (stops & 1 == 1, stops - 1)):
            joined = combine(totals, rows(x, place))
            totals = _choose_rows(is_unpaired & (starts < stops), joined, totals)
        x, starts, stops = _paired(combine, x), (starts + 1) >> 1, stops >> 1
    return totals


def steps(operation: str, count: int) -> range:
    """For a function that must take its elements one after another."""
    if count > MOST_STEPS:
        raise ValueError(
            f"{operation} takes its elements one after another, so at most {MOST_STEPS} of them, "
            f"not {count}"
        )
    return range(count)


def running_in_turn(operation: str, combine: Combine, x: Array) -> Iterator[Array]:
    total = x[0]
    for place in steps(operation, len(x)):
        yield (total := combine(total, x[place]) if place else total.copy())


def spans_in_turn(operation: str, combine: Combine, x: Array, starts: Array, stops: Array) -> Array:
    """As `spans_by_pairs`, for any function. It reads back the length of the longest."""
    totals = rows(x, starts)
    for step in steps(operation, int((stops - starts).max(initial=0)))[1:]:
        is_inside = starts + step < stops
        totals = _choose_rows(is_inside, combine(totals, rows(x, starts + step)), totals)
    return totals
