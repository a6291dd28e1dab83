"""Writes down the operations of a loop's body, and makes them again on other values."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Protocol, TypeVar

from ..graph.node import Node
from .bounds import bounds_of
from .core import apply
from .stand_ins import Equation, Equations, staged


class _Operation(Protocol):
    @property
    def outputs(self) -> Sequence[object]: ...


_Kind = TypeVar("_Kind", bound=_Operation)


class Stage(Equations):
    def stage(self, node: Node) -> Node:
        """The result holds no other node, so a body of any length is a flat list."""
        operation, settings = node.operation, node.settings
        description = node.shape, node.dtype, node.values, node.attributes

        def compute(*inputs: Node) -> list[Node]:
            made = apply(operation, inputs, *description)
            made.settings = settings
            return [made]

        result = staged(node.shape, node.dtype)
        result.checks = node.checks
        if node.dtype.kind in "iu":
            result.bounds = bounds_of(node)
        self.append(Equation(node.inputs, [result], compute))
        return result


def split_off(
    operations: list[_Kind],
    start: int,
    sources: Iterable[object],
    reads: Callable[[_Kind], Iterable[object]] = attrgetter("inputs"),
) -> list[_Kind]:
    """Remove and return those from `start` on that depend on the sources."""
    varying, dependent, others = set(sources), [], []
    for each in operations[start:]:
        if varying.isdisjoint(reads(each)):
            others.append(each)
        else:
            dependent.append(each)
            varying.update(each.outputs)
    operations[start:] = others
    return dependent


def needed_for(results: Iterable[Node], equations: Sequence[Equation]) -> list[Equation]:
    wanted, kept = set(results), []
    for equation in reversed(equations):
        if not wanted.isdisjoint(equation.outputs):
            wanted.update(equation.inputs)
            kept.append(equation)
    return kept[::-1]
