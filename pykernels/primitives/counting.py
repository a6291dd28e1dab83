"""What histograms are made of."""

from ..dtypes import FLOAT32, INT32
from ..graph.node import Node
from .core import Result, constant, primitive


@primitive()
def count_keys(keys: Node, *, bins: int) -> Result:
    """For each row of uint32 keys, the count of each number below `bins`."""
    shape = (keys.shape[0], bins)
    return (shape, INT32) if keys.size else constant(0, shape, INT32)


@primitive()
def equal_bins(low: Node, high: Node, *, bins: int) -> Result:
    """The edges between two float32 scalars."""
    return (bins + 1,), FLOAT32


@primitive()
def bin_numbers(edges: Node, x: Node) -> Result:
    """Each float32's bin among edges that are about equally spaced, or else the number of bins."""
    return x.shape, INT32
