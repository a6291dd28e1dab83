"""A pending graph with its data left out: the key under which its schedule is kept."""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple, TypeAlias

from ..dtypes import DType, Shape
from ..flags import Settings
from ..glsl.group import Operation
from .node import Node


class Entry(NamedTuple):
    operation: Operation
    inputs: tuple[int, ...]
    shape: Shape
    dtype: DType
    settings: Settings
    was_fused: bool


# Entries as plain tuples, which are quicker to make, and the positions of the wanted ones.
Structure: TypeAlias = tuple[
    tuple[tuple[Operation, tuple[int, ...], Shape, DType, Settings, bool], ...], tuple[int, ...]
]

_by_age = attrgetter("serial")


def describe(targets: Iterable[Node]) -> tuple[list[Node], Structure]:
    """The targets and all that they wait for, inputs first, and the structure of that graph."""
    wanted = list(targets)
    found = set(wanted)
    pending = wanted.copy()
    while pending:
        for source in pending.pop().inputs:
            if source not in found:
                found.add(source)
                pending.append(source)
    nodes = sorted(found, key=_by_age)
    position = {node: index for index, node in enumerate(nodes)}
    entries = tuple(
        [
            (node.buffers[0].layout, (), node.shape, node.dtype, node.settings, False)
            if node.buffers
            else (
                node.operation,
                tuple([position[source] for source in node.inputs]),
                node.shape,
                node.dtype,
                node.settings,
                node.was_fused,
            )
            for node in nodes
        ]
    )
    return nodes, (entries, tuple([position[node] for node in wanted]))
