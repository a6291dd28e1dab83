"""Records the operations on values that are being differentiated. It knows no operation itself."""

import functools
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any, NamedTuple, ParamSpec, TypeAlias

from .. import primitives
from ..dtypes import BOOL
from ..graph.node import Node
from ..scopes import setting
from .batching import for_every_example, stacked
from .core import constant, copy, listener
from .stand_ins import EXAMPLE, STAGED, Batch, Equations, batches_of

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

    def append(self, record: Record) -> None:
        """`record` is of nodes as this tape sees them."""
        self.records.append(record)
        self.tracked.update(filter(is_differentiable, record.outputs))

    def add(self, record: Record) -> None:
        """`record` is of nodes as the running function sees them."""
        for batch in reversed(self._within()):
            if any(map(batch.maps, (*record.inputs, *record.outputs))):
                record = _of_wholes(record, batch)
        self.append(record)

    def view_of(self, x: Node) -> Node:
        """The whole of an example, for each vmap that began after this tape did."""
        while x.operation is EXAMPLE and any(batch.maps(x) for batch in self._within()):
            (x,) = x.inputs
        return x

    def tracks_any(self, nodes: Iterable[Node]) -> bool:
        return not self.tracked.isdisjoint(map(self.view_of, nodes))

    def _within(self) -> list[Batch]:
        return [batch for batch, outside in _current().levels if self in outside]

    def positions_tracked(self, record: Record) -> list[int]:
        return [place for place, node in enumerate(record.inputs) if node in self.tracked]


class Level(NamedTuple):
    """An open vmap. Tapes that began `outside` it see wholes, and later ones see examples."""

    batch: Batch
    outside: frozenset[Tape]


class _Listening(NamedTuple):
    """The tapes that record and the vmaps, outermost first, and the equations of loops' bodies."""

    tapes: tuple[Tape, ...] = ()
    levels: tuple[Level, ...] = ()
    equations: Equations | None = None

    def __call__(self, node: Node) -> Node:
        tapes, levels, equations = self
        result = node
        for depth in reversed(range(len(levels))):
            batch, outside = levels[depth]
            if any(map(batch.maps, node.inputs)):
                outer = tuple(each for each in tapes if each in outside)
                with _hearing(_Listening(outer, levels[:depth], equations)):
                    result = batch.example_of(for_every_example(batch, node))
                tapes = tuple(each for each in tapes if each not in outside)
                break
        else:
            if equations is not None and any(x.operation is STAGED for x in node.inputs):
                result = equations.stage(node)
        record = None
        for tape in tapes:
            if not tape.tracked.isdisjoint(node.inputs) and is_differentiable(node):
                tape.append(record := record or _record_of(node, result))
        return result


_SILENCE = _Listening()
# This task's tapes, with those that are paused or are being played backwards.
unfinished: ContextVar[tuple[Tape, ...]] = ContextVar("unfinished tapes", default=())


def _current() -> _Listening:
    return now if type(now := listener.get()) is _Listening else _SILENCE


def _changed(**fields: Any) -> AbstractContextManager[None]:
    return _hearing(_current()._replace(**fields))


def _hearing(new: _Listening) -> AbstractContextManager[None]:
    hear: Any = None if new == _SILENCE else new
    return setting(listener, hear)


def active() -> Sequence[Tape]:
    return _current().tapes


def listening(tapes: Iterable[Tape]) -> AbstractContextManager[None]:
    """Only these tapes record, for the length of a block."""
    return _changed(tapes=tuple(tapes))


def mapping(*batches: Batch) -> AbstractContextManager[None]:
    """For the length of a block, operations on these batches' examples are made on their wholes."""
    outside = frozenset([*active(), *unfinished.get()])
    others = (level for level in _current().levels if level.batch not in batches)
    return _changed(levels=(*others, *(Level(batch, outside) for batch in batches)))


def open_batches() -> list[Batch]:
    return [level.batch for level in _current().levels]


def staging(equations: Equations) -> AbstractContextManager[None]:
    """For the length of a block, operations on staged nodes are only written down."""
    return _changed(equations=equations)


def open_equations() -> Equations | None:
    return _current().equations


def has_stand_ins() -> bool:
    """Whether a vmapped function or the body of a loop is running."""
    now = _current()
    return bool(now.levels) or now.equations is not None


def is_differentiable(node: Node) -> bool:
    return node.dtype.kind in "fc" and node.size > 0


def tracking(nodes: Sequence[Node]) -> list[Tape]:
    return [tape for tape in active() if tape.tracks_any(nodes)]


def untracked(node: Node) -> Node:
    """The same value as a node of its own, which is on no tape."""
    with listening(()):
        return copy(node)


def mapped_over(batches: Iterable[Batch], x: Node) -> Node:
    """The same value, as an example of each of these open batches."""
    for batch in batches:
        if batch not in batches_of(x) and x.size:
            everywhere = batch.example_of(constant(True, (batch.size,), BOOL))
            x = primitives.comparison.select(everywhere, x, x)
    return x


def _of_wholes(record: Record, batch: Batch) -> Record:
    """An operation on examples, as a tape outside their vmap sees it."""
    name, inputs, outputs, of_example, is_pure = record

    def pullback(gradients: Sequence[Node], positions: Sequence[int]) -> list[Node | None]:
        assert of_example is not None
        with mapping(batch):
            found = of_example(list(map(shared_out, gradients, outputs)), positions)
        return [dx and gathered(dx, inputs[at]) for dx, at in zip(found, positions, strict=True)]

    def shared_out(dy: Node, y: Node) -> Node:
        """That of a result which all examples share is already their sum, so one takes it."""
        if batch.maps(y):
            return batch.example_of(dy)
        numbers = batch.example_of(primitives.sequences.integer_sequence(size=batch.size))
        return primitives.comparison.select(
            primitives.comparison.equal(numbers, 0), dy, constant(0, (), dy.dtype)
        )

    def gathered(dx: Node, x: Node) -> Node:
        whole = stacked(batch, dx)
        if batch.maps(x):
            return whole
        return primitives.reduction.reduce(whole, reducer=primitives.reduction.SUM, axes=(0,))

    return Record(
        name, batch.wholes(inputs), batch.wholes(outputs), of_example and pullback, is_pure
    )


def _record_of(node: Node, result: Node) -> Record:
    operation, inputs = node.operation, node.inputs
    rule, attrs = operation.gradient, operation.keywords(node)

    def pullback(gradients: Sequence[Node], positions: Sequence[int]) -> list[Node | None]:
        return [rule(position, gradients[0], result, *inputs, **attrs) for position in positions]

    name = attrs["kernel"].name if "kernel" in attrs else operation.name
    return Record(name, inputs, [result], pullback if rule else None)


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
