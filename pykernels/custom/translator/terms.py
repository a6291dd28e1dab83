"""What a function does with its ints, kept apart from its GLSL so that proofs.py can replay it.

A term stands for one value, which never changes. Sizes and int arguments are names here, so one
record serves every call.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

Span: TypeAlias = tuple[int, int]  # the least and the greatest
Site: TypeAlias = object  # one kind of fault, at one place in the source
# A comparison of two terms, as ("<", a, b); "and" or "or" of two claims; or None, if it is unknown.
Claim: TypeAlias = tuple[str, Any, Any] | None
Facts: TypeAlias = dict[Hashable, Any]

_OPPOSITE = {"<": ">=", "<=": ">", "==": "!=", "and": "or"}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class Term:
    """Terms with one key have one value. `site` fails if that value outgrows an int."""

    __slots__ = ("key", "operands", "operation", "site", "span")

    def __init__(
        self,
        operation: str,
        operands: Sequence["Term"] = (),
        key: Hashable = None,
        site: Site = None,
        span: Span | None = None,
    ) -> None:
        self.operation, self.operands, self.site, self.span = operation, operands, site, span
        self.key = object() if key is None else key


def fixed(low: int, high: int) -> Term:
    return Term("fixed", key=("fixed", low) if low == high else None, span=(low, high))


def given(name: str) -> Term:
    """A size, a coordinate, an argument or an array's element, whose span each call supplies."""
    return Term("given", key=name)


def placeholder() -> Term:
    """A value that a loop or a call sets."""
    return Term("placeholder")


class Need(NamedTuple):
    site: Site
    claim: Claim


class Carried(NamedTuple):
    """A variable that a loop changes: as a pass begins, before the loop, and as passes end."""

    head: Term
    entry: Term
    continuing: list[Term]
    leaving: list[Term]


class Loop(NamedTuple):
    ends: tuple[Term, Term] | None  # of a `for` loop's counter
    is_counted: bool
    may_repeat: bool  # unless every path leaves it
    carried: list[Carried]
    steps: list["Step"]


class Summary(NamedTuple):
    parameters: list[Term]
    steps: list["Step"]
    results: list[Term]


class Call(NamedTuple):
    callee: Summary
    arguments: list[Term]
    results: list[Term]


Step: TypeAlias = Term | Need | Loop | Call


def opposite(claim: Claim) -> Claim:
    if claim is None:
        return None
    symbol, a, b = claim
    if symbol in ("and", "or"):
        a, b = opposite(a), opposite(b)
    return _OPPOSITE[symbol], a, b


def shared(paths: Sequence[Facts]) -> Facts:
    first, *others = paths or [{}]
    return {k: fact for k, fact in first.items() if all(path.get(k) is fact for path in others)}


class Ledger:
    """The steps of one function so far, and what its tests have shown on the present path."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.facts: Facts = {}  # replaced and never changed, so that a path can keep its own
        self._keys: dict[Hashable, int] = {}

    def learn(self, key: Hashable, fact: Any) -> None:
        if self.facts.get(key) is not fact:
            self.facts = {**self.facts, key: fact}

    def narrowest(self, term: Term, facts: Facts | None = None) -> Term:
        known: Term = (self.facts if facts is None else facts).get(term.key, term)
        return known

    def sign_of(self, term: Term) -> Claim:
        """A claim that implies that it is not negative."""
        if term.operation == "-" and ("at least", *(x.key for x in term.operands)) in self.facts:
            term = term.operands[1]  # unless that is negative, the difference cannot wrap
        return ">=", term, fixed(0, 0)

    def derive(self, operation: str, *operands: Term, site: Site = None) -> Term:
        recipe = (operation, *[operand.key for operand in operands])
        term = Term(operation, operands, self._keys.setdefault(recipe, len(self._keys)), site)
        self.steps.append(term)
        return term

    def choice(self, operation: str, *operands: Term) -> Term:
        """A term that its operands only limit, so it is equal to no other."""
        self.steps.append(term := Term(operation, operands))
        return term

    def assume(self, claim: Claim) -> None:
        if claim is None or claim[0] == "or":
            return
        symbol, a, b = claim
        if symbol == "and":
            self.assume(a)
            self.assume(b)
            return
        left, right = self.narrowest(a), self.narrowest(b)
        for subject, relation, other in ((left, symbol, right), (right, MIRRORED[symbol], left)):
            if relation in (">", ">="):
                self.learn(("at least", subject.key, other.key), "it is")
            if not subject.span or subject.span[0] < subject.span[1]:
                self.steps.append(narrower := Term(relation, (subject, other), subject.key))
                self.learn(subject.key, narrower)
