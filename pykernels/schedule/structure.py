"""A pending graph with its data left out: the key under which its plans are kept."""

from collections.abc import Sequence
from operator import attrgetter
from sys import getrefcount
from typing import Any, NamedTuple, TypeAlias

from ..dtypes import FLOAT32, DType, Shape
from ..flags import Settings
from ..graph.node import CONSTANT, DATA, Attributes, Node
from ..primitives.compact import only_widens


class Entry(NamedTuple):
    """For data that is in memory, the operation is its layout, and the attributes are whether it
    came from outside any plan."""

    operation: Any
    attributes: Attributes | bool
    inputs: tuple[int, ...]
    shape: Shape
    dtype: DType
    settings: Settings
    was_fused: bool
    is_held: bool  # by anything outside this graph, which may ask for it later


# Entries as plain tuples, which are quicker to make, and then the positions of the wanted ones.
Structure: TypeAlias = tuple[tuple[Any, ...], ...]

_by_age = attrgetter("serial")


def count_uses(targets: Sequence[Node]) -> dict[Node, int]:
    """The targets and all that they wait for, each with how often it is an input."""
    uses = dict.fromkeys(targets, 0)
    pending = list(uses)
    for node in pending:
        for source in node.inputs:
            if source in uses:
                uses[source] += 1
            else:
                uses[source] = 1
                pending.append(source)
    return uses


def _count_references(uses: dict[Node, int]) -> tuple[list[Node], list[int]]:
    nodes = sorted(uses, key=_by_age)
    return nodes, list(map(getrefcount, nodes))


# What counting adds. Only speed depends on these counts being right.
(_OWN_REFERENCES,) = _count_references({Node(DATA, (), (), FLOAT32): 0})[1]


def describe(targets: Sequence[Node]) -> tuple[list[Node], Structure]:
    """The targets and all that they wait for, inputs first, and the structure of that graph."""
    uses = count_uses(targets)
    nodes, references = _count_references(uses)
    entries: list[tuple[Any, ...]] = []
    position_of = uses.__getitem__  # each count gives way to a position
    for position, node in enumerate(nodes):
        operation, inputs = node.operation, node.inputs
        if node.buffer is None or operation is CONSTANT:
            is_held = references[position] - uses[node] > _OWN_REFERENCES
            entries.append(
                (
                    operation,
                    node.attributes,
                    tuple(map(position_of, inputs)) if inputs else (),
                    node.shape,
                    node.dtype,
                    node.settings,
                    node.was_fused,
                    is_held and operation is not CONSTANT,
                )
            )
        else:
            layout, is_data = node.buffer.layout, operation is DATA
            entries.append((layout, is_data, (), node.shape, node.dtype, None, False, False))
        uses[node] = position
    entries.append(tuple(map(position_of, targets)))
    return nodes, tuple(entries)


def for_a_trace(nodes: Sequence[Node], structure: Structure) -> Structure:
    """A widened weight counts as held by nothing, since what a trace stores lasts as it does."""
    entries = (
        (*entry[:-1], False) if entry[-1] and only_widens(node) else entry
        for node, entry in zip(nodes, structure, strict=False)
    )
    return (*entries, structure[-1])
