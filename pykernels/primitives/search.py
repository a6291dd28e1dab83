"""Searching sorted rows."""

from ..dtypes import INT32, UINT32
from ..graph.node import Node
from .batching import Call, define_batching
from .core import Result, constant, primitive
from .sequences import integer_sequence
from .unary import cast
from .views import broadcast, reshape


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


def _search_each(call: Call, rows: Node, values: Node, *, side: str) -> Node:
    is_one_row = not call.mapped[0] and rows.size == rows.shape[-1]
    return call.again(*((rows, values) if is_one_row else call.stacked(rows, values)))


def _count_each(call: Call, keys: Node, *, start: int, stop: int) -> Node:
    numbers = integer_sequence(size=stop - start, start=start, dtype=UINT32)
    rows = reshape(cast(keys, UINT32), shape=(call.size, keys.size // call.size))
    return searchsorted(rows, broadcast(numbers, shape=(call.size, numbers.size)), side="left")


define_batching(_search_each, searchsorted)
define_batching(_count_each, count_below)
