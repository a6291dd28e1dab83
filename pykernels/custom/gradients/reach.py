"""Bounds where each read of a flow can fall, and how often it is made, for one call's sizes."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...dtypes import Shape
from ..translator.loops import FREE_PASSES
from ..translator.values import INT_MAX, INT_MIN
from .flow import Carried, Flow, Loop, Place, Step

_OPEN = 2**29  # passes; a bound this large comes only from the width of an int


class Offsets(NamedTuple):
    """An int less the coordinate along `axis` is within these, modulo `period` unless that is 0."""

    axis: int
    low: int
    high: int
    period: int = 0


class Span(NamedTuple):
    low: int = INT_MIN
    high: int = INT_MAX
    offsets: Offsets | None = None


class Reach(NamedTuple):
    """Of a read."""

    spans: tuple[Span, ...]  # one for each axis
    times: float  # for one element
    open_loop: Place | None  # one around it that only `max_iterations` bounds


class Survey:
    def __init__(
        self,
        flow: Flow,
        shapes: Mapping[str, Shape],
        numbers: Mapping[str, int],
        max_iterations: int,
    ) -> None:
        """The grid is the shape named ""."""
        self._flow, self._shapes, self._numbers = flow, shapes, numbers
        self._max_iterations = max_iterations
        self._spans: dict[int, Span] = {}
        self.reads: dict[int, Reach] = {}
        self.bounds: dict[Carried, int] = {}  # the most passes of each loop that is not open
        self.operations = 0.0  # that one element may take
        self.passes = 1.0
        self._visit(flow.body, 1, None)

    def _visit(self, steps: list[Step], times: float, open_loop: Place | None) -> None:
        for step in steps:
            if isinstance(step, Loop):
                passes = self._enter(step)
                most = max(times, self._max_iterations)
                self.passes += min(times * passes, most)
                if passes <= FREE_PASSES or (passes < _OPEN and times * passes <= most):
                    self.bounds[step.carried[0]] = passes
                    self._visit(step.body, times * passes, open_loop)
                else:
                    self._visit(step.body, most, step.place)
            elif isinstance(step, int):
                self.operations += times
                name, type, operands, _ = self._flow.operations[step]
                if name == "read":
                    self.reads[step] = Reach(tuple(map(self._span, operands)), times, open_loop)
                elif type == "int":
                    span = self._derived(step)
                    fits = span.low >= INT_MIN and span.high <= INT_MAX  # or it may have wrapped
                    self._spans[step] = span if fits else Span()

    def _span(self, value: int) -> Span:
        return self._spans.get(value, Span())

    def _enter(self, loop: Loop) -> int:
        """The most passes that it makes. Its counters get their spans."""
        passes = _OPEN if loop.place in self._flow.capped else FREE_PASSES
        stops = dict(self._stops(loop))
        for counter, stop in stops.items():
            passes = min(passes, max(_difference(stop, self._span(counter.first)).high, 0))
        for each in loop.carried:
            if (step := self._flow.step_of(each)) is None:
                continue
            first, moved = self._span(each.first), step * max(passes - 1, 0)
            span = _sum(first, Span(min(moved, 0), max(moved, 0)))
            if each in stops:
                last = _sum(stops[each], _exactly(-1))
                high, offsets = last.high, span.offsets if passes < _OPEN else None
                if offsets and not offsets.period:
                    offsets = offsets._replace(
                        high=min(offsets.high, self._offsets(last, offsets).high)
                    )
                self._spans[each.inside] = Span(first.low, max(high, first.low), offsets)
            elif passes < _OPEN and span.low >= INT_MIN and span.high <= INT_MAX:
                self._spans[each.inside] = span
        return passes

    def _stops(self, loop: Loop) -> Iterator[tuple[Carried, Span]]:
        """Each counter that rises, and what it must be below for a pass to be made."""
        flow, goes_on = self._flow, loop.carried[0]
        at_first = {flow.operations[x][:3] for x in self._conjuncts(goes_on.first)}
        for test in self._conjuncts(goes_on.next):
            name, type, operands, _ = flow.operations[test]
            for each in loop.carried if name in ("<", "<=") else ():
                is_counted = operands[0] == each.next and (flow.step_of(each) or 0) > 0
                if is_counted and (name, type, (each.first, operands[1])) in at_first:
                    yield each, _sum(self._span(operands[1]), _exactly(int(name == "<=")))

    def _conjuncts(self, condition: int) -> list[int]:
        name, _, operands, _ = self._flow.operations[condition]
        return [x for y in operands for x in self._conjuncts(y)] if name == "&&" else [condition]

    def _derived(self, value: int) -> Span:
        name, _, operands, detail = self._flow.operations[value]
        a, b, c = [*map(self._span, operands), Span(), Span(), Span()][:3]
        is_fixed = 0 < b.low == b.high
        match name:
            case "constant":
                return _exactly(detail)
            case "given":
                return _exactly(self._numbers[detail])
            case "size":
                return _exactly(self._shapes[detail[0]][detail[1]])
            case "coordinate":
                return Span(0, self._shapes[""][detail] - 1, Offsets(detail, 0, 0))
            case "item":
                return Span(*detail[2:])
            case "+":
                return _sum(a, b)
            case "-":
                return _difference(a, b) if operands[1:] else Span(-a.high, -a.low)
            case "abs":
                return Span(0, max(-a.low, a.high))
            case "*":
                ends = [x * y for x in a[:2] for y in b[:2]]
                return a if b == _exactly(1) else Span(min(ends), max(ends))
            case "/" | "floorDivide" if b.low > 0 and (a.low >= 0 or name != "/"):
                return Span(min(a.low // b.low, a.low // b.high), max(a.high // b.low, 0))
            case ">>" if is_fixed:
                return Span(a.low >> b.low, a.high >> b.low)
            case "pk_place" | "pk_wrap" | "floorMod" if is_fixed:
                return _wrapped(a, b.low, is_whole=name != "pk_place")
            case "&" if is_fixed and (b.low + 1).bit_count() == 1:
                return _wrapped(a, b.low + 1, is_whole=True)
            case "min" | "max":
                return self._extreme(name, a, b)
            case "select":
                return self._extreme(name, b, c)
            case "pk_rangeLength" if c.low > 0 or c.high < 0:
                distance = _difference(b, a) if c.low > 0 else _difference(a, b)
                passes = math.ceil(distance.high / min(abs(c.low), abs(c.high)))
                return Span(0, min(max(passes, 0), INT_MAX))
        return Span()

    def _extreme(self, name: str, a: Span, b: Span) -> Span:
        """The lesser, the greater, or either."""
        lower, upper = (max if name == "max" else min), (min if name == "min" else max)
        if name != "select" and (a.high <= b.low or b.high <= a.low):
            return a if (a.high <= b.low) == (name == "min") else b
        span = Span(lower(a.low, b.low), upper(a.high, b.high))
        if not (known := a.offsets or b.offsets):
            return span
        first, second = (self._offsets(x, known) for x in (a, b))
        if known.period:  # such offsets have no order
            lower, upper = min, max
        low, high = lower(first.low, second.low), upper(first.high, second.high)
        return span._replace(offsets=known._replace(low=low, high=high))

    def _offsets(self, span: Span, like: Offsets) -> Offsets:
        """From the same coordinate, and with the same period."""
        if (
            span.offsets
            and span.offsets.axis == like.axis
            and span.offsets.period in (0, like.period)
        ):
            return span.offsets
        return like._replace(low=span.low - self._shapes[""][like.axis] + 1, high=span.high)


def _exactly(number: int) -> Span:
    return Span(number, number)


def _sum(a: Span, b: Span) -> Span:
    options = [
        x.offsets._replace(low=x.offsets.low + y.low, high=x.offsets.high + y.high)
        for x, y in ((a, b), (b, a))
        if x.offsets
    ]
    offsets = min(options, key=lambda each: each.high - each.low, default=None)
    return Span(a.low + b.low, a.high + b.high, offsets)


def _difference(a: Span, b: Span) -> Span:
    x, y = a.offsets, b.offsets
    if x and y and x.axis == y.axis and not x.period and not y.period:
        return Span(max(x.low - y.high, a.low - b.high), min(x.high - y.low, a.high - b.low))
    return _sum(a, Span(-b.high, -b.low))


def _wrapped(a: Span, period: int, *, is_whole: bool) -> Span:
    """Unless it wraps the whole way, it only adds the period to a negative int."""
    if a.low >= 0 and (a.high < period or not is_whole):
        return a
    keeps = a.offsets and a.offsets.period in (0, period)
    offsets = a.offsets._replace(period=period) if a.offsets and keeps else None
    if is_whole:
        return Span(0, period - 1, offsets)
    return Span(min(a.low + period, 0), max(a.high, period - 1), offsets)
