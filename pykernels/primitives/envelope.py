"""The lower envelope of parabolas, from which exact distance transforms are made."""

from ..dtypes import INT32
from ..graph.node import Node
from .batching import define_batching
from .core import Result, primitive


@primitive()
def lowest_parabola(heights: Node, curvature: Node, *, axis: int) -> Result:
    """For each `i` along an axis, the first `j` that minimises `heights[j] + c * (i - j)**2`.

    The curvature `c` is a positive scalar. Both are int32, float32 or float64.
    """
    return heights.shape, INT32


define_batching(lambda call, *inputs, axis: call.again(*inputs, axis=axis + 1), lowest_parabola)
