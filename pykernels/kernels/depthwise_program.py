"""The shader for depthwise convolutions with small windows."""

from ..glsl.addressing import ravel
from ..glsl.program import Program
from ..glsl.source import function, lines
from ..primitives.windows import shape_after
from . import windows
from .convolution_program import Convolution
from .tiling import set_sums


class DepthwiseProgram(Program):
    """A fragment computes the same texel of a row in each tile, with one fetch of each weight.

    Each tile is an equal share of the rows, so the result is in order without a second draw.
    """

    variable_names = ("X", "W")
    packed_inputs = True
    packed_output = True

    def __init__(self, task: Convolution, tiles: int) -> None:
        self.output_shape = shape_after(task.batch, task.slides, task.padded_outputs)
        self._tiles = tiles
        *outer, last = slides = task.slides
        rank = len(slides)
        head = [
            f"""
            int row = getOutputIndex();
            int channel = splitOff(row, outShape[{rank + 1}]);
            int start = splitOff(row, outShape[{rank}]) * {last.stride} - ({last.before});
            int tileRows = {" * ".join(f"outShape[{axis}]" for axis in range(rank))} / {tiles};
            int quads = outShape[{rank + 1}] >> 2;
            """
        ]
        reach = [f"tap{axis} * {slide.dilation}" for axis, slide in enumerate(slides)]
        step = [
            f"vec4 w = getWTexel({windows.tap_number(slides)} * quads + (channel >> 2));",
            f"int offset = ({ravel(['0', *reach], 'XShape')}) * quads;",
            f"bool isInRow = uint(start + {reach[-1]}) < uint(XShape[{rank}]);",
        ]
        for tile in range(tiles):
            head.append(f"int image{tile} = row + {tile} * tileRows;")
            starts = [f"start{axis}_{tile}" for axis in range(rank - 1)]
            for axis, slide in reversed(list(enumerate(outer))):
                place = f"splitOff(image{tile}, outShape[{axis + 1}])"
                head.append(f"int {starts[axis]} = {place} * {slide.stride} - ({slide.before});")
            first = ravel([f"image{tile}", *starts, "start"], "XShape")
            head.append(f"int first{tile} = ({first}) * quads + (channel >> 2);")
            head.append(f"vec4 sum{tile} = vec4(0.0);")
            checks = (
                f"uint({s} + {reach[a]}) < uint(XShape[{a + 1}])" for a, s in enumerate(starts)
            )
            is_inside = f"bvec4({' && '.join(['isInRow', *checks])})"
            step.append(
                f"sum{tile} += w * mix(vec4(0.0), getXTexel(first{tile} + offset), {is_inside});"
            )
        loops = lines(*step)
        for axis, slide in reversed(list(enumerate(slides))):
            loops = windows.loop(f"tap{axis}", 0, slide.window, loops)
        self.user_code = function("void main()", *head, loops, set_sums(tiles))
