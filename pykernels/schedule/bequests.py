"""Lets a launch of threads write in the memory of a stored array that nothing else can see."""

from collections.abc import Mapping, Sequence
from sys import getrefcount
from types import SimpleNamespace
from typing import Any, NoReturn

from ..backends.layout import Layout
from ..backends.pool import Buffer
from ..errors import OutOfMemoryError
from ..graph.node import Node
from .routine import Routine


class _Spent:
    """Takes a buffer's place, so that a launch that was interrupted is not made twice on it."""

    shelf = SimpleNamespace(pool=None)

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def check_usable(self, pool: object) -> NoReturn:
        raise RuntimeError(
            "this array's data was lost when a kernel that writes to it was interrupted; make the "
            "array again"
        )


def _references(nodes: Sequence[Any], position: int) -> tuple[int, int]:
    return getrefcount(nodes[position]), getrefcount(nodes[position].buffer)


def _references_of_one_use() -> tuple[int, int]:
    """A plan's own lists hold the node and its buffer, and one launch has it as an input."""
    inputs = (SimpleNamespace(buffer=object()),)
    buffers = [inputs[0].buffer]  # noqa: F841
    return _references([*inputs], 0)


_OF_ONE_USE = _references_of_one_use()


def run_bequeathing(
    routine: Routine,
    nodes: Sequence[Node],
    heirs: Mapping[int, int],
    buffers: Sequence[Buffer],
    numbers: Sequence[Any],
) -> list[Buffer]:
    """`heirs` gives the slot that may take the memory of the leaf at each of some positions."""
    free = [position for position in heirs if _references(nodes, position) == _OF_ONE_USE]
    gifts = {heirs[position]: nodes[position].buffer for position in free}
    for position in free:
        nodes[position].buffer = _Spent(nodes[position].buffer.layout)
    try:
        return routine.run(buffers, numbers, gifts)
    except OutOfMemoryError:  # which comes before any draw
        for position in free:
            nodes[position].buffer = gifts[heirs[position]]
        raise
