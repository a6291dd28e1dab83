"""The gradient of a convolution with respect to its filters: a sum over every window."""

import math

from ..dtypes import FLOAT32, FLOAT64
from ..glsl.addressing import ravel, read_four
from ..glsl.program import Program
from ..glsl.source import function, lines
from ..graph.node import Node
from ..primitives.convolution import filter_gradient
from ..primitives.views import reshape
from ..primitives.windows import Slides
from . import windows
from .build import launch, lowers, specialize
from .convolution_program import Convolution, without_padded_channels
from .partial_sums import assemble, count_parts, locate_part
from .tiling import set_sums, tile_limits
from .tuned.convolution import filter_gradient_in_blocks, suits_windows

_WINDOWS_WORTH_A_PART = 64


class FilterGradientProgram(Program):
    """A fragment computes one tap, for four output channels and `tiles` input channels.

    The result's shape is (tiles, parts, *window, in_channels / tiles, out_channels), with the
    last two rounded up. What is read past a group's channels only reaches that padding.
    """

    variable_names = ("X", "Dy")
    packed_inputs = True
    packed_output = True

    def __init__(self, task: Convolution, tiles: int, parts: int) -> None:
        slides, rank = task.slides, len(task.slides)
        window = (slide.window for slide in slides)
        blocks = -(-task.in_channels // tiles)
        self.output_shape = (tiles, parts, *window, blocks, task.padded_outputs)
        self._tiles = tiles
        axes = range(rank)
        head = lines(
            f"""
            int part = getOutputIndex();
            int outChannel = splitOff(part, outShape[{rank + 3}]);
            int inChannel = splitOff(part, outShape[{rank + 2}]) * {tiles};
            """,
            *(f"int tap{a} = splitOff(part, outShape[{a + 2}]);" for a in reversed(axes)),
            self._enter_group(task),
            f"int pixels = DySize / DyShape[{rank + 1}];",
            locate_part("pixels", "outShape[1]"),
            "int image = first;",
            *(f"int o{a} = splitOff(image, DyShape[{a + 1}]);" for a in reversed(axes)),
            *(f"vec4 sum{tile} = vec4(0.0);" for tile in range(tiles)),
        )
        source = ravel(windows.pixel_reached(rank), "XShape")
        is_aligned = (task.groups if task.is_depthwise else task.out_channels) % 4 == 0
        step = lines(
            *(
                f"int at{a} = o{a} * {s.stride} + tap{a} * {s.dilation} - ({s.before});"
                for a, s in enumerate(slides)
            ),
            f"""
            bvec4 isInside = bvec4({windows.is_inside(axes, "XShape")});
            int source = ({source}) * XShape[{rank + 1}] + inChannel;
            vec4 dy = {read_four("Dy", f"pixel * DyShape[{rank + 1}] + outChannel", is_aligned)};
            dy = mix(vec4(0.0), dy, isInside);
            """,
            *self._multiply(task, is_aligned),
            _advance(rank),
        )
        self.user_code = function(
            "void main()",
            head,
            windows.loop("pixel", "first", "last", step),
            set_sums(tiles),
        )

    @staticmethod
    def _enter_group(task: Convolution) -> str:
        if task.is_depthwise:
            return "inChannel = outChannel;"
        if task.groups == 1:
            return ""
        padded = task.padded_outputs // task.groups
        return f"""
            int group = outChannel / {padded};
            inChannel += group * {task.in_channels};
            outChannel -= group * {padded - task.out_channels};
        """

    def _multiply(self, task: Convolution, is_dy_aligned: bool) -> list[str]:
        tiles = self._tiles
        if task.is_depthwise:
            return [
                f"sum0 += mix(vec4(0.0), {read_four('X', 'source', is_dy_aligned)}, isInside) * dy;"
            ]
        if tiles == 1:
            return ["sum0 += mix(0.0, getXFlat(source), isInside.x) * dy;"]
        is_aligned = tiles % 4 == task.in_channels % 4 == 0
        values = [read_four("X", f"source + {first}", is_aligned) for first in range(0, tiles, 4)]
        return [
            *(f"vec4 x{k} = mix(vec4(0.0), {value}, isInside);" for k, value in enumerate(values)),
            *(f"sum{tile} += x{tile // 4}.{'xyzw'[tile % 4]} * dy;" for tile in range(tiles)),
        ]


def _advance(rank: int) -> str:
    """Moves the coordinates to the next window by carrying, which needs no division."""
    statements = [f"o{rank - 1}++;"]
    for axis in reversed(range(rank)):
        outer = f"o{axis - 1}" if axis else "image"
        statements.append(f"if (o{axis} == DyShape[{axis + 1}]) {{ o{axis} = 0; {outer}++; }}")
    return lines(*statements)


@lowers(filter_gradient)
def _filter_gradient(x: Node, dy: Node, *, slides: Slides, groups: int) -> Node:
    inputs, outputs = x.shape[-1] // groups, dy.shape[-1] // groups
    window = tuple(slide.window for slide in slides)
    shape = (*window, inputs, groups * outputs)
    if groups == 1 and x.dtype is FLOAT32 and suits_windows(x, slides, outputs):
        return reshape(filter_gradient_in_blocks(x, dy, slides), shape=shape)
    task = Convolution(x.shape[0], slides, groups, inputs, outputs, is_transposed=False)
    taps, channels = math.prod(window), task.padded_outputs
    limits = tile_limits()
    for tiles in (1,) if x.dtype is FLOAT64 else (8, 4, 2, 1):
        blocks = -(-inputs // tiles)
        fragments = taps * blocks * channels // 4
        parts = count_parts(fragments, dy.size // dy.shape[-1], _WINDOWS_WORTH_A_PART)
        if tiles < 2 * inputs and limits.allows(4 * fragments * parts * tiles, tiles):
            break
    program = specialize(FilterGradientProgram, task, tiles, parts)
    planes = launch(program, [x, dy])
    return without_padded_channels(task, assemble(planes, taps, inputs * channels, channels), shape)
