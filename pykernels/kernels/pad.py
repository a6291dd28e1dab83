"""Padding: each output coordinate is folded back into the input."""

import math
from typing import TypeAlias

from ..dtypes import Shape
from ..glsl.addressing import ravel, unravel
from ..glsl.movement import Movement
from ..glsl.source import lines
from ..graph.build import constant, move, specialize
from ..graph.node import Node
from ..graph.primitive import primitive

Paddings: TypeAlias = tuple[tuple[int, int], ...]


class Pad(Movement):
    """Subclasses say what becomes of a coordinate that lies outside the input."""

    def __init__(self, shape: Shape, paddings: Paddings) -> None:
        self.output_shape = tuple(n + sum(pair) for n, pair in zip(shape, paddings, strict=True))
        axes = _merge_unpadded(shape, paddings)
        sizes, befores, afters = zip(*axes, strict=True)
        padded = [axis for axis in range(len(axes)) if befores[axis] or afters[axis]]
        self.shape_uniforms = {"sizes": sizes, "before": befores, "outSizes": tuple(map(sum, axes))}

        coordinates = [f"c{axis}" for axis in range(len(axes))]
        shift = lines(
            unravel("index", "outSizes", len(axes)),
            *(f"c{axis} -= before[{axis}];" for axis in padded),
        )
        source = f"int source = {ravel(coordinates, 'sizes')};"
        folds = [self.fold(f"c{axis}", f"sizes[{axis}]") for axis in padded]
        self.code = lines(shift, *folds, source, "return getXFlat(source);")

        last = padded[-1]
        inner = math.prod(sizes[last + 1 :])
        texel_folds = [self.fold(f"c{axis}", f"sizes[{axis}]", "T4") for axis in padded]
        if inner % 4 == 0:
            self.packed_code = lines(shift, *texel_folds, source, "return getXTexel(source >> 2);")
        else:
            # Away from the borders of the last padded axis, four lanes are neighbours in the input.
            self.overlap = 2
            row = f"sizes[{last}]" if inner == 1 else f"sizes[{last}] * sizes[{last + 1}]"
            place = f"c{last}" if inner == 1 else f"c{last} * sizes[{last + 1}] + c{last + 1}"
            self.packed_code = lines(
                shift,
                f"if (c{last} < 0 || {place} + 4 > {row}) return fourElements(index);",
                *texel_folds[:-1],
                source,
                "return getXRun(source);",
            )

    def fold(self, c: str, size: str, result_type: str = "T") -> str:
        """Statements that bring the coordinate `c` into [0, size), or return a `result_type`."""
        raise NotImplementedError


class MirrorPad(Pad):
    """Reflects at the borders. `reflect` leaves out the border element; `symmetric` repeats it."""

    name = "mirror_pad"

    def __init__(self, shape: Shape, paddings: Paddings, mode: str) -> None:
        self._repeats = int(mode == "symmetric")
        pairs = zip(shape, paddings, strict=True)
        self._bounces = any(max(pair) >= size + self._repeats for size, pair in pairs if any(pair))
        super().__init__(shape, paddings)

    def fold(self, c: str, size: str, result_type: str = "T") -> str:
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

    def fold(self, c: str, size: str, result_type: str = "T") -> str:
        return f"{c} = clamp({c}, 0, {size} - 1);"


class WrapPad(Pad):
    name = "wrap_pad"

    def fold(self, c: str, size: str, result_type: str = "T") -> str:
        return f"{c} = {c} < 0 ? {size} - 1 - (-1 - {c}) % {size} : {c} % {size};"


class ConstantPad(Pad):
    name = "constant_pad"
    variable_names = ("X", "Fill")

    def fold(self, c: str, size: str, result_type: str = "T") -> str:
        return f"if ({c} < 0 || {c} >= {size}) return {result_type}(getFillFlat(0));"


def _merge_unpadded(shape: Shape, paddings: Paddings) -> list[tuple[int, int, int]]:
    """(size, before, after) for each axis, with neighbours that have no padding joined."""
    axes: list[tuple[int, int, int]] = []
    for size, (before, after) in zip(shape, paddings, strict=True):
        if axes and not (before or after or any(axes[-1][1:])):
            axes[-1] = (axes[-1][0] * size, 0, 0)
        else:
            axes.append((size, before, after))
    return axes


@primitive
def pad_from_input(x: Node, *, paddings: Paddings, mode: str) -> Node:
    """Pad with the array's own elements: `reflect`, `symmetric`, `edge` or `wrap`."""
    if not any(map(any, paddings)):
        return x
    if mode in ("reflect", "symmetric"):
        return move(specialize(MirrorPad, x.shape, paddings, mode), [x])
    return move(specialize(EdgePad if mode == "edge" else WrapPad, x.shape, paddings), [x])


@primitive
def pad_with_constant(x: Node, fill: Node, *, paddings: Paddings) -> Node:
    if not any(map(any, paddings)):
        return x
    return move(specialize(ConstantPad, x.shape, paddings), [x, fill])


def pad_along(x: Node, axis: int, before: int, after: int) -> Node:
    """Pad one axis with zeros."""
    paddings = tuple((before, after) if each == axis else (0, 0) for each in range(x.ndim))
    return pad_with_constant(x, constant(0, (), x.dtype), paddings=paddings)
