"""The shaders that reduce each window of each channel, and those of their gradients."""

import math

import numpy as np

from ..dtypes import FLOAT32, INT32, DType, Shape
from ..glsl.addressing import ravel
from ..glsl.program import Program
from ..glsl.source import function, lines
from ..glsl.types import SCALAR_TYPE, TEXEL_TYPE
from . import windows
from .elementwise import keeping_nan
from .windows import Slides


class WindowProgram(Program):
    """Packed, four channels share one walk, which needs a multiple of four of them."""

    variable_names: tuple[str, ...] = ("X",)
    is_backwards = False

    def __init__(self, shape: Shape, slides: Slides, is_packed: bool) -> None:
        """`shape` is that of the array that the windows slide over."""
        self.output_shape = windows.shape_after(shape[0], slides, shape[-1], self.is_backwards)
        self.packed_inputs = self.packed_output = is_packed
        steps = math.prod(slide.steps(self.is_backwards) for slide in slides)
        strides = math.prod(slide.stride for slide in slides)
        self.reads_per_element = steps * strides if self.is_backwards else max(steps / strides, 1)
        self._slides = slides
        self._lanes = (".x", ".y", ".z", ".w") if is_packed else ("",)

    def _type(self, dtype: DType) -> str:
        return (TEXEL_TYPE if self.packed_output else SCALAR_TYPE)[dtype]

    def _read(self, name: str, index: str = "source") -> str:
        return (
            f"get{name}Texel(({index}) >> 2)" if self.packed_inputs else f"get{name}Flat({index})"
        )

    def _main(self, before: str, step: str, after: str) -> str:
        """`step` is given the index `source` in X, and whether that `isInside` it."""
        rank = len(self._slides)
        overhanging = [
            axis
            for axis, slide in enumerate(self._slides)
            if self.is_backwards or slide.before > 0 or slide.after > 0
        ]
        locate = f"""
            int source = {ravel([*windows.pixel_reached(rank), "channel"], "XShape")};
            bool isInside = {windows.is_inside(overhanging, "XShape")};
        """
        walk = windows.walk(self._slides, self.is_backwards, locate, step)
        return function("void main()", windows.locate_output(rank), before, walk, after)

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
        value = self._read("X")
        if has_heights:
            self.variable_names = ("X", "Heights")
            channels = f"XShape[{len(self._slides) + 1}]"
            index = f"{windows.tap_number(self._slides)} * {channels} + channel"
            value += f" + {self._read('Heights', index)}"
        return f"{self._type(dtype)} value = {value};"


class AveragePoolProgram(WindowProgram):
    def __init__(self, shape: Shape, slides: Slides, is_packed: bool, counts_padding: bool) -> None:
        super().__init__(shape, slides, is_packed)
        vector = self._type(FLOAT32)
        count = self._count("start{axis}", "XShape", counts_padding)
        means = ", ".join(f"safeDivide(sum{lane}, count)" for lane in self._lanes)
        self.user_code = self._main(
            f"{vector} sum = {vector}(0.0);",
            f"{vector} value = {self._read('X')};\nsum = isInside ? sum + value : sum;",
            f"float count = {count};\nsetOutput({vector}({means}));",
        )


class MaxPoolProgram(WindowProgram):
    def __init__(
        self, shape: Shape, slides: Slides, is_packed: bool, dtype: DType, has_heights: bool
    ) -> None:
        super().__init__(shape, slides, is_packed)
        self.output_dtype = dtype
        vector, larger = self._type(dtype), "max(best, value)"
        if dtype == FLOAT32:
            start, larger = "-INFINITY", keeping_nan(larger, "best", "value")
        else:
            start = f"{np.iinfo(dtype).min + 1} - 1"  # the smallest int has no literal
        self.user_code = self._main(
            f"{vector} best = {vector}({start});",
            lines(self._candidate(dtype, has_heights), f"best = isInside ? {larger} : best;"),
            "setOutput(best);",
        )


class WinnerProgram(WindowProgram):
    """The first maximum or NaN of each window, as a tap's number or as a flat index; -1 if none."""

    output_dtype = INT32

    def __init__(
        self,
        shape: Shape,
        slides: Slides,
        is_packed: bool,
        dtype: DType,
        has_heights: bool,
        as_index: bool,
    ) -> None:
        super().__init__(shape, slides, is_packed)
        scalar, vector, labels = SCALAR_TYPE[dtype], self._type(dtype), self._type(INT32)
        new_nan = " || (isnan(value) && !isnan(best))" if dtype == FLOAT32 else ""
        challenge = function(
            f"void challenge(inout {scalar} best, inout int winner, {scalar} value, int label)",
            f"""
            bool wins = label >= 0 && (winner < 0 || value > best{new_nan});
            best = wins ? value : best;
            winner = wins ? label : winner;
            """,
        )
        label = "source" if as_index else windows.tap_number(slides)
        lane_offsets = " + ivec4(0, 1, 2, 3) * ivec4(winner.x >= 0)" * (as_index and is_packed)
        main = self._main(
            f"{vector} best = {vector}(0);\n{labels} winner = {labels}(-1);",
            lines(
                self._candidate(dtype, has_heights),
                f"int label = isInside ? {label} : -1;",
                *(f"challenge(best{k}, winner{k}, value{k}, label);" for k in self._lanes),
            ),
            f"setOutput(winner{lane_offsets});",
        )
        self.user_code = f"{challenge}\n\n{main}"


class AveragePoolGradientProgram(WindowProgram):
    is_backwards = True

    def __init__(self, shape: Shape, slides: Slides, is_packed: bool, counts_padding: bool) -> None:
        super().__init__(shape, slides, is_packed)
        vector = self._type(FLOAT32)
        count = self._count("at{axis} * {stride} - ({before})", "outShape", counts_padding)
        self.user_code = self._main(
            f"{vector} sum = {vector}(0.0);",
            f"{vector} share = {self._read('X')} / {count};\nsum = isInside ? sum + share : sum;",
            "setOutput(sum);",
        )


class TakeWinnersProgram(WindowProgram):
    """For each window, the element of X at the tap that won it."""

    variable_names = ("X", "Winner")
    input_dtypes = {"Winner": INT32}
    _window_index = "getOutputIndex()"

    def __init__(self, shape: Shape, slides: Slides, is_packed: bool) -> None:
        super().__init__(shape, slides, is_packed)
        vector, tap = self._type(FLOAT32), windows.tap_number(slides)
        winner = self._read("Winner", self._window_index)
        has_won = f"equal({winner}, ivec4({tap}))" if is_packed else f"{winner} == {tap}"
        self.user_code = self._main(
            f"{vector} sum = {vector}(0.0);",
            f"""
            {vector} share = mix({vector}(0.0), {self._read("X")}, {has_won});
            sum = isInside ? sum + share : sum;
            """,
            "setOutput(sum);",
        )


class MaxPoolGradientProgram(TakeWinnersProgram):
    """For each position, the sum of X over the windows that it won."""

    is_backwards = True
    _window_index = "source"
