"""Traces the body of a loop once, on staged nodes, and runs it.

The open tapes listen to the body as to anything else, and their records of it are then cut out.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from ..dtypes import INT32
from ..graph.faults import NO_CHECKS, Check
from ..graph.node import Node
from ..primitives import tape
from ..primitives.bounds import bounds_of
from ..primitives.comparison import select
from ..primitives.faults import depending_on
from ..primitives.staging import Stage, split_off
from ..primitives.stand_ins import (
    Equation,
    Pass,
    batches_of,
    example_in,
    is_staged,
    openings,
    passes,
    staged,
    whole_of,
)
from ..primitives.tape import Record, Tape, is_differentiable
from ..primitives.views import move_axis
from ..schedule.verdicts import joined, open_checks, verdicts
from ..scopes import setting
from .passes import Passes, greatest

# From the pass's index, the carried values and the slices, to the next values and the stacks' rows.
Step: TypeAlias = Callable[[Node, list[Node], list[Node]], tuple[list[Node], list[Node]]]


class Traced(NamedTuple):
    """What a loop that goes backwards takes over from the one that went forwards."""

    counter: Node
    slices: list[Node]
    equations: list[Equation]
    records: Mapping[Tape, list[Record]]


def _carried_like(x: Node) -> Node:
    return example_in(batches_of(x), staged(whole_of(x).shape, x.dtype))


def _slice_of(x: Node) -> Node:
    batches, shape = batches_of(x), whole_of(x).shape
    one = staged((*shape[: len(batches)], *x.shape[1:]), x.dtype)
    if x.dtype.kind in "iu" and x.size:
        one.bounds = bounds_of(x)
    return example_in(batches, one)


class Body:
    """`step` on stand-ins for `init` and for a slice of each of `xs`. `Passes` takes `indices`."""

    def __init__(
        self,
        step: Step,
        init: Sequence[Node],
        xs: Sequence[Node],
        indices: range | None,
        earlier: Traced | None,
    ) -> None:
        self.init, self.xs, self.indices = init, xs, indices
        self.index, known, inherited, records = earlier or Traced(staged((), INT32), [], [], {})
        if indices:
            self.index.bounds = 0, len(indices) - 1
        self.carried = list(map(_carried_like, init))
        self.slices = [*known, *map(_slice_of, xs[len(known) :])]
        equations = Stage() if (outer := tape.open_equations()) is None else outer
        start, starts = len(equations), {each: len(each.records) for each in tape.active()}
        equations += inherited
        for each in starts:
            # Which carried values a tape follows is known only afterwards.
            followed = (one for one, x in zip(self.slices, xs, strict=True) if each.tracks_any([x]))
            each.tracked.update(
                map(each.view_of, filter(is_differentiable, [*self.carried, *followed]))
            )
            for record in records.get(each, ()):
                each.append(record)
        try:
            this = Pass(self.index, next(openings))
            with tape.staging(equations), setting(passes, (*passes.get(), this)):
                self._trace(step)
        finally:
            self._cut_out(equations, start, starts)

    def _trace(self, step: Step) -> None:
        found, self.rows = step(self.index, self.carried, self.slices)
        self.next = [
            tape.mapped_over(batches_of(old), new)
            for old, new in zip(self.carried, found, strict=True)
        ]
        checks = NO_CHECKS.union(*(x.checks for x in (*self.next, *self.rows)))
        own = [each for each in open_checks(checks) if each.verdict and is_staged(each.verdict)]
        # A check that is the same in every pass is made once, outside. It needs a pass to count.
        others = checks.difference(own)
        if self.indices is None:
            counts = self.next[-1]
            waiting = open_checks(others - counts.checks)  # the condition's always count
            own += (_only_if(counts, each) for each in waiting)
            others = others.difference(waiting)
        elif not self.indices:
            others = NO_CHECKS
        self._own_checks, self._other_checks = [joined(own)] if own else [], others

    def _cut_out(self, equations: list[Equation], start: int, starts: dict[Tape, int]) -> None:
        given = [self.index, *self.carried, *self.slices]
        self.equations = split_off(equations, start, map(whole_of, given))
        varying = [*map(whole_of, given), *(x for each in self.equations for x in each.outputs)]
        self.records = WeakKeyDictionary[Tape, list[Record]]()  # a tape will hold this
        for each, first in starts.items():
            self.records[each] = own = split_off(each.records, first, varying, _touched_by)
            each.tracked.difference_update(map(each.view_of, given), *(r.outputs for r in own))
            each.examined = min(each.examined, first)

    def run(self, *, keeps_history: bool) -> tuple[list[Node], list[Node]]:
        """With `keeps_history`, the last stacks hold what each pass was given to carry."""
        rows = [*self.rows, *self.carried * keeps_history]
        given = self.index, _wholes(self.carried), _wholes(self.slices)
        found = _wholes(self.next), _wholes(rows), list(verdicts(self._own_checks))
        every_pass = Passes(self.equations, given, found, self.indices)
        with tape.listening(()):
            xs = [move_axis(whole_of(x), len(batches_of(x)), 0) for x in self.xs]
            results = iter(every_pass.run(_wholes(self.init), xs))
            finals = [next(results) for _ in self.carried]
            stacks = [move_axis(next(results), 0, len(batches_of(x))) for x in rows]
            checks = self._other_checks.union(
                (Check(own.sites, next(results)) for own in self._own_checks),
                *(x.checks for x in (*self.init, *self.xs)),
            )

            def delivered(whole: Node, like: Node) -> Node:
                return example_in(batches_of(like), depending_on(checks, tape.untracked(whole)))

            return list(map(delivered, finals, self.carried)), list(map(delivered, stacks, rows))


def _only_if(counts: Node, check: Check) -> Check:
    """It passes unless the pass counts for some example."""
    assert check.verdict
    return Check(check.sites, select(greatest(whole_of(counts)), check.verdict, 0))


def _wholes(nodes: Iterable[Node]) -> list[Node]:
    return list(map(whole_of, nodes))


def _touched_by(record: Record) -> list[Node]:
    return [*record.inputs, *_wholes(record.inputs), *_wholes(record.outputs)]
