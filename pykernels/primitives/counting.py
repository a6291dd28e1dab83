"""What histograms are made of."""

from ..dtypes import FLOAT32, INT32
from ..graph.node import Node
from .batching import Call, along_first_axis, along_new_axis, define_batching
from .binary import bitwise_and, minimum, subtract
from .comparison import less, less_equal, select
from .core import Result, constant, primitive
from .search import searchsorted


@primitive()
def count_keys(keys: Node, *, bins: int) -> Result:
    """For each row of uint32 keys, the count of each number below `bins`."""
    shape = (keys.shape[0], bins)
    return (shape, INT32) if keys.size else constant(0, shape, INT32)


@primitive()
def equal_bins(low: Node, high: Node, *, bins: int) -> Result:
    """The edges between two float32s, for each pair in two arrays of one shape."""
    return (*low.shape, bins + 1), FLOAT32


@primitive()
def bin_numbers(edges: Node, x: Node) -> Result:
    """Each float32's bin among edges that are about equally spaced, or else the number of bins."""
    return x.shape, INT32


def _bin_each(call: Call, edges: Node, x: Node) -> Node:
    if not call.mapped[0]:
        return call.again(edges, x)
    (x,), bins = call.stacked(x, first=1), edges.shape[1] - 1
    reached, passed = (searchsorted(edges, x, side=side) for side in ("right", "left"))
    is_inside = bitwise_and(less(0, reached), less_equal(passed, bins))
    return select(is_inside, minimum(subtract(reached, 1), bins - 1), bins)


define_batching(along_first_axis, count_keys)
define_batching(along_new_axis, equal_bins)
define_batching(_bin_each, bin_numbers)
