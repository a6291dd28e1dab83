"""Arrays of indices: those on the host are checked, and those on the GPU are never read.

On the GPU a negative index counts from the end. Then reads clamp into range, and writes out of
range are dropped.
"""

from typing import Any

import numpy as np

from ...dtypes import INT32, UINT32, HostArray
from ...graph.node import Node
from ...kernels.binary import minimum
from ...kernels.unary import cast
from ..array import Array
from ..conversion import to_node


def to_indices(operation: str, indices: Any, size: int, axis: int) -> Node:
    """Indices into an axis, as int32."""
    if not isinstance(indices, Array):
        data = host_integers(operation, indices)
        if data.size:
            for extreme in (int(data.min()), int(data.max())):
                if not -size <= extreme < size:
                    raise IndexError(
                        f"{operation}: index {extreme} is out of bounds for axis {axis} with size "
                        f"{size}"
                    )
        return to_node(data.astype(INT32, copy=False))
    node = indices._node
    if node.dtype.kind not in "iu":
        raise IndexError(f"{operation}: indices must be integers, not {node.dtype}")
    if node.size and not size:
        raise IndexError(f"{operation}: axis {axis} is empty, so every index is out of bounds")
    return cast(minimum(node, 2**31 - 1) if node.dtype == UINT32 else node, INT32)


def host_integers(operation: str, indices: Any) -> HostArray:
    data = np.asarray(indices)
    if data.size == 0 and not isinstance(indices, np.ndarray):
        return data.astype(INT32)  # an empty list has no dtype of its own
    if data.dtype.kind not in "iu":
        raise IndexError(f"{operation}: indices must be integers, not {data.dtype}")
    return data
