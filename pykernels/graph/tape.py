"""Records the operations on values that are being differentiated. It knows no operation itself."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from .node import Node

# From the outputs' gradients and the positions of some inputs, to those inputs' gradients.
Pullback: TypeAlias = Callable[[Sequence[Node], Sequence[int]], Sequence[Node | None]]


class Record(NamedTuple):
    name: str
    inputs: Sequence[Node]
    outputs: Sequence[Node]
    pullback: Pullback | None  # None where the operation has no rule
    is_pure: bool = True  # whether the pullback may be run just to see what it reads


class Tape:
    """A flat list, so that neither walking nor freeing it recurses."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self.tracked: set[Node] = set()
        self.examined = 0  # how many records have had their residuals stored

    def add(self, record: Record) -> None:
        self.records.append(record)
        self.tracked.update(filter(is_differentiable, record.outputs))

    def positions_tracked(self, record: Record) -> list[int]:
        return [place for place, node in enumerate(record.inputs) if node in self.tracked]


active: list[Tape] = []  # outermost first
unfinished: list[Tape] = []  # those too that are paused, or are being played backwards


def is_differentiable(node: Node) -> bool:
    return node.dtype.kind in "fc" and node.size > 0


def tracking(nodes: Sequence[object]) -> list[Tape]:
    return [tape for tape in active if not tape.tracked.isdisjoint(nodes)]


@contextmanager
def listening(tapes: Sequence[Tape]) -> Iterator[None]:
    """Only these tapes record, for the length of a block."""
    before = active.copy()
    active[:] = tapes
    try:
        yield
    finally:
        active[:] = before
