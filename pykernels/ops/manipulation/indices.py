"""Arrays of indices: those on the host are checked, and those on the GPU are never read.

On the GPU a negative index counts from the end. Then reads clamp into range, and writes out of
range are dropped.
"""

from typing import Any

import numpy as np

from ...dtypes import BOOL, INT32, UINT32, HostArray
from ...graph.node import Node
from ...primitives import views
from ...primitives.binary import maximum, minimum, remainder
from ...primitives.reduction import SUM, scan
from ...primitives.search import count_below
from ...primitives.unary import cast
from ...schedule.evaluate import evaluate
from ..array import Array
from ..conversion import to_node


def to_indices(operation: str, indices: Any, size: int, axis: int, mode: str = "raise") -> Node:
    """Indices into an axis, as int32. `mode` is that of `take`."""
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"{operation}: the mode is 'raise', 'wrap' or 'clip', not {mode!r}")
    given = indices if isinstance(indices, Array) else host_indices(indices)
    if given.dtype.kind not in "iu":
        raise IndexError(f"{operation}: indices must be integers, not {given.dtype}")
    if mode == "raise" and given.size and not isinstance(given, Array):
        for extreme in (int(given.min()), int(given.max())):
            if not -size <= extreme < size:
                raise IndexError(
                    f"{operation}: index {extreme} is out of bounds for axis {axis} "
                    f"with size {size}"
                )
        given = given.astype(INT32, copy=False)
    if given.size and not size:
        raise IndexError(f"{operation}: axis {axis} is empty, so every index is out of bounds")
    node = to_node(given)
    if mode == "wrap":
        return cast(remainder(node if node.dtype == UINT32 else cast(node, INT32), size), INT32)
    node = cast(minimum(node, 2**31 - 1) if node.dtype == UINT32 else node, INT32)
    return maximum(node, 0) if mode == "clip" else node


def host_indices(indices: Any) -> HostArray:
    data = np.asarray(indices)
    is_untyped = data.size == 0 and not isinstance(indices, np.ndarray)
    return data.astype(INT32) if is_untyped else data


def count_true(mask: Array) -> tuple[Array, int]:
    """The running count of a flattened mask's true elements, and their number: it reads back."""
    flat = cast(cast(views.reshape(mask._node, shape=(mask.size,)), BOOL), INT32)
    if not mask.size:
        return Array(flat), 0
    counts = Array(scan(flat, reducer=SUM, axis=0))
    evaluate([counts._node])
    return counts, int(counts[-1])


def true_positions(mask: Array | HostArray) -> Node:
    """The flat indices of the elements that are not zero."""
    if not isinstance(mask, Array):
        return to_node(np.flatnonzero(mask).astype(INT32, copy=False))
    counts, total = count_true(mask)
    return count_below(counts._node, start=1, stop=total + 1)
