"""Finds the checks that a call may fail, by running its function's steps on spans of ints.

An int that may overflow is taken to be anything. So a span holds even after a fault, and a loop
that was proved short ends whatever went wrong before it.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from .spans import COMPARISONS, RULES, WHOLE, hull, overlap
from .terms import Call, Carried, Claim, Loop, Need, Site, Span, Step, Term, opposite
from .values import INT_MAX, INT_MIN, INT_WIDTH, UINT_MAX

CAP: Site = "cap"  # every loop's passes count towards one total
_MOST_STEPS = 50_000  # nested loops and helpers multiply them
_LEAST_FACTORS = {"*": 2, "//": 2, "<<": 1, ">>": 1}


class _TooLong(Exception):
    pass


class _Outcome(NamedTuple):
    doubts: set[Site]
    passes: float  # of counted loops


def doubtful_sites(
    steps: Sequence[Step], given: Mapping[str, Span], max_iterations: int
) -> frozenset[Site]:
    try:
        doubts, passes = _Run(given, max_iterations).run(steps)
    except (_TooLong, RecursionError):
        return frozenset([CAP, *(getattr(step, "site", None) or CAP for step in _all(steps))])
    return frozenset(doubts | {CAP} if passes > max_iterations else doubts)


def names_given(steps: Sequence[Step]) -> frozenset[str]:
    """Those on which a proof may depend."""
    found = set()
    pending: list[object] = []
    for step in _all(steps):
        match step:
            case Term():
                pending += step.operands
            case Need():
                pending.append(step.claim)
            case Loop():
                pending += (step.ends, *step.carried)
            case Call():
                pending += (step.arguments, step.callee.results)
    while pending:
        if isinstance(part := pending.pop(), list | tuple):
            pending += part
        elif isinstance(part, Term) and part.operation == "given":
            found.add(str(part.key))
    return frozenset(found)


def _all(steps: Sequence[Step]) -> Iterator[Step]:
    pending, seen = list(steps), set()
    while pending:
        yield (step := pending.pop())
        if isinstance(step, Loop):
            pending += step.steps
        elif isinstance(step, Call) and id(step.callee) not in seen:
            seen.add(id(step.callee))
            pending += step.callee.steps


class _Run:
    def __init__(self, given: Mapping[str, Span], max_iterations: int) -> None:
        self._given = given
        self._max_iterations = max_iterations
        self._spans: dict[Term, Span | None] = {}
        self._drifts: dict[Term, Span | None] = {}  # how far a whole loop moves a variable
        self._calls: dict[object, tuple[_Outcome, list[Span | None]]] = {}
        self._steps_left = _MOST_STEPS

    def run(self, steps: Sequence[Step]) -> _Outcome:
        self._steps_left -= len(steps)
        if self._steps_left < 0:
            raise _TooLong
        doubts, passes = set(), 0.0
        for step in steps:
            if isinstance(step, Term):
                span = self._compute(step)
                if span and (span[0] < INT_MIN or span[1] > INT_MAX):
                    span = WHOLE
                    doubts.add(step.site)
                self._spans[step] = span
            elif isinstance(step, Need):
                if not self._holds(step.claim):
                    doubts.add(step.site)
            else:
                inner = self._loop(step) if isinstance(step, Loop) else self._call(step)
                doubts |= inner.doubts
                passes += inner.passes
        return _Outcome(doubts - {None}, passes)

    def _of(self, term: Term) -> Span | None:
        if term.operation == "given":
            return self._given.get(str(term.key), WHOLE)
        return term.span or self._spans[term]

    def _compute(self, term: Term) -> Span | None:
        operands = list(map(self._of, term.operands))
        if term.operation == "any":
            return hull(*operands)
        if None in operands:
            return None
        span = RULES[term.operation](*operands)
        return span if span[0] <= span[1] else None

    def _holds(self, claim: Claim) -> bool:
        if (denial := opposite(claim)) is None:
            return False
        assert claim
        symbol, a, b = claim
        if symbol in ("and", "or"):
            return (all if symbol == "and" else any)(map(self._holds, (a, b)))
        return self._compute(Term(denial[0], (a, b))) is None

    def _call(self, call: Call) -> _Outcome:
        callee, arguments = call.callee, list(map(self._of, call.arguments))
        if (key := (id(callee), *arguments)) not in self._calls:
            self._spans.update(zip(callee.parameters, arguments, strict=True))
            outcome = self.run(callee.steps)
            self._calls[key] = outcome, list(map(self._of, callee.results))
        outcome, results = self._calls[key]
        self._spans.update(zip(call.results, results, strict=True))
        return outcome

    def _loop(self, loop: Loop) -> _Outcome:
        """Widen each variable's span until no pass leaves it, and then take back the excess."""
        heads = [self._of(each.entry) for each in loop.carried]
        for attempt in itertools.count():
            outcome, reached = self._pass(loop, heads)
            if list(map(hull, heads, reached)) == heads:
                break
            if attempt:
                heads = list(map(_widened, heads, reached))
            else:
                heads = list(map(hull, reached, map(self._drifted, loop.carried)))
        for _ in range(2):
            if reached != heads:
                outcome, reached = self._pass(loop, heads := reached)
        passes = self._passes(loop)
        if not passes:
            return _Outcome(set(), 0)
        tests = passes + (loop.ends is None)  # a `while` test may call helpers that have loops
        inner = tests * outcome.passes if outcome.passes else 0
        return _Outcome(outcome.doubts, inner + (passes if loop.is_counted else 0))

    def _pass(self, loop: Loop, heads: list[Span | None]) -> tuple[_Outcome, list[Span | None]]:
        """What one pass does, and the spans that the variables can reach by such passes."""
        self._spans.update(zip([each.head for each in loop.carried], heads, strict=True))
        outcome = self.run(loop.steps)
        passes = self._passes(loop)
        passes = int(min(passes, self._max_iterations) if loop.is_counted else passes)
        reached = []
        for each in loop.carried:
            ends = each.continuing + each.leaving
            gain = self._gain(Term("any", ends), each.head, {})
            self._drifts[each.head] = gain and (min(gain[0], 0) * passes, max(gain[1], 0) * passes)
            span, drifted = hull(*map(self._of, [each.entry, *ends])), self._drifted(each)
            reached.append(overlap(span, drifted) if span and drifted else span)
        return outcome, reached

    def _drifted(self, each: Carried) -> Span | None:
        entry, drift = self._of(each.entry), self._drifts[each.head]
        span = entry and drift and RULES["+"](entry, drift)
        return span if span and overlap(span, WHOLE) == span else None

    def _passes(self, loop: Loop) -> float:
        passes = math.inf if loop.may_repeat else 1
        if loop.ends:
            start, stop = map(self._of, loop.ends)
            return min(max(stop[1] - start[0], 0), passes) if start and stop else 0
        for each in loop.carried:  # one that always moves the same way must run out of room
            gain = self._gain(Term("any", each.continuing), each.head, {})
            span = hull(*map(self._of, each.continuing))
            if gain and span:
                (least, most), room = RULES["abs"](gain), span[1] - span[0]
                if least and room + most <= UINT_MAX:
                    passes = min(passes, room // least + 2)
            if len(each.continuing) == 1 and self._scales(each.continuing[0], each.head):
                passes = min(passes, INT_WIDTH + 1)
        return passes

    def _scales(self, term: Term, head: Term) -> bool:
        """Whether a positive head is at least halved or doubled, and does not wrap."""
        if term.operation not in _LEAST_FACTORS:
            return False
        source, (base, factor) = term.operands[0], map(self._of, term.operands)
        while source.operation in COMPARISONS:
            source = source.operands[0]
        if not (source is head and base and factor and (span := self._of(term))):
            return False
        return base[0] > 0 and factor[0] >= _LEAST_FACTORS[term.operation] and span != WHOLE

    def _gain(self, term: Term, head: Term, known: dict[Term, Span | None]) -> Span | None:
        """The span of `term - head`, if the term is made by adding to the head."""
        if term is head:
            return 0, 0
        if term not in known:
            known[term] = self._find_gain(term, head, known)
        return known[term]

    def _find_gain(self, term: Term, head: Term, known: dict[Term, Span | None]) -> Span | None:
        operation, operands = term.operation, term.operands
        if operation == "any":
            gains = [self._gain(each, head, known) for each in operands if self._of(each)]
            return None if None in gains else hull(*gains)
        if operation in COMPARISONS:
            return self._gain(operands[0], head, known)
        if operation == "carried":  # by an inner loop
            gain, drift = self._gain(operands[0], head, known), self._drifts.get(term)
            return gain and drift and RULES["+"](gain, drift)
        if operation in ("+", "-"):
            for base, other in (operands, operands[::-1])[: 1 + (operation == "+")]:
                if (gain := self._gain(base, head, known)) and (span := self._of(other)):
                    return RULES[operation](gain, span)
        return None


def _widened(head: Span | None, reached: Span | None) -> Span | None:
    if not head or not reached:
        return head or reached
    low = INT_MIN if reached[0] < head[0] else head[0]
    return low, INT_MAX if reached[1] > head[1] else head[1]
