"""Sliding dot products of two vectors, in any real dtype."""

from ..graph.node import Node
from .core import Result, define_gradient, primitive
from .views import flip


@primitive()
def correlate(signal: Node, taps: Node, *, before: int, size: int) -> Result:
    """Element i sums `signal[i - before + k] * taps[k]` wherever both exist."""
    return (size,), signal.dtype


define_gradient(
    correlate,
    lambda dy, y, signal, taps, before, size: correlate(
        dy, flip(taps, 0), before=taps.size - 1 - before, size=signal.size
    ),
    lambda dy, y, signal, taps, before, size: correlate(signal, dy, before=before, size=taps.size),
)
