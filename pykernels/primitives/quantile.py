"""Where a quantile lies in a sorted row, whose length may be known only to the GPU."""

import math

import numpy as np

from ..dtypes import FLOAT32, FLOAT64, INT32, UINT32, DType, HostArray, Shape
from ..graph.node import Node
from .batching import along_new_axis, define_batching
from .core import primitive_of_several

METHODS = ("linear", "midpoint", "lower", "higher", "nearest")


def to_fixed_point(q: HostArray) -> HostArray:
    """Each float64 from 0 to 1 as four words, the least first: three of fraction, and the whole.

    So a quantile of float32 data finds NumPy's places without compiling any doubles.
    """
    scaled = np.floor(q.reshape(-1, 1) * 2.0 ** np.array([96, 64, 32, 0]))
    words: HostArray = np.fmod(scaled, 2.0**32).astype(UINT32)
    return words


@primitive_of_several()
def quantile_places(counts: Node, q: Node, *, method: str) -> tuple[Shape, tuple[DType, ...]]:
    """Lower and upper positions, and the upper's weight, for each count (rows) and `q` (columns).

    `q` is 1-D floats, or comes from `to_fixed_point`. Any axes before those lead `counts` too.
    """
    *stack, columns = q.shape if q.dtype.kind == "f" else q.shape[:-1]
    shape = (*stack, math.prod(counts.shape[len(stack) :]), columns)
    return shape, (INT32, INT32, FLOAT64 if q.dtype is FLOAT64 else FLOAT32)


define_batching(along_new_axis, quantile_places)
