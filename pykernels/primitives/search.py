"""Searching sorted rows."""

from ..dtypes import INT32
from ..graph.node import Node
from .core import Result, constant, primitive


@primitive()
def searchsorted(rows: Node, values: Node, *, side: str) -> Result:
    """Where real values belong in sorted rows of their dtype.

    One row serves all values; with several, the values fall into as many equal parts.
    """
    return (values.shape, INT32) if rows.size else constant(0, values.shape, INT32)


@primitive()
def count_below(keys: Node, *, start: int, stop: int) -> Result:
    """For each number from `start` up to `stop`, how many of the sorted keys are below it.

    The keys are integers, and none is negative.
    """
    return ((stop - start,), INT32) if keys.size else constant(0, (stop - start,), INT32)
