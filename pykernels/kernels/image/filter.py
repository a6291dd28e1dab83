"""Correlation of each channel with one 2-D kernel."""

import functools
import math
from collections.abc import Callable

from ...dtypes import Shape
from ...glsl.program import Program
from ...glsl.source import function, lines
from ...graph.node import Node
from ...primitives.image import filter_channels
from ...primitives.views import reshape, strided_read
from ..build import launch, lowers, specialize
from ..pad import lengthened


class Correlation(Program):
    """Works on rows of floats that are whole texels, in which taps are `channels` floats apart.

    Four taps then span a whole number of texels. So they are taken in fours, each of which
    fetches its texels once and picks lanes that are known when the shader is compiled.
    """

    variable_names = ("X", "Weights")
    packed_output = True

    def __init__(self, shape: Shape, channels: int, odd_taps: int, is_column: bool) -> None:
        self.output_shape = shape
        if is_column:
            body = _add_line("WeightsShape[0]", "4 * rowTexels", odd_taps, _add_taps_down)
        else:
            across = functools.partial(_add_taps_across, channels=channels)
            add_row = lines(
                "texel = first + down * rowTexels;\ntap = down * WeightsShape[1];",
                _add_line("WeightsShape[1]", str(channels), odd_taps, across),
            )
            body = function("for (int down = 0; down < WeightsShape[0]; down++)", add_row)
        self.user_code = function(
            "void main()",
            """
            int batch = getOutputIndex() >> 2;
            int column = splitOff(batch, outShape[2] >> 2);
            int row = splitOff(batch, outShape[1]);
            int rowTexels = XShape[2] >> 2;
            int first = (batch * XShape[1] + row) * rowTexels + column;
            int texel = first, tap = 0;
            vec4 total = vec4(0.0);
            """,
            body,
            "setOutput(total);",
        )


def _add_line(taps: str, step: str, odd_taps: int, add_taps: Callable[[int], str]) -> str:
    in_fours = lines(add_taps(4), f"tap += 4;\ntexel += {step};")
    loop = function(f"for (int left = {taps}; left > 3; left -= 4)", in_fours)
    return lines(loop, add_taps(odd_taps) if odd_taps else "")


def _add_taps_down(count: int) -> str:
    return lines(
        "vec4 weights = getWeightsTexel(tap >> 2);",
        *(f"total += weights[{k}] * getXTexel(texel + {k} * rowTexels);" for k in range(count)),
    )


def _add_taps_across(count: int, channels: int) -> str:
    lanes = [[tap * channels + lane for lane in range(4)] for tap in range(count)]
    texels = sorted({lane // 4 for four in lanes for lane in four})
    picks = [", ".join(f"x{lane // 4}.{'xyzw'[lane % 4]}" for lane in four) for four in lanes]
    return lines(
        f"vec4 weights = {'vec4(getWeightsFlat(tap))' if count == 1 else 'getWeightsRun(tap)'};",
        *(f"vec4 x{texel} = getXTexel(texel + {texel});" for texel in texels),
        *(f"total += weights[{tap}] * vec4({pick});" for tap, pick in enumerate(picks)),
    )


@lowers(filter_channels)
def _filter_channels(x: Node, *kernels: Node) -> Node:
    """Rows are lengthened to whole texels, and the result is a view that leaves the excess out."""
    batch, height, given_width, channels = x.shape
    reach = kernels[0].shape[1] - 1
    width = given_width - reach
    length = width * channels + -(width * channels) % 4
    padded_width = math.ceil(length / channels) + reach
    padded_width += -padded_width % (4 // math.gcd(channels, 4))
    rows = lengthened(x, 2, padded_width - given_width)
    rows = reshape(rows, shape=(batch, height, padded_width * channels))
    for kernel in kernels:
        down, across = kernel.shape
        height -= down - 1
        odd_taps = (down if across == 1 else across) % 4
        program = specialize(Correlation, (batch, height, length), channels, odd_taps, across == 1)
        rows = launch(program, [rows, kernel])
    strides = (height * length, length, channels, 1)
    return strided_read(rows, shape=(batch, height, width, channels), strides=strides, offset=0)
