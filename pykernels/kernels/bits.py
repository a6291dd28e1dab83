"""The same bytes under another dtype."""

from ..dtypes import DType
from ..graph.node import Node
from ..primitives.bits import same_memory
from .build import lowers, reinterpret


@lowers(same_memory)
def _same_memory(x: Node, *, dtype: DType) -> Node:
    return reinterpret(x, shape=(x.size * x.dtype.itemsize // dtype.itemsize,), dtype=dtype)
