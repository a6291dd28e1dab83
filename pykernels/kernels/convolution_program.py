"""The shader behind every convolution and transposed convolution."""

import math
from typing import NamedTuple

from ..dtypes import Shape
from ..glsl.addressing import ravel
from ..glsl.program import Program
from ..glsl.source import function, lines
from ..graph.node import Node
from ..primitives.views import reshape, strided_read
from ..primitives.windows import Slides, shape_after
from . import windows
from .partial_sums import locate_part
from .tiling import set_sums

_MOST_UNROLLED_TAPS = 11


class Convolution(NamedTuple):
    """What is to be computed. Channels are counted within a group, before any padding."""

    batch: int
    slides: Slides
    groups: int
    in_channels: int
    out_channels: int
    is_transposed: bool

    @property
    def is_depthwise(self) -> bool:
        return self.groups > 1 and self.in_channels == self.out_channels == 1

    @property
    def taps(self) -> int:
        return math.prod(slide.window for slide in self.slides)

    @property
    def quads(self) -> int:
        """The texels of input that a group has at each pixel."""
        return -(-self.in_channels // 4)

    @property
    def filter_rows(self) -> int:
        """The texels of the filter that multiply one texel of input."""
        return min(self.in_channels, 4)

    @property
    def has_lone_channels(self) -> bool:
        """A group's only channel is read where it lies, since padding would quadruple it."""
        return self.in_channels == 1 and not self.is_depthwise

    @property
    def padded_groups(self) -> int:
        """How many runs of channels are each padded to whole texels."""
        return 1 if self.is_depthwise else self.groups

    @property
    def padded_outputs(self) -> int:
        together = self.groups * self.out_channels // self.padded_groups
        return self.padded_groups * -(-together // 4) * 4

    @property
    def phases(self) -> int:
        """Transposed, only the outputs that are a stride apart use the same taps."""
        return self.slides[-1].stride if self.is_transposed else 1

    @property
    def unrolled_taps(self) -> int:
        """How many taps of the last axis one step takes."""
        window = 1 if self.is_transposed else self.slides[-1].window
        return next(n for n in range(_MOST_UNROLLED_TAPS, 0, -1) if window % n == 0)

    @property
    def steps(self) -> Shape:
        *outer, last = (slide.steps(self.is_transposed) for slide in self.slides)
        return (*outer, last // self.unrolled_taps)

    def offsets(self, run: int) -> dict[int, list[tuple[int, int]]]:
        """The input pixels that one step reads, each with the (output, tap) pairs that use it."""
        slide = self.slides[-1]
        stride = 1 if self.is_transposed else slide.stride
        users: dict[int, list[tuple[int, int]]] = {}
        for output in range(run):
            for tap in range(self.unrolled_taps):
                users.setdefault(output * stride + tap * slide.dilation, []).append((output, tap))
        return users

    def plane_shape(self, run: int) -> Shape:
        """The shape that has a texel for each run of pixels."""
        *outer, width, channels = shape_after(
            self.batch, self.slides, self.padded_outputs, self.is_transposed
        )
        columns = width if run == 1 else -(-width // (run * self.phases)) * self.phases
        return (*outer, columns, channels)


def without_padded_channels(task: Convolution, x: Node, shape: Shape) -> Node:
    """The elements of `shape`, from those of an array that has the padded outputs instead."""
    groups, channels = task.padded_groups, task.padded_outputs
    if channels != shape[-1]:
        wanted = (x.size // channels, groups, shape[-1] // groups)
        x = strided_read(x, shape=wanted, strides=(channels, channels // groups, 1), offset=0)
    return reshape(x, shape=shape)


class ConvolutionProgram(Program):
    """A fragment computes four channels of a `run` of pixels, each for its own render target.

    Fetches are what a convolution waits for. The pixels share every fetch of the filter, and,
    being neighbours on the last axis, most fetches of the input. The result's shape is
    (run, parts, *plane_shape).
    """

    variable_names = ("X", "W")
    packed_inputs = True
    packed_output = True

    def __init__(self, task: Convolution, run: int, parts: int) -> None:
        self.output_shape = (run, parts, *task.plane_shape(run))
        self._tiles = run
        self._task = task
        slides, backwards = task.slides, task.is_transposed
        rank, steps = len(slides), math.prod(task.steps)
        head = lines(
            windows.locate_output(rank, first_axis=3),
            self._first_of_run(f"o{rank - 1}"),
            *(windows.start_walk(axis, slide, backwards) for axis, slide in enumerate(slides)),
            f"int pixelStep = XShape[{rank + 1}]{'' if task.has_lone_channels else ' >> 2'};",
            f"int rowStep = outShape[{rank + 3}] >> 2, tapStep = WShape[{rank}] * rowStep;",
            f"int quads = {f'WShape[{rank}] >> 2' if task.quads > 1 else 1};",
            f"int firstQuad = {self._first_quad()};",
            *(f"vec4 sum{output} = vec4(0.0);" for output in range(run)),
        )
        if task.quads == parts == 1:
            body = windows.loop("step", 0, steps, self._locate_step(), self._multiply())
        else:
            quads = windows.loop(
                "quad",
                "from",
                "to",
                self._multiply(),
                "source++;\nweight += 4 * rowStep;",
            )
            body = lines(
                "int part = image;\nimage = splitOff(part, outShape[2]);",
                locate_part(f"{steps} * quads", "outShape[1]"),
                "int lastStep = (last + quads - 1) / quads;",
                windows.loop(
                    "step",
                    "first / quads",
                    "lastStep",
                    self._locate_step(),
                    """
                    int from = max(first - step * quads, 0), to = min(last - step * quads, quads);
                    source += from;
                    weight += from * 4 * rowStep;
                    """,
                    quads,
                ),
            )
        main = function("void main()", head, body, set_sums(run))
        self.user_code = f"{self._add_product()}\n\n{main}"

    @property
    def _filter_type(self) -> str:
        return {1: "vec4", 2: "mat2x4", 3: "mat3x4", 4: "mat4"}[self._task.filter_rows]

    def _first_of_run(self, column: str) -> str:
        run, phases = self._tiles, self._task.phases
        if run == 1:
            return ""
        if phases == 1:
            return f"{column} *= {run};"
        return f"{column} += {column} / {phases} * {(run - 1) * phases};"

    def _first_quad(self) -> str:
        task = self._task
        if task.is_depthwise:
            return "channel >> 2"
        return f"channel / {task.padded_outputs // task.groups} * quads" if task.groups > 1 else "0"

    def _locate_step(self) -> str:
        """Declares where the step's first input and first weight are."""
        task = self._task
        rank, last = len(task.slides), len(task.slides) - 1
        statements = ["int step0 = step;"]
        for axis in range(last, 0, -1):
            count = task.steps[axis]
            statements.append(f"int step{axis} = step0 % {count};\nstep0 /= {count};")
        statements.append(f"step{last} *= {task.unrolled_taps};")
        for axis, slide in enumerate(task.slides):
            statements.append(windows.take_step(axis, slide, task.is_transposed, f"step{axis}"))
        return lines(
            *statements,
            f"""
            uint width = {windows.is_inside(range(last), "XShape")} ? uint(XShape[{rank}]) : 0u;
            int source = ({ravel(windows.pixel_reached(rank), "XShape")}) * pixelStep + firstQuad;
            int weight = {windows.tap_number(task.slides)} * tapStep + (channel >> 2);
            """,
        )

    def _multiply(self) -> str:
        task, statements = self._task, []
        for tap in range(task.unrolled_taps):
            rows = ", ".join(
                f"getWTexel(weight + {tap} * tapStep + {row} * rowStep)"
                for row in range(task.filter_rows)
            )
            statements.append(f"{self._filter_type} w{tap} = {self._filter_type}({rows});")
        for offset, users in task.offsets(self._tiles).items():
            place = f"source + {offset} * pixelStep"
            value = f"vec4(getXFlat({place}))" if task.has_lone_channels else f"getXTexel({place})"
            is_inside = f"uint(at{len(task.slides) - 1} + {offset}) < width"
            statements.append(f"vec4 x{offset} = mix(vec4(0.0), {value}, bvec4({is_inside}));")
            statements += [f"addProduct(sum{t}, w{tap}, x{offset});" for t, tap in users]
        return lines(*statements)

    def _add_product(self) -> str:
        rows = self._task.filter_rows
        terms = ["w * x"] if rows == 1 else [f"w[{k}] * x.{'xyzw'[k]}" for k in range(rows)]
        signature = f"void addProduct(inout vec4 sum, {self._filter_type} w, vec4 x)"
        return function(signature, f"sum = sum + {' + '.join(terms)};")
