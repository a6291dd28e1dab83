"""Rewrites a function's statements to hold four lanes in each variable that differs among them.

A branch on such a variable becomes a mask. The lanes share every loop, and the cap on its passes.
The translator gives each variable of a function a name of its own, so they are known by name.
"""

import itertools
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ...compiler import glsl, tree
from ...compiler.listing import Line
from ...compiler.tree import Expression, Statement, Variable
from ...compiler.types import INT, Type
from ...compiler.walk import Node, replaced, rewritten, walk
from .reading import LANES_OF

RUNNING = "running"  # the lanes that have not returned
PASSES_LEFT = "pk_passesLeft"

_MOST_ARMS = 40  # masks nest them, and nesting is limited
_LANE = tree.Name(Variable("lane", INT, "const"))


class Divergent(Exception):
    """The lanes cannot keep step."""


class Surroundings(NamedTuple):
    """What the function's statements refer to."""

    gathers: Mapping[str, str]  # for each getter of one element, what gets four
    helpers: frozenset[str]  # and checks: what an idle lane must not call
    charging: frozenset[str]  # the functions that spend the cap on loops
    results: tuple[str, ...]


class _Masks(NamedTuple):
    """A lane takes part if it is in all of these."""

    branch: tuple[str, ...] = ()  # that of the innermost branch which lanes differ on, if any
    passes: tuple[str, ...] = ()  # for loops, the lanes that have not met a `continue`

    @property
    def names(self) -> tuple[str, ...]:
        return self.branch + self.passes


class _Loop(NamedTuple):
    outside: _Masks
    mask: str


def names_in(*nodes: Node | Sequence[Node] | None) -> set[str]:
    """Those of the variables and functions that are used."""
    return {
        node.variable.name if isinstance(node, tree.Name) else node.signature.name
        for node in walk(*nodes)
        if isinstance(node, tree.Name | tree.Call)
    }


class LaneWriter:
    """One attempt, which adds to `varying` all that it finds to differ among the lanes.

    Its text is right only if it added nothing.
    """

    def __init__(self, surroundings: Surroundings, varying: set[str]) -> None:
        self._around = surroundings
        self._varying = varying
        self._serials = itertools.count(1)
        self._skipped_passes: set[str] = set()
        self._fetched: set[str] = set()  # varying too, but numbered anew in each attempt
        self._mark = ""
        self.lines: list[Line] = []
        self.gathered: set[tree.Signature] = set()
        self.shares_reads = False

    def write(self, block: Sequence[Statement], masks: _Masks, loop: _Loop | None) -> None:
        pending = deque(block)
        while pending:
            node = _with_two_arms(pending.popleft())
            self._mark = node.beside
            if loop and loop.mask in self._skipped_passes and loop.mask not in masks.passes:
                masks = masks._replace(passes=(*masks.passes, loop.mask))
            if isinstance(node, tree.If) and self._varies(node.branches[0].condition):
                overtaking = self._take_overtaking(node, pending) if loop else []
                self._write_masked_if(node, overtaking, masks, loop)
            else:
                self._write(node, masks, loop)

    def write_function(self, body: Sequence[Statement]) -> None:
        if RUNNING in self._varying:
            self._emit(f"bvec4 {RUNNING} = bvec4(true);")
        self.write(body, _Masks(), None)

    def _write(self, node: Statement, masks: _Masks, loop: _Loop | None) -> None:
        if masks.names and not names_in(node).isdisjoint([PASSES_LEFT, *self._around.charging]):
            raise Divergent
        match node:
            case tree.Loop():
                self._write_loop(node, masks)
            case tree.If():
                self._write_if(node, masks, loop)
            case tree.Jump(keyword="return"):
                self._write_return(node.result, masks)
            case tree.Jump() if loop:
                self._write_jump(node.keyword, masks, loop)
            case tree.Declaration():
                self._declare(node, masks)
            case _:
                assert isinstance(node, tree.Evaluate)
                self._evaluate(node.expression, masks)

    def _write_loop(self, node: tree.Loop, masks: _Masks) -> None:
        if self._varies(node.start, node.condition, node.step):
            raise Divergent
        loop = _Loop(masks, self._new("unskipped"))
        self._emit(f"{glsl.loop_header(node)} {{")
        first_line = len(self.lines)
        self.write(node.body, masks, loop)
        if loop.mask in self._skipped_passes:
            self.lines.insert(first_line, (f"bvec4 {loop.mask} = bvec4(true);", ""))
        self.lines.append(("}", ""))

    def _write_if(self, node: tree.If, masks: _Masks, loop: _Loop | None) -> None:
        for condition, body, _ in node.branches:
            if condition:
                self._emit(f"if ({glsl.expression(condition)}) {{")
            else:
                self.lines.append(("} else {", ""))
            self.write(body, masks, loop)
        self.lines.append(("}", ""))

    def _take_overtaking(self, node: tree.If, following: deque[Statement]) -> list[Statement]:
        """Remove the statements that may run between the test and the body of `if ...: return`.

        The GPU then has arithmetic to do while it decides on the jump.
        """
        (_, body, _), *others = node.branches
        returns = body and isinstance(body[-1], tree.Jump) and body[-1].keyword == "return"
        if others or not returns or any(isinstance(s, tree.If | tree.Loop) for s in body):
            return []
        used, barred = names_in(body), {"pk_loopEnd", *self._around.helpers}
        overtaking = []
        while following and barred.isdisjoint(names_in(following[0])):
            match following[0]:
                case tree.Declaration():
                    pass
                case tree.Evaluate(expression=tree.Assignment(operator="") as assignment):
                    if not used.isdisjoint(_targets(assignment)):
                        break
                case _:
                    break
            overtaking.append(following.popleft())
        return overtaking

    def _write_masked_if(
        self, node: tree.If, overtaking: list[Statement], masks: _Masks, loop: _Loop | None
    ) -> None:
        arms: list[tuple[str, list[Statement]]] = []
        for condition, body, _ in node.branches:
            mask = self._new("taken" if condition else "otherwise")
            # Lanes that have returned may stay in: taking them out would slow every pass of a loop.
            guard = self._guard_of_calls(condition, masks) or masks.names
            if condition:
                least = tree.PRECEDENCE["&&"] if guard else 0
                test = glsl.expression(self._in_lane(self._fetch(condition, masks)), least)
            else:
                test = f"!opaqueTruth({arms[0][0]}[lane])"
            self._emit(f"bvec4 {mask};")
            self._each_lane(f"{mask}[lane] = {_all_of(guard)}{' && ' * bool(guard)}{test}")
            arms.append((mask, body))
        self.write(overtaking, masks, loop)
        for mask, body in arms:
            self._mark = node.beside
            self._emit(f"if (any({mask})) {{")
            self.write(body, masks._replace(branch=(mask,)), loop)
            self.lines.append(("}", ""))

    def _write_jump(self, keyword: str, masks: _Masks, loop: _Loop) -> None:
        if masks == loop.outside:
            self._emit(f"{keyword};")
        elif keyword == "continue":
            self._skipped_passes.add(loop.mask)
            self._leave(loop.mask, masks)
        else:
            raise Divergent

    def _write_return(self, value: Expression | None, masks: _Masks) -> None:
        if value:
            result = _local(self._around.results[0], value.type)
            self._evaluate(tree.Assignment("", result, value), masks)
        if masks.names:
            self._varying.add(RUNNING)
            self._leave(RUNNING, masks)
        self._emit(f"if (!any({RUNNING})) return;" if masks.names else "return;")

    def _leave(self, mask: str, masks: _Masks) -> None:
        self._each_lane(f"{mask}[lane] = {mask}[lane] && !opaqueTruth({_all_of(masks.names)})")

    def _declare(self, node: tree.Declaration, masks: _Masks) -> None:
        name, type = node.variable.name, node.variable.type
        if self._varies(node.initial):
            self._varying.add(name)
        if name not in self._varying:
            self._emit(f"{glsl.simple_statement(node)};")
            return
        if type.is_array:  # GLSL has no arrays of arrays
            raise Divergent
        self._emit(f"{LANES_OF.get(type.name, f'{type}[4]')} {name};")
        if node.initial:
            value = self._fetch(node.initial, masks)
            assignment = tree.Assignment("", tree.Name(node.variable), value)
            self._in_each_lane(assignment, self._guard_of_calls(value, masks))

    def _evaluate(self, node: Expression, masks: _Masks) -> None:
        targets = _targets(node)
        if masks.names or self._varies(node):
            self._varying.update(targets)
        if not self._varies(node):
            self._emit(f"{glsl.expression(node)};")
            return
        node = self._fetch(node, masks)
        is_result = targets and targets[0] in self._around.results
        guard = self._living(masks) if is_result else self._guard_of_calls(node, masks)
        guard = guard or masks.names
        match node:
            case tree.Assignment(target=tree.Name(), source=tree.Name() as source) if (
                self._varies(source) and not guard
            ):
                self._emit(f"{glsl.expression(node)};")
            case _:
                self._in_each_lane(node, guard)

    def _fetch(self, whole: Expression, masks: _Masks) -> Expression:
        """Fetch what the expression reads, for all lanes at once. Any index is safe to fetch."""
        if not self._around.charging.isdisjoint(names_in(whole)):
            raise Divergent

        def fetched(node: Expression) -> Expression:
            if not (isinstance(node, tree.Call) and node.signature.name in self._around.gathers):
                return node
            (index,), name = node.arguments, self._new("read")
            if self._varies(index):
                self._fetched.update((name, f"{name}At"))
                self.gathered.add(node.signature)
                self._emit(f"ivec4 {name}At;")
                locate = tree.Assignment("", _local(f"{name}At", INT), index)
                self._in_each_lane(locate, self._guard_of_calls(index, masks))
                gather = self._around.gathers[node.signature.name]
                self._emit(f"{LANES_OF[node.type.name]} {name} = {gather}({name}At);")
            else:
                self._emit(f"{node.type} {name} = {glsl.expression(node)};")
            self.shares_reads = True
            return _local(name, node.type)

        return rewritten(whole, fetched)

    def _guard_of_calls(self, node: Expression | None, masks: _Masks) -> tuple[str, ...]:
        """An idle lane's values may be anything, and could fail a check or keep a loop going."""
        return self._living(masks) if self._around.helpers & names_in(node) else ()

    def _living(self, masks: _Masks) -> tuple[str, ...]:
        return masks.names + (RUNNING,) * (RUNNING in self._varying)

    def _varies(self, *nodes: Node | Sequence[Node] | None) -> bool:
        return any(name in self._varying or name in self._fetched for name in names_in(*nodes))

    def _new(self, stem: str) -> str:
        return f"{stem}{next(self._serials)}"

    def _in_lane(self, whole: Expression) -> Expression:
        def lane_of(node: Expression) -> Expression:
            is_varying = isinstance(node, tree.Name) and self._varies(node)
            return tree.Index(node, _LANE, node.type) if is_varying else node

        return rewritten(whole, lane_of)

    def _in_each_lane(self, node: Expression, guard: Sequence[str]) -> None:
        test = f"if ({_all_of(guard)}) " if guard else ""
        self._each_lane(test + glsl.expression(self._in_lane(node)))

    def _each_lane(self, code: str) -> None:
        self._emit(f"pk_eachLane({code};)")

    def _emit(self, code: str) -> None:
        self.lines.append((code, self._mark))


def _with_two_arms(node: Statement) -> Statement:
    if not isinstance(node, tree.If) or not any(arm.condition for arm in node.branches[1:2]):
        return node
    if len(node.branches) > _MOST_ARMS:
        raise Divergent
    first, *others = node.branches
    rest = replaced(node, branches=others, beside=others[0].beside)
    return replaced(node, branches=[first, tree.Branch(None, [rest], "")])


def _local(name: str, type: Type) -> tree.Name:
    return tree.Name(Variable(name, type, "local"))


def _targets(node: Expression) -> list[str]:
    """The variables that an assignment writes, or in which a call leaves its results."""
    if isinstance(node, tree.Call):
        pairs = zip(node.signature.directions, node.arguments, strict=True)
        return [name for direction, part in pairs if direction != "in" for name in _targets(part)]
    if isinstance(node, tree.Assignment):
        return _targets(node.target)
    if isinstance(node, tree.Index):
        return _targets(node.base)
    assert isinstance(node, tree.Name)
    return [node.variable.name]


def _all_of(masks: Iterable[str]) -> str:
    return " && ".join(f"{mask}[lane]" for mask in masks)
