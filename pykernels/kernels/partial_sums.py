"""Cuts a long sum of products into parts that separate fragments compute."""

from ..graph.node import Node
from .reduction.reduce import reduce
from .reduction.reducers import SUM
from .views import reshape

_BUSY_FRAGMENTS = 12_000  # fewer leave some of a GPU idle
_LONGEST_LOOP = 2048
_MOST_FRAGMENTS = 2**22  # bounds the memory that the parts take


def count_parts(fragments: int, steps: int, shortest: int) -> int:
    """How many parts to cut `steps` into. A loop under `shortest` is not worth a second pass."""
    to_fill = min(_BUSY_FRAGMENTS // fragments, steps // shortest)
    to_bound = min(-(-steps // _LONGEST_LOOP), _MOST_FRAGMENTS // fragments)
    return max(to_fill, to_bound, 1)


def locate_part(steps: str, parts: str) -> str:
    """GLSL that declares the steps from `first` to `last`, which fall to number `part`."""
    return f"""
        int share = ({steps} + {parts} - 1) / {parts};
        int first = part * share, last = min(first + share, {steps});
    """


def add_parts(parts: Node, axis: int) -> Node:
    if parts.shape[axis] == 1:
        return reshape(parts, shape=parts.shape[:axis] + parts.shape[axis + 1 :])
    return reduce(parts, reducer=SUM[parts.dtype], axes=(axis,))
