"""Sliding dot products of two vectors, in any real dtype."""

from ..graph.node import Node
from .batching import along_new_axis, define_batching
from .core import Result, define_gradient, primitive
from .views import flip


@primitive()
def correlate(signal: Node, taps: Node, *, before: int, size: int) -> Result:
    """Element i sums `signal[i - before + k] * taps[k]` wherever both exist.

    Any leading axes are the same in both.
    """
    return (*signal.shape[:-1], size), signal.dtype


define_gradient(
    correlate,
    lambda dy, y, signal, taps, before, size: correlate(
        dy, flip(taps, taps.ndim - 1), before=taps.shape[-1] - 1 - before, size=signal.shape[-1]
    ),
    lambda dy, y, signal, taps, before, size: correlate(
        signal, dy, before=before, size=taps.shape[-1]
    ),
)
define_batching(along_new_axis, correlate)
