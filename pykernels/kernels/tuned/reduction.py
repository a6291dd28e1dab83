"""Reduces one axis with a team of threads for each result, or for each part of one."""

import math
from collections.abc import Iterator

from ...dtypes import Shape
from ...glsl.program import ProgramSpec
from ...glsl.source import function, lines
from ...symbols.sizes import is_multiple, largest, typical
from ..build import specialize
from ..reduction.programs import Pass
from ..reduction.reducers import Combiner
from . import THREADS, can_cooperate, join_in_teams

_SHORTEST_AXIS = 64
_LARGEST_TEAM = THREADS // 4  # four teams' results fill a texel
_LEAST_STEPS, _MOST_STEPS = 8, 256  # the texels that one thread takes
_BUSY_THREADS = 2**16
_STRIP = 8  # texels, which fill a line of the cache
_COLUMN_TEAM = THREADS // _STRIP

_Passes = Iterator[tuple[ProgramSpec, dict[str, int]]]


class ReduceInTeams(Pass):
    """Each thread totals every so many texels, and a tree in shared memory joins a team's."""

    uniforms = {"count": "int", "teamsForRow": "int", "team": "int"}
    packed_inputs = True
    packed_output = True
    _output_index = "result"

    def __init__(
        self, combiner: Combiner, shape: Shape, is_first: bool, is_last: bool, team: int
    ) -> None:
        self._workgroups = -(-math.prod(shape) * team // THREADS), THREADS
        super().__init__(combiner, shape, is_first, is_last)

    def _definitions(self) -> str:
        return f"shared State totals[{THREADS}];"

    def _main(self) -> str:
        walk = lines(
            """
            int parts = 4 * team * teamsForRow, stride = parts;
            int part = splitOff(row, teamsForRow), start = row * count;
            int index = (start & ~3) + 4 * (part * team + member);
            ivec4 position = index - start + ivec4(0, 1, 2, 3);
            """,
            self._walk_texels(is_aligned=True),
            "total = combine(combine(total0, total1), combine(total2, total3));",
        )
        results = (f"totals[thread + {lane} * team]" for lane in range(4))
        return lines(
            f"""
            int thread = int(gl_LocalInvocationID.x), result = getGroupIndex() * {THREADS} + thread;
            int member = splitOff(result, team), row = result;
            State total = IDENTITY;
            """,
            function("if (result < outSize)", walk),
            "totals[thread] = total;",
            join_in_teams("totals", "combine"),
            function(
                "if (member == 0 && (result & 3) == 0 && result < outSize)",
                self._write(*results),
                "writeTexel(result >> 2);",
            ),
        )


class ReduceColumnsInTeams(Pass):
    """A workgroup takes a few neighbouring texels of each row, with a team for each of them."""

    packed_inputs = True
    packed_output = True
    uniforms = {"count": "int", "teamsForColumn": "int", "inner": "int"}
    _output_index = "result"

    def __init__(
        self, combiner: Combiner, shape: Shape, is_first: bool, is_last: bool, groups: int
    ) -> None:
        self._workgroups = groups, THREADS
        super().__init__(combiner, shape, is_first, is_last)

    def _definitions(self) -> str:
        return f"shared State totals[{4 * THREADS}];"

    def _main(self) -> str:
        lanes = range(4)
        others = f"totals[{{}} * {THREADS} + thread + gap * {_STRIP}]".format
        return lines(
            f"""
            int thread = int(gl_LocalInvocationID.x), member = thread / {_STRIP};
            int row = getGroupIndex(), strip = splitOff(row, (inner / 4 + {_STRIP - 1}) / {_STRIP});
            int column = 4 * (strip * {_STRIP} + thread % {_STRIP}), result = row * inner + column;
            int parts = {_COLUMN_TEAM} * teamsForColumn, stride = parts * inner;
            int part = splitOff(row, teamsForColumn);
            ivec4 position = ivec4(column < inner ? part * {_COLUMN_TEAM} + member : count);
            int index = (row * count + position.x) * inner + column;
            """,
            self._walk_texels(is_aligned=True),
            function(
                f"for (int gap = {_COLUMN_TEAM // 2}; gap > 0; gap >>= 1)",
                *(f"totals[{k} * {THREADS} + thread] = total{k};" for k in lanes),
                "barrier();",
                function(
                    "if (member < gap)",
                    *(f"total{k} = combine(total{k}, {others(k)});" for k in lanes),
                ),
                "barrier();",
            ),
            function(
                "if (member == 0 && column < inner)",
                self._write(*(f"total{k}" for k in lanes)),
                "writeTexel(result >> 2);",
            ),
        )


def passes_in_teams(combiner: Combiner, run: tuple[int, int, int], shape: Shape) -> _Passes | None:
    """The passes that reduce the middle of three axes to a result of `shape`, if teams suit it."""
    rows, count, inner = run
    most_parts = max(largest(count) // _MOST_STEPS, 2)
    if largest(count) < _SHORTEST_AXIS or not can_cooperate(rows * inner * most_parts):
        return None
    if inner == 1:
        return _along_rows(combiner, rows, count, shape)
    is_wide = is_multiple(inner, 4) and largest(inner) >= 2 * _STRIP
    return _down_columns(combiner, rows, count, inner, shape) if is_wide else None


def _down_columns(combiner: Combiner, rows: int, count: int, inner: int, shape: Shape) -> _Passes:
    is_first, strips = True, rows * -(-inner // (4 * _STRIP))
    while True:
        steps = -(-largest(count) // _COLUMN_TEAM)
        wanted = min(steps // (2 * _LEAST_STEPS), _BUSY_THREADS // (typical(strips) * THREADS))
        parts = max(-(-steps // _MOST_STEPS), wanted if wanted > 2 else 1)
        own = (rows, parts, inner) if parts > 1 else shape
        sizes = {"count": count, "teamsForColumn": parts, "inner": inner}
        yield (
            specialize(ReduceColumnsInTeams, combiner, own, is_first, parts == 1, strips * parts),
            sizes,
        )
        if parts == 1:
            return
        count, is_first = parts, False


def _along_rows(combiner: Combiner, rows: int, count: int, shape: Shape) -> _Passes:
    is_first = True
    while True:
        threads = max(largest(count) // (4 * _LEAST_STEPS), 1)
        team = min(1 << threads.bit_length() - 1, _LARGEST_TEAM)
        needed = -(-largest(count) // (4 * _MOST_STEPS * team))
        wanted = min(threads, _BUSY_THREADS // typical(rows)) // team
        parts = max(needed, wanted if wanted >= _LARGEST_TEAM // 4 else 1)
        own = (rows, parts) if parts > 1 else shape
        program = specialize(ReduceInTeams, combiner, own, is_first, parts == 1, team)
        yield program, {"count": count, "teamsForRow": parts, "team": team}
        if parts == 1:
            return
        count, is_first = parts, False
