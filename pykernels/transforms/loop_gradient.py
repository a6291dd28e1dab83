"""A loop as the tapes see it: one record, whose pullback is another loop.

That one makes the passes in reverse. Each computes its own values again, from the carried ones
that the first loop kept, so no Python of the user's runs twice and random numbers stay the same.
"""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from ..graph.node import CONSTANT, Node
from ..primitives import tape
from ..primitives.binary import add
from ..primitives.core import constant
from ..primitives.stand_ins import batches_of
from ..primitives.tape import Record, Tape, is_differentiable
from ..primitives.views import move_axis
from .backward import pull_back
from .loop_body import Body, Step, Traced

_Item = TypeVar("_Item")


def loop(
    step: Step,
    init: Sequence[Node],
    xs: Sequence[Node],
    indices: range | None,
    earlier: Traced | None = None,
) -> tuple[list[Node], list[Node]]:
    """The last carried values and the stacks."""
    while True:
        body = Body(step, init, xs, indices, earlier)
        batches = list(map(batches_of, body.next))
        if batches == list(map(batches_of, init)):
            break
        init = list(map(tape.mapped_over, batches, init))  # it began as one that examples share
    trails = {each: trail for each in tape.active() if (trail := _Trail(each, body)).followed_rows}
    finals, stacks = body.run(keeps_history=bool(trails) and indices is not None)
    for each, trail in trails.items():
        each.append(trail.record(each, finals, stacks))
    return finals, stacks[: len(body.rows)]


class _Trail:
    """The part of a body that one tape follows. Its nodes are as that tape sees them."""

    def __init__(self, owner: Tape, body: Body) -> None:
        self._body = body
        self._carried, self._slices = _seen(owner, body.carried), _seen(owner, body.slices)
        self._next, self._rows = _seen(owner, body.next), _seen(owner, body.rows) + self._carried
        self._inner = inner = Tape()
        inner.records = body.records[owner]
        read = [*(x for each in inner.records for x in each.inputs), *self._next, *self._rows]
        self._captured = [x for x in dict.fromkeys(read) if x in owner.tracked]
        pairs = zip([*self._carried, *self._slices], [*body.init, *body.xs], strict=True)
        inner.tracked.update(self._captured, (own for own, x in pairs if owner.tracks_any([x])))
        count = 0
        while count < (count := len(inner.tracked)):  # what one pass reaches, the next is given
            for each in inner.records:
                if not inner.tracked.isdisjoint(each.inputs):
                    inner.tracked.update(filter(is_differentiable, each.outputs))
            inner.tracked.update(_at(self._followed(self._next), self._carried))
        self._followed_carried = self._followed(self._carried)
        self._followed_slices = self._followed(self._slices)
        self.followed_rows = self._followed(self._rows)

    def _followed(self, nodes: Sequence[Node]) -> list[int]:
        return [k for k, x in enumerate(nodes) if x in self._inner.tracked]

    def record(self, owner: Tape, finals: list[Node], stacks: list[Node]) -> Record:
        body, carried = self._body, self._followed_carried
        inputs = _seen(owner, _at(carried, body.init) + _at(self._followed_slices, body.xs))
        inputs += self._captured
        outputs = _seen(owner, _at(carried, finals))
        if body.indices is None:
            return Record("while_loop", inputs, outputs, None)
        self._histories = _with_axes(owner, [*stacks[len(body.rows) :], *body.xs])
        self._stack_axes = [axis for _, axis in _with_axes(owner, stacks)]
        outputs += _seen(owner, _at(self.followed_rows, stacks))
        return Record("scan", inputs, outputs, self._pullback, is_pure=False)

    def _pullback(self, gradients: Sequence[Node], positions: Sequence[int]) -> list[Node | None]:
        body, carried, sliced = self._body, self._followed_carried, self._followed_slices
        count = len(carried)
        if not body.indices:
            return [gradients[at] if at < count else None for at in positions]
        pairs = zip(self.followed_rows, gradients[count:], strict=True)
        seeds = {k: move_axis(dy, self._stack_axes[k], 0) for k, dy in pairs if not _is_zero(dy)}
        seeded = _at(carried, self._next) + _at(seeds, self._rows)
        sources = _at(carried, self._carried) + self._captured + _at(sliced, self._slices)

        def step(_: Node, sums: list[Node], slices: list[Node]) -> tuple[list[Node], list[Node]]:
            given = list(zip(seeded, sums[:count] + slices[len(self._histories) :], strict=True))
            found = pull_back(self._inner, given, sources, keep=True)
            return [*found[:count], *map(add, sums[count:], found[count:])], found[len(sums) :]

        init = [*gradients[:count], *(constant(0, x.shape, x.dtype) for x in self._captured)]
        xs = [*(move_axis(x, axis, 0) for x, axis in self._histories), *seeds.values()]
        earlier = Traced(body.index, self._carried + self._slices, body.equations, body.records)
        sums, stacks = loop(step, init, xs, body.indices[::-1], earlier)
        axes = (axis for _, axis in _at(sliced, self._histories[len(self._carried) :]))
        for_xs = (move_axis(x, 0, axis) for x, axis in zip(stacks, axes, strict=True))
        return [*_at(positions, [*sums[:count], *for_xs, *sums[count:]])]


def _seen(owner: Tape, nodes: Iterable[Node]) -> list[Node]:
    return list(map(owner.view_of, nodes))


def _with_axes(owner: Tape, stacks: Iterable[Node]) -> list[tuple[Node, int]]:
    """Each with the axis of the passes: a tape outside a vmap sees the batch's in front of it."""
    return [(seen := owner.view_of(x), seen.ndim - x.ndim) for x in stacks]


def _at(places: Iterable[int], items: Sequence[_Item]) -> list[_Item]:
    return [items[k] for k in places]


def _is_zero(x: Node) -> bool:
    return x.operation is CONSTANT and type(x.values) is tuple and not any(x.values)
