"""The shaders that reduce each window of each channel, and those of their gradients."""

import math

import numpy as np

from ..dtypes import FLOAT32, INT32, INT64, DType, Shape
from ..glsl.addressing import ravel, read_four
from ..glsl.program import Program
from ..glsl.source import braced, function, lines, sections
from ..glsl.types import SCALAR_TYPE, TEXEL_TYPE
from ..primitives.windows import Slides, shape_after
from . import windows
from .elementwise import keeping_nan

_LANES = "xyzw"
_LONGEST_WHOLE_ROW = 32
_LANE_HELPERS = """
    vec4 joined(vec4 low, vec4 high, int index) {
      vec4 even = (index & 2) != 0 ? vec4(low.zw, high.xy) : low;
      return (index & 1) != 0 ? vec4(even.yzw, (index & 2) != 0 ? high.z : high.x) : even;
    }

    float laneOf(vec4 pixel, int channel) {
      return channel == 0 ? pixel.x : channel == 1 ? pixel.y : pixel.z;
    }
"""


class WindowProgram(Program):
    """The four channels of a texel share one walk. If it spans pixels, each of them takes one."""

    variable_names: tuple[str, ...] = ("X",)
    packed_inputs = True
    packed_output = True
    output_dtype: DType = FLOAT32
    is_backwards = False

    def __init__(
        self,
        shape: Shape,
        slides: Slides,
        dtype: DType = FLOAT32,
        *,
        needs_only_values: bool = False,
    ) -> None:
        """`shape` and `dtype` are those of X."""
        self._slides, self._channels, self._dtype = slides, shape[-1], dtype
        self.input_dtypes = {"X": dtype, "Heights": dtype, "Winner": INT32}
        self._reads_whole_rows = (
            needs_only_values
            and dtype == FLOAT32
            and shape[-1] in (2, 3)
            and slides[-1].dilation == 1
            and slides[-1].window * shape[-1] <= _LONGEST_WHOLE_ROW
        )
        self.output_shape = shape_after(shape[0], slides, shape[-1], self.is_backwards)
        steps = math.prod(slide.steps(self.is_backwards) for slide in slides)
        strides = math.prod(slide.stride for slide in slides)
        reads = steps * strides if self.is_backwards else max(steps / strides, 1)
        self.reads_per_element = reads * (4 if shape[-1] % 4 else 1)

    def _read(self, name: str, dtype: DType, index: str = "source") -> str:
        if self._channels == 1:
            return f"{TEXEL_TYPE[dtype]}(get{name}Flat({index} + lane))"
        return read_four(name, index, self._channels % 4 == 0)

    def _main(self, before: str, step: str, after: str) -> str:
        """`step` is given the texel `value` at index `source` of X, and whether that `isInside`.

        `after` is the resulting texel, in which the lanes from `lane` to the pixel's end are right.
        """
        rank, vector = len(self._slides), TEXEL_TYPE[self.output_dtype]
        if self._reads_whole_rows:
            walk = self._walk_rows(step)
            picks = (f"laneOf(pixel, channel + {lane})" for lane in range(4))
            after = f"{vector} pixel = {after};\nreturn {vector}({', '.join(picks)});"
        else:
            source = ravel([*windows.pixel_reached(rank), "channel"], "XShape")
            visit = self._visit(f"int source = {source};", self._read("X", self._dtype), step)
            walk = windows.walk(self._slides, self.is_backwards, visit)
            after = f"return {after};"
        pool = function(
            f"{vector} pool(int lane, out int nextLane)",
            windows.locate_output(rank, index="getOutputIndex() + lane"),
            f"channel -= lane;\nnextLane = outShape[{rank + 1}] - channel;",
            before,
            walk,
            after,
        )
        main = "int unused;\nsetOutput(pool(0, unused));"
        if self._channels % 4:
            main = f"""
                {vector} result = {vector}(0);
                for (int lane = 0, nextLane; lane < 4; lane = nextLane) {{
                  {vector} next = pool(lane, nextLane);
                  result = {vector}(lane > 0 ? result.x : next.x, lane > 1 ? result.y : next.y,
                                    lane > 2 ? result.z : next.z, next.w);
                }}
                setOutput(result);
            """
        return sections(_LANE_HELPERS * self._reads_whole_rows, pool, function("void main()", main))

    def _visit(self, locate: str, value: str, step: str) -> str:
        overhanging = [
            axis
            for axis, slide in enumerate(self._slides)
            if self.is_backwards or slide.before > 0 or slide.after > 0
        ]
        return lines(
            locate,
            f"bool isInside = {windows.is_inside(overhanging, 'XShape')};",
            f"{TEXEL_TYPE[self._dtype]} value = {value};",
            step,
        )

    def _walk_rows(self, step: str) -> str:
        """Fetches each row of the window once, and leaves a pixel's channels in the first lanes."""
        *outer, last = self._slides
        axis, channels = len(outer), self._channels
        length = last.window * channels
        texels = (length + 6) // 4
        first = ravel([*windows.pixel_reached(axis), f"start{axis}", "0"], "XShape")
        row = [f"int first = {first};"]
        row += [f"vec4 texel{i} = getXTexel((first >> 2) + {i});" for i in range(texels)]
        row += [
            f"vec4 run{i} = joined(texel{i}, texel{min(i + 1, texels - 1)}, first);"
            for i in range(-(-length // 4))
        ]
        for tap in range(last.window):
            places = (tap * channels + lane % channels for lane in range(4))
            value = f"vec4({', '.join(f'run{i // 4}.{_LANES[i % 4]}' for i in places)})"
            visit = self._visit(windows.take_step(axis, last, False, str(tap)), value, step)
            row.append(braced(visit))
        return lines(windows.start_walk(axis, last, False), windows.walk(tuple(outer), False, *row))

    def _count(self, start: str, shape: str, counts_padding: bool) -> str:
        """An expression for the size of a window, which is at least 1."""
        if counts_padding:
            return f"float({math.prod(slide.window for slide in self._slides)})"
        overlaps = []
        for axis, slide in enumerate(self._slides):
            first = start.format(axis=axis, stride=slide.stride, before=slide.before)
            end = f"min({first} + {slide.window}, {shape}[{axis + 1}])"
            overlaps.append(f"max({end} - max({first}, 0), 1)")
        return f"float({' * '.join(overlaps)})"

    def _add_heights(self) -> str:
        self.variable_names = ("X", "Heights")
        channels = f"XShape[{len(self._slides) + 1}]"
        index = f"{windows.tap_number(self._slides)} * {channels} + channel"
        return f"value += {self._read('Heights', self._dtype, index)};"


class AveragePoolProgram(WindowProgram):
    def __init__(self, shape: Shape, slides: Slides, counts_padding: bool) -> None:
        super().__init__(shape, slides, needs_only_values=True)
        count = self._count("start{axis}", "XShape", counts_padding)
        lanes = ", ".join(f"safeDivide(sum.{lane}, count)" for lane in _LANES)
        means = function("vec4 means(vec4 sum, float count)", f"return vec4({lanes});")
        main = self._main(
            "vec4 sum = vec4(0.0);",
            "sum += mix(vec4(0.0), value, bvec4(isInside));",
            f"means(sum, {count})",
        )
        self.user_code = f"{means}\n\n{main}"


class MaxPoolProgram(WindowProgram):
    def __init__(
        self, shape: Shape, slides: Slides, dtype: DType, has_heights: bool, ignores_nan: bool
    ) -> None:
        super().__init__(shape, slides, dtype, needs_only_values=not has_heights)
        self.output_dtype = dtype
        vector = TEXEL_TYPE[dtype]
        if dtype.kind == "f":
            start = "-pk_inf"
            larger = keeping_nan("max(best, value)", "best", "value")
            if ignores_nan:
                larger = "mix(max(best, value), best, isnan(value))"
            step = f"vec4 larger = {larger};"
        else:
            suffix = "l" if dtype is INT64 else ""
            start = f"{np.iinfo(dtype).min + 1}{suffix} - 1"  # the smallest int has no literal
            step = f"{vector} larger = max(best, value);"
        self.user_code = self._main(
            f"{vector} best = {vector}({start});",
            lines(
                self._add_heights() if has_heights else "", step, "best = isInside ? larger : best;"
            ),
            "best",
        )


class WinnerProgram(WindowProgram):
    """The first maximum or NaN of each window, as a tap's number or as a flat index; -1 if none."""

    output_dtype = INT32

    def __init__(
        self, shape: Shape, slides: Slides, dtype: DType, has_heights: bool, as_index: bool
    ) -> None:
        super().__init__(shape, slides, dtype)
        scalar, vector = SCALAR_TYPE[dtype], TEXEL_TYPE[dtype]
        beats = "value > best"
        if dtype.kind == "f":
            beats = f"(({beats} || isnan(value)) && !isnan(best))"
        challenge = function(
            f"void challenge(inout {scalar} best, inout int winner, {scalar} value, int label)",
            f"""
            bool wins = label >= 0 && (winner < 0 || {beats});
            best = wins ? value : best;
            winner = wins ? label : winner;
            """,
        )
        tap = windows.tap_number(slides)
        labels = "source + ivec4(0, 1, 2, 3)" if as_index else f"ivec4({tap})"
        main = self._main(
            f"{vector} best = {vector}(0);\nivec4 winner = ivec4(-1);",
            lines(
                self._add_heights() if has_heights else "",
                f"ivec4 label = isInside ? {labels} : ivec4(-1);",
                *(f"challenge(best.{k}, winner.{k}, value.{k}, label.{k});" for k in _LANES),
            ),
            "winner",
        )
        self.user_code = f"{challenge}\n\n{main}"


class AveragePoolGradientProgram(WindowProgram):
    is_backwards = True

    def __init__(self, shape: Shape, slides: Slides, counts_padding: bool) -> None:
        super().__init__(shape, slides)
        count = self._count("at{axis} * {stride} - ({before})", "outShape", counts_padding)
        self.user_code = self._main(
            "vec4 sum = vec4(0.0);",
            f"sum += mix(vec4(0.0), value / {count}, bvec4(isInside));",
            "sum",
        )


class TakeWinnersProgram(WindowProgram):
    """For each window, the element of X at the tap that won it."""

    variable_names = ("X", "Winner")
    _window_index = "getOutputIndex()"

    def __init__(self, shape: Shape, slides: Slides) -> None:
        super().__init__(shape, slides)
        self.user_code = self._main(
            "vec4 sum = vec4(0.0);",
            f"""
            ivec4 tap = ivec4({windows.tap_number(slides)});
            bvec4 hasWon = equal({self._read("Winner", INT32, self._window_index)}, tap);
            sum += mix(vec4(0.0), mix(vec4(0.0), value, hasWon), bvec4(isInside));
            """,
            "sum",
        )


class MaxPoolGradientProgram(TakeWinnersProgram):
    """For each position, the sum of X over the windows that it won."""

    is_backwards = True
    _window_index = "source"
