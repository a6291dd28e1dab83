"""The shaders that reduce each window of each channel, and those of their gradients."""

import math

import numpy as np

from ..dtypes import FLOAT32, INT32, DType, Shape
from ..glsl.addressing import ravel
from ..glsl.program import Program
from ..glsl.source import function, lines
from ..glsl.types import SCALAR_TYPE, TEXEL_TYPE
from . import windows
from .windows import Slides

_LANES = "xyzw"


class WindowProgram(Program):
    """The four channels of a texel share one walk. If it spans pixels, each of them takes one."""

    variable_names: tuple[str, ...] = ("X",)
    packed_inputs = True
    packed_output = True
    output_dtype: DType = FLOAT32
    is_backwards = False

    def __init__(self, shape: Shape, slides: Slides) -> None:
        """`shape` is that of the input."""
        self._slides, self._channels = slides, shape[-1]
        self.output_shape = windows.shape_after(shape[0], slides, shape[-1], self.is_backwards)
        steps = math.prod(slide.steps(self.is_backwards) for slide in slides)
        strides = math.prod(slide.stride for slide in slides)
        reads = steps * strides if self.is_backwards else max(steps / strides, 1)
        self.reads_per_element = reads * (4 if shape[-1] % 4 else 1)

    def _read(self, name: str, dtype: DType = FLOAT32, index: str = "source") -> str:
        if self._channels % 4 == 0:
            return f"get{name}Texel(({index}) >> 2)"
        if self._channels == 1:
            return f"{TEXEL_TYPE[dtype]}(get{name}Flat({index} + lane))"
        return f"get{name}Run({index})"

    def _main(self, before: str, step: str, after: str) -> str:
        """`step` is given the index `source` in X, and whether that `isInside` it.

        `after` returns a texel, in which the lanes from `lane` to the pixel's end are right.
        """
        rank, vector = len(self._slides), TEXEL_TYPE[self.output_dtype]
        overhanging = [
            axis
            for axis, slide in enumerate(self._slides)
            if self.is_backwards or slide.before > 0 or slide.after > 0
        ]
        locate = f"""
            int source = {ravel([*windows.pixel_reached(rank), "channel"], "XShape")};
            bool isInside = {windows.is_inside(overhanging, "XShape")};
        """
        pool = function(
            f"{vector} pool(int lane, out int nextLane)",
            windows.locate_output(rank, index="getOutputIndex() + lane"),
            f"channel -= lane;\nnextLane = outShape[{rank + 1}] - channel;",
            before,
            windows.walk(self._slides, self.is_backwards, locate, step),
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
        return f"{pool}\n\n{function('void main()', main)}"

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

    def _candidate(self, dtype: DType, has_heights: bool) -> str:
        """Declares the `value` that competes for a maximum."""
        self.input_dtypes = dict.fromkeys(("X", "Heights"), dtype)
        value = self._read("X", dtype)
        if has_heights:
            self.variable_names = ("X", "Heights")
            channels = f"XShape[{len(self._slides) + 1}]"
            index = f"{windows.tap_number(self._slides)} * {channels} + channel"
            value += f" + {self._read('Heights', dtype, index)}"
        return f"{TEXEL_TYPE[dtype]} value = {value};"


class AveragePoolProgram(WindowProgram):
    def __init__(self, shape: Shape, slides: Slides, counts_padding: bool) -> None:
        super().__init__(shape, slides)
        count = self._count("start{axis}", "XShape", counts_padding)
        means = ", ".join(f"safeDivide(sum.{lane}, count)" for lane in _LANES)
        self.user_code = self._main(
            "vec4 sum = vec4(0.0);",
            f"sum += mix(vec4(0.0), {self._read('X')}, bvec4(isInside));",
            f"float count = {count};\nreturn vec4({means});",
        )


class MaxPoolProgram(WindowProgram):
    def __init__(
        self, shape: Shape, slides: Slides, dtype: DType, has_heights: bool, ignores_nan: bool
    ) -> None:
        super().__init__(shape, slides)
        self.output_dtype = dtype
        vector = TEXEL_TYPE[dtype]
        if dtype == FLOAT32:
            start = "-INFINITY"
            step = "vec4 larger = mix(best, value, greaterThan(value, best));"
            if not ignores_nan:
                step += "\nlarger = mix(larger, value, isnan(value));"
        else:
            start = f"{np.iinfo(dtype).min + 1} - 1"  # the smallest int has no literal
            step = f"{vector} larger = max(best, value);"
        self.user_code = self._main(
            f"{vector} best = {vector}({start});",
            lines(self._candidate(dtype, has_heights), step, "best = isInside ? larger : best;"),
            "return best;",
        )


class WinnerProgram(WindowProgram):
    """The first maximum or NaN of each window, as a tap's number or as a flat index; -1 if none."""

    output_dtype = INT32

    def __init__(
        self, shape: Shape, slides: Slides, dtype: DType, has_heights: bool, as_index: bool
    ) -> None:
        super().__init__(shape, slides)
        scalar, vector = SCALAR_TYPE[dtype], TEXEL_TYPE[dtype]
        new_nan = " || (isnan(value) && !isnan(best))" if dtype == FLOAT32 else ""
        challenge = function(
            f"void challenge(inout {scalar} best, inout int winner, {scalar} value, int label)",
            f"""
            bool wins = label >= 0 && (winner < 0 || value > best{new_nan});
            best = wins ? value : best;
            winner = wins ? label : winner;
            """,
        )
        tap = windows.tap_number(slides)
        labels = "source + ivec4(0, 1, 2, 3)" if as_index else f"ivec4({tap})"
        main = self._main(
            f"{vector} best = {vector}(0);\nivec4 winner = ivec4(-1);",
            lines(
                self._candidate(dtype, has_heights),
                f"ivec4 label = isInside ? {labels} : ivec4(-1);",
                *(f"challenge(best.{k}, winner.{k}, value.{k}, label.{k});" for k in _LANES),
            ),
            "return winner;",
        )
        self.user_code = f"{challenge}\n\n{main}"


class AveragePoolGradientProgram(WindowProgram):
    is_backwards = True

    def __init__(self, shape: Shape, slides: Slides, counts_padding: bool) -> None:
        super().__init__(shape, slides)
        count = self._count("at{axis} * {stride} - ({before})", "outShape", counts_padding)
        self.user_code = self._main(
            "vec4 sum = vec4(0.0);",
            f"sum += mix(vec4(0.0), {self._read('X')} / {count}, bvec4(isInside));",
            "return sum;",
        )


class TakeWinnersProgram(WindowProgram):
    """For each window, the element of X at the tap that won it."""

    variable_names = ("X", "Winner")
    input_dtypes = {"Winner": INT32}
    _window_index = "getOutputIndex()"

    def __init__(self, shape: Shape, slides: Slides) -> None:
        super().__init__(shape, slides)
        self.user_code = self._main(
            "vec4 sum = vec4(0.0);",
            f"""
            ivec4 tap = ivec4({windows.tap_number(slides)});
            bvec4 hasWon = equal({self._read("Winner", INT32, self._window_index)}, tap);
            sum += mix(vec4(0.0), mix(vec4(0.0), {self._read("X")}, hasWon), bvec4(isInside));
            """,
            "return sum;",
        )


class MaxPoolGradientProgram(TakeWinnersProgram):
    """For each position, the sum of X over the windows that it won."""

    is_backwards = True
    _window_index = "source"
