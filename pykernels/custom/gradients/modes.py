"""Differentiates a flow, forwards and backwards.

A tangent is a flow like any other, so it can be differentiated again.
"""

import copy
import functools
from collections.abc import Callable, Sequence

from . import slopes
from .flow import REALS, Carried, Deposit, Flow, Loop, Step, walk


def simplified(source: Flow) -> Flow:
    """Without what it does not need, or carries through a loop unchanged."""
    copier = Copier(source.prune(), source.like({}))
    copier.copy(source.body)
    copier.flow.results = [copier.values[x] for x in source.results]
    return copier.flow.prune()


@functools.lru_cache(maxsize=256)
def tangent_of(source: Flow, arrays: tuple[str, ...]) -> Flow:
    """The changes of the results. It takes one more input for each array: that one's change."""
    names = {array: f"{array}Change{len(source.inputs)}" for array in arrays}
    forward = _Forward(source, source.like({names[x]: source.inputs[x] for x in arrays}), names)
    forward.copy(source.body)
    forward.flow.results = list(map(forward.change_of, source.results))
    return simplified(forward.flow)


@functools.lru_cache(maxsize=256)
def gradient_of(source: Flow, arrays: tuple[str, ...]) -> Flow:
    """It deposits the arrays' gradients. It also takes the gradient of each float result."""
    floats = [x for x in source.results if source.type(x) in REALS]
    seeds = {f"Seed{k}": source.type(x) for k, x in enumerate(floats)}
    backward = _Backward(source, flow := source.like(seeds), arrays)
    backward.copy(source.body)
    for result, seed in zip(floats, seeds, strict=True):
        backward.accumulate(result, flow.read_own(seed))
    backward.sweep(source.body)
    return flow.prune()


def with_deposits(gradient: Flow, sites: frozenset[int]) -> Flow:
    """The part of a gradient that makes these deposits."""

    def kept(steps: list[Step]) -> list[Step]:
        wanted = (x for x in steps if not isinstance(x, Deposit) or x.site in sites)
        return [x._replace(body=kept(x.body)) if isinstance(x, Loop) else x for x in wanted]

    part = copy.copy(gradient)
    part.body = kept(gradient.body)
    return part.prune()


def _varying(flow: Flow, arrays: Sequence[str]) -> set[int]:
    """The floats that change with the arrays."""
    found: set[int] = set()

    def visit(steps: list[Step]) -> None:
        for step in steps:
            if isinstance(step, int):
                name, _, _, detail = flow.operations[step]
                is_given = name == "read" and detail in arrays
                if is_given or not found.isdisjoint(slopes.sources(flow, step)):
                    found.add(step)
            elif isinstance(step, Loop):
                count = -1
                while count < (count := len(found)):
                    for first, inside, following, after in step.carried:
                        if first in found or following in found:
                            found.update((inside, after))
                    visit(step.body)

    visit(flow.body)
    return found


class Copier:
    """Adds one flow's steps to another. `values` has the latest copy of each."""

    def __init__(self, source: Flow, flow: Flow) -> None:
        self.source, self.flow = source, flow
        self.values: dict[int, int] = {}

    def copy(self, steps: list[Step]) -> None:
        for step in steps:
            if isinstance(step, Loop):
                self.copy_loop(step)
            elif isinstance(step, int):
                self.copy_operation(step)

    def copy_operation(self, value: int) -> None:
        name, type, operands, detail = self.source.operations[value]
        self.flow.place = self.source.places[value]
        self.values[value] = self.flow.add(
            name, type, *map(self.values.__getitem__, operands), detail=detail
        )

    def copy_loop(self, loop: Loop) -> None:
        self.repeat(loop, [], lambda _: None, lambda _: [])

    def repeat(
        self,
        loop: Loop,
        more: list[int],
        begin: Callable[[list[int]], None],
        end: Callable[[list[int]], list[int]],
        passes: int | None = None,
    ) -> list[int]:
        """Copy a loop, which also carries `more`: `end` gives their next values."""
        values, carried = self.values, [x for x in loop.carried if x.next != x.inside]
        for each in loop.carried:
            values[each.inside] = values[each.after] = values[each.first]
        firsts = [values[each.first] for each in carried] + more
        insides = self.flow.open_loop(firsts)
        values.update(zip([each.inside for each in carried], insides, strict=False))
        begin(insides[len(carried) :])
        self.copy(loop.body)
        nexts = [values[each.next] for each in carried] + end(insides[len(carried) :])
        afters = self.flow.close_loop(firsts, insides, nexts, loop.place, passes)
        values.update(zip([each.after for each in carried], afters, strict=False))
        return afters[len(carried) :]


class _Differentiator(Copier):
    """`changes` has the tangent or the gradient of each value for which it is not zero."""

    def __init__(self, source: Flow, flow: Flow, arrays: Sequence[str]) -> None:
        super().__init__(source, flow)
        self.varying = _varying(source, arrays)
        self.changes: dict[int, int] = {}

    def change_of(self, value: int) -> int:
        if value in self.changes:
            return self.changes[value]
        return self.flow.constant(0, self.source.type(value))

    def accumulate(self, value: int, change: int | None) -> None:
        if change is not None and value in self.varying:
            change = self.flow.convert(change, self.source.type(value))
            if value in self.changes:
                change = self._sum(self.changes[value], change)
            self.changes[value] = change

    def _sum(self, a: int, b: int) -> int:
        """A change that a branch split is whole again, so a running total's stays the same."""
        name, type, operands, _ = self.flow.operations[a]
        if name == "+" and (whole := self._rejoined(operands[1], b)) is not None:
            return self._sum(operands[0], whole)
        return self.flow.add("+", type, a, b) if (whole := self._rejoined(a, b)) is None else whole

    def _rejoined(self, a: int, b: int) -> int | None:
        first, second = self.flow.operations[a], self.flow.operations[b]
        if first.name == second.name == "select":
            test, *arms = first.operands
            others = [x for x in arms if self.flow.number(x) != 0]
            if second.operands == (test, *arms[::-1]) and len(others) == 1:
                return others[0]
        return None

    def passed_on(self, value: int, position: int, change: int) -> int | None:
        return slopes.passed_on(self.source, value, position, self.flow, self.values, change)

    def indices_of(self, read: int) -> tuple[int, ...]:
        return tuple(self.values[index] for index in self.source.operations[read].operands)


class _Forward(_Differentiator):
    def __init__(self, source: Flow, flow: Flow, names: dict[str, str]) -> None:
        super().__init__(source, flow, list(names))
        self._names = names

    def copy_operation(self, value: int) -> None:
        super().copy_operation(value)
        if value not in self.varying:
            return
        name, type, _, array = self.source.operations[value]
        if name == "read":
            indices = self.indices_of(value)
            self.changes[value] = self.flow.add(name, type, *indices, detail=self._names[array])
        for position, operand in enumerate(slopes.sources(self.source, value)):
            if operand in self.changes:
                self.accumulate(value, self.passed_on(value, position, self.changes[operand]))

    def copy_loop(self, loop: Loop) -> None:
        carried = [each for each in loop.carried if each.inside in self.varying]
        afters = self.repeat(
            loop,
            [self.change_of(each.first) for each in carried],
            lambda more: self.changes.update(zip([x.inside for x in carried], more, strict=True)),
            lambda _: [self.change_of(each.next) for each in carried],
        )
        self.changes.update(zip([each.after for each in carried], afters, strict=True))


class _Backward(_Differentiator):
    """Loops are undone pass by pass. Each pass recalls its state, and is then computed again."""

    def __init__(self, source: Flow, flow: Flow, arrays: Sequence[str]) -> None:
        super().__init__(source, flow, arrays)
        self._counts: dict[Carried, int] = {}  # each loop's passes
        self._zero, self._one = (flow.constant(number, "int") for number in (0, 1))

    def copy_loop(self, loop: Loop) -> None:
        (self._counts[loop.carried[0]],) = self.repeat(
            loop, [self._zero], lambda _: None, lambda n: [self.flow.add("+", "int", *n, self._one)]
        )

    def sweep(self, steps: list[Step]) -> None:
        for step in reversed(steps):
            if isinstance(step, Loop):
                if any(each.after in self.changes for each in step.carried):
                    self._sweep_loop(step)
            elif isinstance(step, int) and step in self.changes:
                self._sweep_operation(step, self.changes.pop(step))

    def _sweep_operation(self, value: int, change: int) -> None:
        self.flow.place = self.source.places[value]
        name, _, _, array = self.source.operations[value]
        if name == "read":
            self.flow.deposit(Deposit(array, self.indices_of(value), change, value))
        for position, operand in enumerate(slopes.sources(self.source, value)):
            if operand in self.varying:
                self.accumulate(operand, self.passed_on(value, position, change))

    def _sweep_loop(self, loop: Loop) -> None:
        flow, count = self.flow, self._counts[loop.carried[0]]
        carried = [each for each in loop.carried if each.inside in self.varying]
        outer = self._used_from_outside(loop)
        firsts = [flow.add(">", "bool", count, self._zero), count]
        firsts += map(self.change_of, [*outer, *(each.after for each in carried)])
        _, left, *changes = insides = flow.open_loop(firsts)
        self._recall(loop, earlier := flow.add("-", "int", left, self._one))
        self.copy(loop.body)

        around, self.changes = self.changes, dict(zip(outer, changes, strict=False))
        for each, change in zip(carried, changes[len(outer) :], strict=True):
            self.accumulate(each.next, change)
        self.sweep(loop.body)
        nexts = [flow.add(">", "bool", earlier, self._zero), earlier]
        nexts += map(self.change_of, [*outer, *(each.inside for each in carried)])

        _, _, *changes = flow.close_loop(firsts, insides, nexts, loop.place)
        self.changes = around | dict(zip(outer, changes, strict=False))
        for each, change in zip(carried, changes[len(outer) :], strict=True):
            self.accumulate(each.first, change)

    def _recall(self, loop: Loop, passes: int) -> None:
        """Let the loop's values be those after so many passes. A counter's needs no checkpoint."""
        flow, values = self.flow, self.values
        self.repeat(loop, [], lambda _: None, lambda _: [], passes)
        for each in loop.carried:
            values[each.inside] = values[each.after]
            if (step := self.source.step_of(each)) is not None:
                values[each.inside] = flow.counted(values[each.first], passes, step)

    def _used_from_outside(self, loop: Loop) -> list[int]:
        source, used = self.source, [each.next for each in loop.carried]
        for step in walk(loop.body):
            if isinstance(step, Loop):
                used += [value for each in step.carried for value in (each.first, each.next)]
            elif isinstance(step, int):
                used += slopes.sources(source, step)
        depth = source.depths[loop.carried[0].inside]
        return [x for x in dict.fromkeys(used) if x in self.varying and source.depths[x] < depth]
