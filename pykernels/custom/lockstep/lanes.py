"""Rewrites a function's statements to hold four lanes in each variable that differs among them.

A branch on such a variable becomes a mask. The lanes share every loop, and the cap on its passes.
"""

import itertools
import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ...compiler.lexer import mentions, rename
from ...dtypes import BOOL, FLOAT32, INT32, UINT32
from ...glsl.types import SCALAR_TYPE, TEXEL_TYPE
from .statements import (
    Statement,
    assigned_name,
    closing_parenthesis,
    last_arguments,
    parse_declaration,
    take_overtaking,
)

LANES_OF = {SCALAR_TYPE[dtype]: TEXEL_TYPE[dtype] for dtype in (BOOL, INT32, UINT32, FLOAT32)}
RUNNING = "running"  # the lanes that have not returned

_COPY = re.compile(r"\w+ = (\w+);")


class Divergent(Exception):
    """The lanes cannot keep step."""


class Surroundings(NamedTuple):
    """What the function's statements refer to."""

    getters: Mapping[str, tuple[str, str]]  # for each that reads one element: its type, its gather
    helpers: Mapping[str, int]  # how many `out` parameters each has
    charging: frozenset[str]  # the functions that spend the cap on loops
    results: tuple[str, ...]
    spoiling: tuple[str, ...]  # what is done to the results if the loops passed the cap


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
        self.lines: list[str] = []
        self.gathered: set[str] = set()
        self.shares_reads = False

    def write(self, block: Sequence[Statement], masks: _Masks, loop: _Loop | None) -> None:
        pending = deque(block)
        while pending:
            statement = pending.popleft()
            self._mark = statement.mark
            if loop and loop.mask in self._skipped_passes and loop.mask not in masks.passes:
                masks = masks._replace(passes=(*masks.passes, loop.mask))
            if not (statement.is_branch and self._varies(statement.code)):
                self._write(statement, masks, loop)
            elif loop:
                overtaking = take_overtaking(statement, pending, self._around.helpers)
                self._write_masked_if(statement, overtaking, masks, loop)
            else:
                self._write_masked_if(statement, [], masks, loop)

    def write_function(self, body: Sequence[Statement]) -> None:
        if RUNNING in self._varying:
            self._emit(f"bvec4 {RUNNING} = bvec4(true);")
        self.write(body, _Masks(), None)

    def _write(self, statement: Statement, masks: _Masks, loop: _Loop | None) -> None:
        code, keyword = statement.code, statement.keyword
        if masks.names and ("pk_passesLeft" in code or self._spends_passes(code)):
            raise Divergent
        if keyword in ("for", "while"):
            self._write_loop(statement, masks)
        elif statement.is_branch:
            self._write_if(statement, masks, loop)
        elif keyword in ("if", "break", "continue"):  # this `if` ends a while loop
            assert loop is not None
            self._write_jump(code, masks, loop)
        elif keyword == "return":
            self._write_return(code, masks)
        elif declaration := parse_declaration(code):
            self._declare(*declaration, masks)
        else:
            self._assign(code, masks)

    def _write_loop(self, statement: Statement, masks: _Masks) -> None:
        if self._varies(statement.code):
            raise Divergent
        loop = _Loop(masks, self._new("unskipped"))
        self._emit(statement.code)
        first_line = len(self.lines)
        self.write(statement.body, masks, loop)
        if loop.mask in self._skipped_passes:
            self.lines.insert(first_line, f"bvec4 {loop.mask} = bvec4(true);")
        self.lines.append("}")

    def _write_if(self, statement: Statement, masks: _Masks, loop: _Loop | None) -> None:
        self._emit(statement.code)
        self.write(statement.body, masks, loop)
        if statement.orelse:
            self.lines.append("} else {")
            self.write(statement.orelse, masks, loop)
        self.lines.append("}")

    def _write_masked_if(
        self, statement: Statement, overtaking: list[Statement], masks: _Masks, loop: _Loop | None
    ) -> None:
        arms = [(self._new("taken"), statement.body)]
        tests = [self._with_reads_done(statement.code[3:-2], masks)]
        if statement.orelse:
            arms.append((self._new("otherwise"), statement.orelse))
            tests.append(f"!opaqueTruth({arms[0][0]}[lane])")
        for (mask, _), test in zip(arms, tests, strict=True):
            # Lanes that have returned may stay in: taking them out would slow every pass of a loop.
            present = [f"{name}[lane]" for name in self._guard_of_calls(test, masks) or masks.names]
            self._emit(f"bvec4 {mask};")
            self._each_lane(f"{mask}[lane] = {' && '.join([*present, test])};")
        self.write(overtaking, masks, loop)
        for mask, body in arms:
            self._mark = statement.mark
            self._emit(f"if (any({mask})) {{")
            self.write(body, masks._replace(branch=(mask,)), loop)
            self.lines.append("}")

    def _write_jump(self, code: str, masks: _Masks, loop: _Loop) -> None:
        if masks == loop.outside and not self._varies(code):
            self._emit(code)
        elif code == "continue;":
            self._skipped_passes.add(loop.mask)
            self._leave(loop.mask, masks)
        else:
            raise Divergent

    def _write_return(self, code: str, masks: _Masks) -> None:
        if value := code.removeprefix("return").removesuffix(";"):
            self._assign(f"{self._around.results[0]} ={value};", masks)
        if self._around.spoiling:
            self._emit("if (pk_passesLeft < 0) {")
            for statement in self._around.spoiling:
                self._assign(statement, masks)
            self.lines.append("}")
        if masks.names:
            self._varying.add(RUNNING)
            self._leave(RUNNING, masks)
        self._emit(f"if (!any({RUNNING})) return;" if masks.names else "return;")

    def _leave(self, mask: str, masks: _Masks) -> None:
        self._each_lane(f"{mask}[lane] = {mask}[lane] && !opaqueTruth({_all_of(masks.names)});")

    def _declare(self, type: str, names: list[str], value: str | None, masks: _Masks) -> None:
        if value is not None and self._varies(value):
            self._varying.update(names)
        if shared := [name for name in names if name not in self._varying]:
            self._emit(f"{type} {', '.join(shared)}{'' if value is None else f' = {value}'};")
        if varying := [name for name in names if name in self._varying]:
            if "[" in type:  # GLSL has no arrays of arrays
                raise Divergent
            self._emit(f"{LANES_OF.get(type, f'{type}[4]')} {', '.join(varying)};")
            if value is not None:
                code = self._with_reads_done(f"{names[0]} = {value};", masks)
                self._each_lane(code, self._guard_of_calls(code, masks))

    def _assign(self, code: str, masks: _Masks) -> None:
        if target := assigned_name(code):
            targets = [target]
        else:
            targets = last_arguments(code, self._around.helpers.get(mentions(code)[0], 0))
        if masks.names or self._varies(code):
            self._varying.update(targets)
        if not self._varies(code):
            self._emit(code)
            return
        code = self._with_reads_done(code, masks)
        is_result = targets and targets[0] in self._around.results
        guard = self._living(masks) if is_result else self._guard_of_calls(code, masks)
        copied = _COPY.fullmatch(code)
        if copied and self._varies(copied[1]) and not (guard or masks.names):
            self._emit(code)
        else:
            self._each_lane(code, guard or masks.names)

    def _with_reads_done(self, code: str, masks: _Masks) -> str:
        """Fetch what the code reads, for all lanes at once. Any index is safe to fetch."""
        if self._spends_passes(code):
            raise Divergent
        reads = [m for m in re.finditer(r"(\w+)\(", code) if m[1] in self._around.getters]
        for read in reversed(reads):  # so that one within an index comes first
            end = closing_parenthesis(code, read.end())
            index, name = code[read.end() : end], self._new("read")
            type, gather = self._around.getters[read[1]]
            if self._varies(index):
                self._fetched.update((name, f"{name}At"))
                self.gathered.add(read[1])
                self._emit(f"ivec4 {name}At;")
                self._each_lane(f"{name}At = {index};", self._guard_of_calls(index, masks))
                self._emit(f"{LANES_OF[type]} {name} = {gather}({name}At);")
            else:
                self._emit(f"{type} {name} = {read[1]}({index});")
            self.shares_reads = True
            code = code[: read.start()] + name + code[end + 1 :]
        return code

    def _guard_of_calls(self, code: str, masks: _Masks) -> tuple[str, ...]:
        """An idle lane's values may be anything, and could keep a helper's loop going."""
        return self._living(masks) if self._around.helpers.keys() & mentions(code) else ()

    def _living(self, masks: _Masks) -> tuple[str, ...]:
        return masks.names + (RUNNING,) * (RUNNING in self._varying)

    def _varies(self, code: str) -> bool:
        return any(name in self._varying or name in self._fetched for name in mentions(code))

    def _spends_passes(self, code: str) -> bool:
        return not self._around.charging.isdisjoint(mentions(code))

    def _new(self, stem: str) -> str:
        return f"{stem}{next(self._serials)}"

    def _each_lane(self, code: str, guard: Sequence[str] = ()) -> None:
        names = (self._varying | self._fetched) - {RUNNING}
        code = rename(code, {name: f"{name}[lane]" for name in names})
        self._emit(f"pk_eachLane({f'if ({_all_of(guard)}) ' if guard else ''}{code})")

    def _emit(self, code: str) -> None:
        self.lines.append(code + self._mark)


def _all_of(masks: Iterable[str]) -> str:
    return " && ".join(f"{mask}[lane]" for mask in masks)
