"""Runs the equations of a loop's body. It sees wholes alone: no tape, and no example of a vmap."""

from collections.abc import Sequence

from ..dtypes import BOOL
from ..graph.node import CONSTANT, MAX_DEPTH, Node
from ..primitives import tape
from ..primitives.binary import bitwise_and
from ..primitives.compact import is_compact
from ..primitives.comparison import equal, select
from ..primitives.core import constant, listener, primitive_of
from ..primitives.gather import take
from ..primitives.reduction import MAX, reduce
from ..primitives.staging import needed_for
from ..primitives.stand_ins import Equation, is_stand_in, refuse_to_read, staged
from ..primitives.views import broadcast
from ..schedule.backlog import catch_up
from ..schedule.evaluate import evaluate
from ..schedule.repetition import repeat
from ..scopes import setting


class Passes:
    """A loop, as a function of its first values, the arrays that it slices, and what it captured.

    Without `indices`, it goes on while any element of its last carried value is true.
    """

    def __init__(
        self,
        equations: Sequence[Equation],
        given: tuple[Node, list[Node], list[Node]],
        found: tuple[list[Node], list[Node], list[Node]],
        indices: range | None,
    ) -> None:
        """The equations lead from the index, carried values and slices, to the next carried
        values, the stacks' rows, and the verdict of the body's checks if it has any."""
        self._index, self._carried, self._slices = given
        self._next, self._rows, self._verdicts = found
        self._results = [*self._next, *self._rows, *self._verdicts]
        self._equations, self._indices = needed_for(self._results, equations), indices
        self._last_use = {x: k for k, each in enumerate(self._equations) for x in each.inputs}
        self._last_use |= dict.fromkeys(self._results, -1)
        own = {self._index, *self._carried, *self._slices}
        own.update(x for each in self._equations for x in each.outputs)
        self.captured = [x for x in self._last_use if x not in own]

    def run(self, init: Sequence[Node], xs: Sequence[Node]) -> list[Node]:
        """The last carried values, the stacks and the verdicts. Within a body, they are staged."""
        inputs = [*init, *xs, *self.captured]
        if not (waiting := list(filter(is_stand_in, inputs))):
            return self._compute(*inputs)
        if (equations := tape.open_equations()) is None:
            refuse_to_read(waiting[0])
        outputs = [staged(x.shape, x.dtype) for x in self._of_no_pass(init)]
        equations.append(Equation(inputs, outputs, self._compute))
        return outputs

    def _of_no_pass(self, init: Sequence[Node]) -> list[Node]:
        count = len(self._indices or ())
        stacks = (constant(0, (count, *x.shape), x.dtype) for x in self._rows)
        return [*init, *stacks, *(constant(0, x.shape, x.dtype) for x in self._verdicts)]

    def _compute(self, *inputs: Node) -> list[Node]:
        with setting(listener, None), setting(tape.unfinished, ()):
            results = self._of_no_pass(inputs[: len(self._carried)])
            if self._indices or (self._indices is None and self._carried[-1].size):
                self._repeat(inputs, results)
            return results

    def _repeat(self, inputs: Sequence[Node], results: list[Node]) -> None:
        """Replace those of the results that any pass changes."""
        pairs = zip([*self._carried, *self._slices, *self.captured], inputs, strict=True)
        given = {name: x for name, x in pairs if name in self._last_use}
        first_verdict = len(results) - len(self._verdicts)
        carried = [k for k, x in enumerate(self._carried) if x is not self._next[k] and x.size]
        verdicts = range(first_verdict, len(results))
        stacks = [k for k in range(len(self._carried), first_verdict) if results[k].size]
        evaluate(filter(None, map(_worth_storing, given.values())))

        def one_pass(index: Node, before: list[Node]) -> tuple[list[Node], list[Node]]:
            known = given | {x: take(given[x], index, 0) for x in self._slices if x in given}
            known |= {self._carried[k]: x for k, x in zip(carried, before, strict=False)}
            known[self._index] = index
            found = self._replay(known)
            after = [found[k] for k in carried]
            for k, codes in zip(verdicts, before[len(carried) :], strict=False):
                after.append(select(equal(codes, 0), found[k], codes))  # the first fault stays
            if needs_flag:
                after.append(_goes_on(*after[len(carried) - 1 :]))
            return after, [found[k] for k in stacks]

        init = [results[k] for k in (*carried, *verdicts)]
        if needs_flag := self._indices is None and bool(verdicts or init[-1].shape):
            init.append(constant(True, (), BOOL))
        if init or stacks:
            made = repeat(one_pass, init, self._indices)
            for k, x in zip((*carried, *verdicts), made, strict=False):
                results[k] = x
            for k, x in zip(stacks, made[len(init) :], strict=True):
                results[k] = x

    def _replay(self, known: dict[Node, Node]) -> list[Node]:
        """A value that is still held would be stored for later, so each is dropped in time."""
        for k, (inputs, outputs, compute) in enumerate(self._equations):
            values = compute(*map(known.__getitem__, inputs))
            for name in inputs:
                if self._last_use[name] == k:
                    known.pop(name, None)
            known.update(zip(outputs, values, strict=True))
            for value in values:
                if value.depth > MAX_DEPTH:
                    catch_up(value)
        return [known[name] for name in self._results]


def _worth_storing(x: Node) -> Node | None:
    """What every pass would otherwise compute again."""
    while x.operation is primitive_of(broadcast) and x.inputs:
        (x,) = x.inputs
    return None if x.operation is CONSTANT or is_compact(x) else x


def _goes_on(is_alive: Node, *verdicts: Node) -> Node:
    """A fault ends the loop, as it would in Python: after one, the condition might never fail."""
    goes_on = greatest(is_alive)
    for codes in verdicts:
        goes_on = bitwise_and(goes_on, equal(greatest(codes), 0))
    return goes_on


def greatest(x: Node) -> Node:
    return reduce(x, reducer=MAX, axes=tuple(range(x.ndim))) if x.shape else x
