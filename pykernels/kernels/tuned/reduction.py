"""Reduces the last axis with a team of threads for each row, or for each part of one."""

import math
from collections.abc import Iterator

from ...dtypes import Shape
from ...glsl.program import ProgramSpec
from ...glsl.source import function, lines
from ..build import specialize
from ..reduction.programs import Pass
from ..reduction.reducers import Combiner
from . import THREADS, join_in_teams

SHORTEST_ROW = 64
_LARGEST_TEAM = THREADS // 4  # four teams' results fill a texel
_LEAST_STEPS, _MOST_STEPS = 8, 256  # the texels that one thread takes
_BUSY_THREADS = 2**16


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


def passes_in_teams(
    combiner: Combiner, rows: int, count: int, shape: Shape
) -> Iterator[tuple[ProgramSpec, dict[str, int]]]:
    """The passes that turn rows of `count` elements into a result of `shape`."""
    is_first = True
    while True:
        threads = max(count // (4 * _LEAST_STEPS), 1)
        team = min(1 << threads.bit_length() - 1, _LARGEST_TEAM)
        needed = -(-count // (4 * _MOST_STEPS * team))
        wanted = min(threads, _BUSY_THREADS // rows) // team
        parts = max(needed, wanted if wanted >= _LARGEST_TEAM // 4 else 1)
        own = (rows, parts) if parts > 1 else shape
        program = specialize(ReduceInTeams, combiner, own, is_first, parts == 1, team)
        yield program, {"count": count, "teamsForRow": parts, "team": team}
        if parts == 1:
            return
        count, is_first = parts, False
