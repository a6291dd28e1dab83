"""Correlation of each channel with one 2-D kernel."""

from ...dtypes import Shape
from ...glsl.program import Program
from ...glsl.source import function, lines
from ...graph.build import launch, specialize
from ...graph.node import Node
from ...graph.primitive import primitive

MAX_TAPS = 2**14  # bounds one fragment's loop


class Correlation(Program):
    """Works on rows of floats that are whole texels, in which taps are `channels` floats apart.

    Four taps then span a whole number of texels. So they are taken in fours, each of which
    fetches its texels once and picks lanes that are known when the shader is compiled.
    """

    variable_names = ("X", "Weights")
    packed_output = True

    def __init__(self, shape: Shape, channels: int, odd_taps: int) -> None:
        self.output_shape = shape
        in_fours = lines(_add_taps(4, channels), f"tap += 4;\ntexel += {channels};")
        add_row = lines(
            "int texel = (batch * XShape[1] + row + down) * (XShape[2] >> 2) + column;",
            "int tap = down * WeightsShape[1];",
            function("for (int left = WeightsShape[1]; left > 3; left -= 4)", in_fours),
            _add_taps(odd_taps, channels),
        )
        self.user_code = function(
            "void main()",
            """
            int batch = getOutputIndex() >> 2;
            int column = splitOff(batch, outShape[2] >> 2);
            int row = splitOff(batch, outShape[1]);
            vec4 total = vec4(0.0);
            """,
            function("for (int down = 0; down < WeightsShape[0]; down++)", add_row),
            "setOutput(total);",
        )


def _add_taps(count: int, channels: int) -> str:
    if count == 0:
        return ""
    lanes = [[tap * channels + lane for lane in range(4)] for tap in range(count)]
    texels = sorted({lane // 4 for four in lanes for lane in four})
    picks = [", ".join(f"x{lane // 4}.{'xyzw'[lane % 4]}" for lane in four) for four in lanes]
    return lines(
        f"vec4 weights = {'vec4(getWeightsFlat(tap))' if count == 1 else 'getWeightsRun(tap)'};",
        *(f"vec4 x{texel} = getXTexel(texel + {texel});" for texel in texels),
        *(f"total += weights[{tap}] * vec4({pick});" for tap, pick in enumerate(picks)),
    )


@primitive
def correlate_rows(rows: Node, weights: Node, *, channels: int, length: int) -> Node:
    """`rows` is (batch, height, floats), with its border; each result row has `length` floats.

    Both row lengths are multiples of 4.
    """
    batch, height, _ = rows.shape
    shape = (batch, height - weights.shape[0] + 1, length)
    program = specialize(Correlation, shape, channels, weights.shape[1] % 4)
    return launch(program, [rows, weights])
