"""Arrays of indices. Those on the host are checked at once, and the others by the GPU."""

from typing import Any

import numpy as np

from ...dtypes import BOOL, INT32, INTEGER_RANGES, HostArray
from ...graph.node import Node
from ...primitives import views
from ...primitives.binary import remainder
from ...primitives.bounds import bounds_of
from ...primitives.comparison import clip
from ...primitives.reduction import SUM, scan
from ...primitives.search import count_below
from ...primitives.unary import cast
from ...schedule.evaluate import evaluate
from ...symbols.sizes import varies
from ..array import Array
from ..conversion import to_node
from ..faults import in_range

READ_MODES = ("raise", "wrap", "clip")
WRITE_MODES = (*READ_MODES, "drop")


def to_indices(operation: str, indices: Any, size: int, axis: int, mode: str = "raise") -> Node:
    """Indices into an axis, as int32. Under "raise" and "drop", negative ones stay negative."""
    given = as_given(indices)
    if given.dtype.kind not in "iu":
        raise IndexError(f"{operation}: indices must be integers, not {given.dtype}")
    if given.size and not size and mode != "drop":
        raise IndexError(f"{operation}: axis {axis} is empty, so every index is out of bounds")
    if mode == "raise":
        message = f"{operation}: index {{}} is out of bounds for axis {axis}"
        message += "" if varies(size) else f" with size {size}"
        return to_places(given, -size, size - 1, IndexError, message)
    node = to_node(given)
    if mode == "wrap":
        return cast(remainder(node if node.dtype.itemsize >= 4 else cast(node, INT32), size), INT32)
    return clip(saturated(node), 0, size - 1) if mode == "clip" else saturated(node)


def saturated(x: Node) -> Node:
    """Integers as int32, with any that do not fit at its ends."""
    limits, (low, high) = INTEGER_RANGES[INT32], bounds_of(x)
    if low not in limits or high not in limits:
        x = clip(x, max(INTEGER_RANGES[x.dtype][0], limits[0]), limits[-1])
    return cast(x, INT32)


def to_places(
    given: Array | HostArray,
    low: int,
    high: int,
    error: type[Exception],
    message: str,
    spared: int | None = None,
) -> Node:
    """Integers as int32, which are checked as by `in_range`: at once, if they are on the host."""
    if isinstance(given, Array):
        return cast(in_range(given._node, low, high, error, message, spared), INT32)
    tested = given if spared is None else given[given != spared]
    for extreme in (int(tested.min()), int(tested.max())) if tested.size else ():
        if not low <= extreme <= high:
            raise error(message.replace("{}", str(extreme)))
    return to_node(given.astype(INT32, copy=False))


def as_given(indices: Any) -> Array | HostArray:
    """Where they are, on the GPU or on the host. An empty list holds integers."""
    if isinstance(indices, Array):
        return indices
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
