"""Linear systems in linear work.

On the way up, each block is summed into the state that it alone would leave, and so is each group
of those. On the way down, each value is worked out from the state at the start of its group and the
members before it. No value reads a later one, so a NaN spoils only what follows it.
"""

import math

from ..dtypes import Shape
from ..glsl.program import Program
from ..glsl.source import function, lines
from ..graph.node import Node
from ..primitives.concat import concatenate
from ..primitives.matmul import matmul
from ..primitives.recurrence import TableLayout, filtered, final_state
from ..primitives.views import reshape, strided_read
from .build import launch, lowers, specialize
from .pad import lengthened

_TIMES = "vec4 times(vec4 weights, float x) { return weights * x; }"
# An unstable system's weights overflow, though a state of 0 stays 0.
_TIMES_WITH_INFINITIES = """
    vec4 times(vec4 weights, float x) {
      return mix(weights * x, vec4(0.0), equal(mix(vec4(x), weights, bvec4(isinf(x))), vec4(0.0)));
    }
"""


def _weigh(name: str) -> str:
    return f"""
        // Some texels of the input, times the rows of a matrix that is `width` texels wide.
        vec4 weigh{name}(vec4 total, int texel, int count, int place, int width) {{
          for (int end = texel + count; texel < end; texel++) {{
            vec4 x = get{name}Texel(texel), four = vec4(0.0);
            for (int lane = 0; lane < 4; lane++) {{
              four += times(getTableTexel(place), x.x);
              x = x.yzwx;
              place += width;
            }}
            total += four;
          }}
          return total;
        }}
    """


class _OnMembers(Program):
    """Arrays are (rows, members, numbers), with whole texels for a member. Places are in texels."""

    packed_inputs = True
    packed_output = True

    def _define(self, shape: Shape, may_overflow: bool, *body: str) -> None:
        self.output_shape = shape
        locate = """
            int width = outShape[2] >> 2, row = getOutputIndex() >> 2;
            int column = splitOff(row, width), member = splitOff(row, outShape[1]);
        """
        self.user_code = lines(
            _TIMES_WITH_INFINITIES if may_overflow else _TIMES,
            *map(_weigh, self.variable_names[:-1]),
            function("void main()", locate, *body, "setOutput(total);"),
        )


class GroupTotals(_OnMembers):
    variable_names = ("X", "Table")
    uniforms = {"group": "int", "weights": "int"}

    def __init__(self, shape: Shape, may_overflow: bool) -> None:
        body = """
            int texels = XShape[2] >> 2, first = (row * XShape[1] + member * group) * texels;
            vec4 total = weighX(vec4(0.0), first, group * texels, weights + column, width);
        """
        self._define(shape, may_overflow, body)


class WithinGroups(_OnMembers):
    """Both matrices are found backwards, from those for a group's first member.

    With `parts`, a member is four numbers of the signal, whose outputs take in their own inputs.
    """

    variable_names = ("X", "Starts", "Table")
    uniforms = {"group": "int", "startWeights": "int", "weights": "int"}

    def __init__(self, shape: Shape, may_overflow: bool, parts: int = 0) -> None:
        earlier = """
            int groups = member, before = splitOff(groups, group), states = StartsShape[2] >> 2;
            int start = (row * StartsShape[1] + groups) * states;
            int place = startWeights - before * 4 * states * width + column;
            vec4 total = weighStarts(vec4(0.0), start, states, place, width);
            int own = (row * XShape[1] + member) * width, count = before * width;
            total = weighX(total, own - count, count, weights - 4 * count * width + column, width);
        """
        own = f"""
            vec4 x = getXTexel(own);
            for (int lane = 0; lane < 4; lane++) {{
              bvec4 isReached = greaterThanEqual(ivec4(0, 1, 2, 3), ivec4(lane & {-parts}));
              total = mix(total, total + times(getTableTexel(weights + lane), x.x), isReached);
              x = x.yzwx;
            }}
        """
        self._define(shape, may_overflow, earlier, own if parts else "")


@lowers(filtered)
def _filtered(x: Node, start: Node, table: Node, *, parts: int, may_overflow: bool) -> Node:
    layout, signal = TableLayout(start.shape[-1]), _in_texels(x)
    starts = _block_starts(signal, (x.shape[-1] - 1) // layout.block, start, table, may_overflow)
    places = {
        "group": layout.block // 4,
        "startWeights": layout.intake // 4 - layout.states,
        "weights": layout.release // 4 - 4,
    }
    program = specialize(WithinGroups, signal.shape, may_overflow, parts)
    y = launch(program, [signal, starts, table], places)
    return reshape(_columns(y, 0, x.shape[-1]), shape=x.shape)


@lowers(final_state)
def _final_state(x: Node, start: Node, table: Node, *, parts: int, may_overflow: bool) -> Node:
    layout, signal = TableLayout(states := start.shape[-1]), _in_texels(x)
    blocks, left = divmod(x.shape[-1], layout.block)
    last = _columns(
        _block_starts(signal, blocks, start, table, may_overflow), blocks * states, states
    )
    if left:
        # The end of the intake and the leftover are neighbours, and so one matrix.
        known = concatenate(_columns(signal, blocks * layout.block, left), last, axis=1)
        shape, offset = (left + states, states), layout.leftover - left * states
        last = matmul(known, strided_read(table, shape=shape, strides=(states, 1), offset=offset))
    return reshape(last, shape=start.shape)


def _in_texels(x: Node) -> Node:
    rows, length = math.prod(x.shape[:-1]), x.shape[-1]
    padded = lengthened(reshape(x, shape=(rows, length)), 1, -length % 4)
    return reshape(padded, shape=(rows, padded.shape[1] // 4, 4))


def _columns(x: Node, first: int, count: int) -> Node:
    rows = x.shape[0]
    if rows * count == x.size:
        return reshape(x, shape=(rows, count))
    return strided_read(x, shape=(rows, count), strides=(x.size // rows, 1), offset=first)


def _block_starts(signal: Node, blocks: int, start: Node, table: Node, may_overflow: bool) -> Node:
    """The states before each of the first `blocks` blocks, and after the last of them."""
    layout, rows = TableLayout(states := start.shape[-1]), signal.shape[0]
    matrix = states**2 // 4
    levels: list[Node] = []
    members = signal
    group, weights = layout.block // 4, layout.intake // 4
    while blocks:
        program = specialize(GroupTotals, (rows, blocks, states), may_overflow)
        members = launch(program, [members, table], {"group": group, "weights": weights})
        group, weights = layout.group, layout.powers(len(levels)) // 4 + matrix
        levels.append(members)
        blocks //= group
    starts = reshape(start, shape=(rows, 1, states))
    for level, members in reversed(list(enumerate(levels))):
        end = layout.powers(level + 1) // 4
        places = {"group": layout.group, "startWeights": end - matrix, "weights": end}
        program = specialize(WithinGroups, (rows, members.shape[1] + 1, states), may_overflow)
        starts = launch(program, [members, starts, table], places)
    return starts
