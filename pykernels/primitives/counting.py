"""What histograms are made of."""

from ..dtypes import FLOAT32, INT32, DType, Shape
from ..graph.node import Node
from .core import Result, constant, primitive, primitive_of_several


@primitive()
def count_keys(keys: Node, *, bins: int) -> Result:
    """For each row of uint32 keys, the count of each number below `bins`."""
    shape = (keys.shape[0], bins)
    return (shape, INT32) if keys.size else constant(0, shape, INT32)


@primitive_of_several()
def equal_bins(low: Node, high: Node, *, bins: int) -> tuple[Shape, tuple[DType, ...]]:
    """The edges as float32, and the least value in the dtype of `low` that reaches each."""
    return (bins + 1,), (FLOAT32, low.dtype)
