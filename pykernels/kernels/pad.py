"""Padding: each output coordinate is folded back into the input."""

import functools
import math
from typing import NamedTuple, TypeAlias

from ..dtypes import Shape
from ..glsl.addressing import ravel, unravel
from ..glsl.movement import Movement
from ..glsl.source import function, lines
from ..glsl.strided import choose_lanes
from ..graph.node import Node
from ..primitives.pad import Paddings, pad_from_input, pad_with_constant, padded_shape
from ..primitives.roll import roll
from ..primitives.strides import contiguous_strides
from ..symbols.sizes import is_always, is_multiple
from .build import lowers, move, specialize

_Axis: TypeAlias = tuple[int, int, int]  # size, before and after


class Padding(NamedTuple):
    widths: Paddings
    mode: str


class Pad(Movement):
    """Subclasses say what becomes of a coordinate that lies outside the input."""

    def __init__(self, shape: Shape, padding: Padding) -> None:
        self.origin = padding
        pairs = list(zip(shape, padding.widths, strict=True))
        self.output_shape = padded_shape(shape, padding.widths)
        axes = self._axes = self._merged([(size, *pair) for size, pair in pairs])
        sizes, befores, afters = zip(*axes, strict=True)
        self._padded = [axis for axis in range(len(axes)) if befores[axis] or afters[axis]]
        self.shape_uniforms = {"sizes": sizes, "before": befores, "outSizes": tuple(map(sum, axes))}
        self._source = f"int source = {ravel([f'c{axis}' for axis in range(len(axes))], 'sizes')};"
        self.code = lines(
            self._locate("index"), *self._folds(), self._source, "return getXFlat(source);"
        )
        self.packed_code = self._read_texel()

    def fold(self, c: str, size: str) -> str:
        """Statements that bring the coordinate `c` into [0, size), or return."""
        raise NotImplementedError

    def _folds(self) -> list[str]:
        return [self.fold(f"c{axis}", f"sizes[{axis}]") for axis in self._padded]

    def _locate(self, index: str) -> str:
        return lines(
            unravel(index, "outSizes", len(self._axes)),
            *(f"c{axis} -= before[{axis}];" for axis in self._padded),
        )

    def _merged(self, axes: list[_Axis]) -> list[_Axis]:
        """Neighbours that have no padding are joined."""
        merged: list[_Axis] = []
        for size, before, after in axes:
            if merged and not (before or after or any(merged[-1][1:])):
                merged[-1] = (merged[-1][0] * size, 0, 0)
            else:
                merged.append((size, before, after))
        return merged

    def _read_texel(self) -> str | None:
        last, locate = self._padded[-1], self._locate("index")
        inner = math.prod(size for size, _, _ in self._axes[last + 1 :])
        if is_multiple(inner, 4):
            return lines(locate, *self._folds(), self._source, "return getXTexel(source >> 2);")
        # Away from the borders of the last padded axis, four lanes are neighbours in the input.
        self.overlap = 2
        is_cropped = self._axes[last][2] < 0
        end = f"(outSizes[{last}] - before[{last}])" if is_cropped else f"sizes[{last}]"
        place = f"c{last}"
        if inner > 1:
            end, place = f"{end} * sizes[{last + 1}]", f"{place} * sizes[{last + 1}] + c{last + 1}"
        return lines(
            locate,
            f"if (c{last} < 0 || {place} + 4 > {end}) return fourElements(index);",
            *self._folds()[:-1],
            self._source,
            "return getXRun(source);",
        )


class MirrorPad(Pad):
    """Reflects at the borders. `reflect` leaves out the border element; `symmetric` repeats it."""

    name = "mirror_pad"

    def __init__(self, shape: Shape, padding: Padding) -> None:
        self._repeats = int(padding.mode == "symmetric")
        pairs = zip(shape, padding.widths, strict=True)
        self._bounces = any(max(pair) >= size + self._repeats for size, pair in pairs if any(pair))
        super().__init__(shape, padding)

    def fold(self, c: str, size: str) -> str:
        if self._repeats:
            mirror, period, far_side = f"max({c}, -1 - {c})", f"2 * {size}", f"2 * {size} - 1"
        else:
            mirror, period, far_side = f"abs({c})", f"max(2 * {size} - 2, 1)", f"2 * {size} - 2"
        return lines(
            f"{c} = {mirror};",
            f"{c} %= {period};" if self._bounces else "",
            f"{c} = min({c}, {far_side} - {c});",
        )


class EdgePad(Pad):
    name = "edge_pad"

    def fold(self, c: str, size: str) -> str:
        return f"{c} = clamp({c}, 0, {size} - 1);"


class WrapPad(Pad):
    name = "wrap_pad"

    def fold(self, c: str, size: str) -> str:
        return f"{c} = {c} < 0 ? {size} - 1 - (-1 - {c}) % {size} : {c} % {size};"


class ConstantPad(Pad):
    name = "constant_pad"
    variable_names = ("X", "Fill")

    def fold(self, c: str, size: str) -> str:
        return f"if ({c} < 0 || {c} >= {size}) return getFillFlat(0);"

    def _merged(self, axes: list[_Axis]) -> list[_Axis]:
        """Any axis that has no padding joins the one before it, whose padding it multiplies."""
        merged: list[_Axis] = []
        for size, before, after in axes:
            if merged and not (before or after):
                outer, first, last = merged[-1]
                merged[-1] = (outer * size, first * size, last * size)
            else:
                merged.append((size, before, after))
        return merged

    def _read_texel(self) -> str | None:
        """Lanes are read whether or not they are inside, and then chosen."""
        last, row = len(self._axes) - 1, self._axes[-1]
        if last and sum(row) < 3:
            return None
        is_aligned = all(is_multiple(part, 4) for part in (row if last else row[1:2]))
        self.overlap = 1 if is_aligned else 2
        rows = " && ".join(f"uint(c{a}) < uint(sizes[{a}])" for a in self._padded[:-1])
        width = f"{rows} ? sizes[{last}] : 0" if rows else f"sizes[{last}]"

        def read_row(name: str) -> str:
            return lines(
                self._source,
                f"bvec4 isInside = lessThan(uvec4(c{last} + ivec4(0, 1, 2, 3)), uvec4({width}));",
                f"T4 value = {'getXTexel(source >> 2)' if is_aligned else 'getXRun(source)'};",
                f"T4 {name} = {choose_lanes('isInside', 'value', 'fill')};",
            )

        head = lines("T4 fill = T4(getFillFlat(0));", self._locate("index"), read_row("head"))
        if not last or is_multiple(sum(row), 4):
            return lines(head, "return head;")
        # A texel can straddle one row's end, and its last lane locates the next row.
        tail = lines(
            self._locate("index + 3"),
            f"c{last} -= 3;",
            read_row("tail"),
            "head = T4(head.x, left > 1 ? head.y : tail.y, left > 2 ? head.z : tail.z, tail.w);",
        )
        left = f"int left = outSizes[{last}] - before[{last}] - c{last};"
        return lines(head, left, function("if (left < 4)", tail), "return head;")


_KINDS = {
    "constant": ConstantPad,
    "edge": EdgePad,
    "reflect": MirrorPad,
    "symmetric": MirrorPad,
    "wrap": WrapPad,
}


def _pad(inputs: tuple[Node, ...], padding: Padding) -> Node:
    if not any(map(any, padding.widths)):
        return inputs[0]
    return move(specialize(_KINDS[padding.mode], inputs[0].shape, padding), inputs)


@lowers(pad_from_input)
def _pad_from_input(x: Node, *, paddings: Paddings, mode: str) -> Node:
    return _pad((x,), Padding(paddings, mode))


@lowers(pad_with_constant)
def _pad_with_constant(x: Node, fill: Node, *, paddings: Paddings) -> Node:
    return _pad((x, fill), Padding(paddings, "constant"))


def lengthened(x: Node, axis: int, extra: int) -> Node:
    """With elements of any value after the end of an axis. A pending pad supplies them for free."""
    if not extra:
        return x
    inputs, padding = x.inputs, getattr(x.operation, "origin", None)
    if type(padding) is not Padding:
        inputs, padding = (x,), Padding(((0, 0),) * x.ndim, "edge")
    widths = list(padding.widths)
    widths[axis] = (widths[axis][0], widths[axis][1] + extra)
    return _pad(inputs, padding._replace(widths=tuple(widths)))


def shifted_input(
    padded: Node, padding: Padding, shape: Shape, strides: Shape, offset: int
) -> Node | None:
    """A view of a pending pad, in its input's shape, as a shift of that input; or None.

    A stencil reads several such views, and would otherwise need the pad stored first.
    """
    if not (padded.settings.FUSION and is_always(padded.inputs[0].shape, shape)):
        return None
    x = padded.inputs[0]
    shifts = _shifts_of_view(padded.shape, padding.widths, strides, int(offset))
    if shifts is None:
        return None
    if padding.mode == "wrap":
        return roll(x, shifts=tuple(by % size for by, size in zip(shifts, x.shape, strict=True)))
    return _pad(padded.inputs, Padding(tuple([(by, -by) for by in shifts]), padding.mode))


@functools.lru_cache(maxsize=1024)
def _shifts_of_view(shape: Shape, widths: Paddings, strides: Shape, offset: int) -> Shape | None:
    shifts = []
    for size, (before, after), stride, whole in zip(
        shape, widths, strides, contiguous_strides(shape), strict=True
    ):
        start, offset = divmod(offset, whole)
        if not 0 <= start <= before + after or (stride != whole and size - before - after > 1):
            return None
        shifts.append(before - start)
    return tuple(shifts)
