"""Softmax and layer norm in one draw: a team sums a row up, and rewrites it from the cache."""

from ...dtypes import Shape
from ...glsl.program import Program
from ...glsl.source import function, lines
from ...graph.node import Node
from ...symbols.sizes import is_multiple, largest, typical
from ..build import launch, specialize
from ..summaries import Rewrite
from . import THREADS, can_cooperate, join_in_teams

_ELEMENTS_FOR_A_THREAD = 16
# A longer row is slow work for one team, unless there are enough rows to fill a GPU anyway.
_SHORT_ROW, _LONGEST_ROW, _MANY_ROWS = 2**15, 2**20, 128


class NormalizeInTeams(Program):
    variable_names = ("X",)
    uniforms = {"span": "int", "parts": "int", "eps": "float"}
    packed_inputs = True
    reads_per_element = 2

    def __init__(self, rewrite: Rewrite, shape: Shape, threads: int, is_aligned: bool) -> None:
        self.output_shape, self.packed_output = shape, is_aligned
        self._workgroups = -(-threads // THREADS), THREADS
        type, unit, span = (
            ("vec4", "Texel", "span / 4") if is_aligned else ("float", "Flat", "span")
        )
        main = function(
            "void main()",
            f"""
            int thread = int(gl_LocalInvocationID.x), row = getGroupIndex() * {THREADS} + thread;
            int team = parts, member = splitOff(row, team);
            bool exists = row * span < outSize;
            summaries[thread] = exists ? summarize(row, member) : EMPTY;
            """,
            join_in_teams("summaries", "merge"),
            "if (!exists) return;\nvec4 s = summaries[thread - member];",
            *(f"float {name} = {term};" for name, term in rewrite.terms.items()),
            f"""
            for (int place = row * {span} + member; place < (row + 1) * {span}; place += team) {{
              {type} x = getX{unit}(place);
              setOutput({rewrite.formula});
              write{"Texel" if is_aligned else "Element"}(place);
            }}
            """,
        )
        shared = f"shared vec4 summaries[{THREADS}];"
        self.user_code = f"{lines(shared, rewrite.definitions(is_first=True))}\n\n{main}"


def suits_teams(rows: int, span: int) -> bool:
    longest = _LONGEST_ROW if typical(rows) >= _MANY_ROWS else _SHORT_ROW
    return span <= longest and can_cooperate(rows * span)


def normalize_in_teams(rewrite: Rewrite, x: Node, span: int, eps: float) -> Node:
    team = min(1 << (-(-largest(span) // _ELEMENTS_FOR_A_THREAD) - 1).bit_length(), THREADS)
    program = specialize(
        NormalizeInTeams, rewrite, x.shape, x.size // span * team, is_multiple(span, 4)
    )
    return launch(program, [x], {"span": span, "parts": team, "eps": eps})
