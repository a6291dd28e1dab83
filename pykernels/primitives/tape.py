"""Records the operations on values that are being differentiated. It knows no operation itself."""

import functools
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any, NamedTuple, ParamSpec, TypeAlias

from ..graph.node import Node
from ..scopes import setting
from .core import copy, listener

_Parameters = ParamSpec("_Parameters")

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


class _Listening(tuple[Tape, ...]):
    """The tapes that record, outermost first."""

    def __call__(self, node: Node) -> Node:
        record = None
        for tape in self:
            if not tape.tracked.isdisjoint(node.inputs) and is_differentiable(node):
                tape.add(record := record or _record_of(node))
        return node


# This task's tapes, with those that are paused or are being played backwards.
unfinished: ContextVar[tuple[Tape, ...]] = ContextVar("unfinished tapes", default=())


def active() -> Sequence[Tape]:
    return tapes if type(tapes := listener.get()) is _Listening else ()


def listening(tapes: Iterable[Tape]) -> AbstractContextManager[None]:
    """Only these tapes record, for the length of a block."""
    return setting(listener, _Listening(tapes) or None)


def is_differentiable(node: Node) -> bool:
    return node.dtype.kind in "fc" and node.size > 0


def tracking(nodes: Sequence[object]) -> list[Tape]:
    return [tape for tape in active() if not tape.tracked.isdisjoint(nodes)]


def untracked(node: Node) -> Node:
    """The same value as a node of its own, which is on no tape."""
    with listening(()):
        return copy(node)


def _record_of(node: Node) -> Record:
    operation, inputs = node.operation, node.inputs
    rule, attrs = operation.gradient, operation.keywords(node)

    def pullback(gradients: Sequence[Node], positions: Sequence[int]) -> list[Node | None]:
        return [rule(position, gradients[0], node, *inputs, **attrs) for position in positions]

    name = attrs["kernel"].name if "kernel" in attrs else operation.name
    return Record(name, inputs, [node], pullback if rule else None)


def with_gradient(
    rule: Callable[..., Node | None],
) -> Callable[[Callable[_Parameters, list[Node]]], Callable[_Parameters, list[Node]]]:
    """Differentiate a function of primitives as a whole, and not by its parts.

    The rule is `rule(position, gradients, results, *inputs, **attributes)`.
    """

    def define(function: Callable[..., list[Node]]) -> Callable[..., list[Node]]:
        @functools.wraps(function)
        def call(*inputs: Node, **attrs: Any) -> list[Node]:
            if not (tapes := tracking(inputs)):
                return function(*inputs, **attrs)
            with listening(()):
                results = list(map(copy, function(*inputs, **attrs)))

            def pullback(gradients: Sequence[Node], positions: Sequence[int]) -> list[Node | None]:
                return [rule(at, gradients, results, *inputs, **attrs) for at in positions]

            for tape in tapes:
                tape.add(Record(function.__name__, inputs, results, pullback))
            return results

        return call

    return define
