"""Writing through a view: a new base, in which the view's elements are replaced."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

from ..dtypes import BOOL, Shape
from ..glsl.group import Snippet
from ..glsl.movement import Movement, MovementSpec
from ..glsl.source import lines
from ..glsl.strided import choose_lanes, view_spec
from ..graph.node import CONSTANT, Node
from ..primitives.comparison import select
from ..primitives.core import constant
from ..primitives.strides import contiguous_strides, merge_axes
from ..primitives.views import reshape, strided_read, strided_write
from ..symbols.sizes import is_multiple, typical
from .build import emit, lowers, specialize
from .varying import starts_texel

_MAX_SPREAD_DEPTH = 32


class Placement(NamedTuple):
    """A view whose strides are positive and falling."""

    sizes: Shape
    strides: Shape
    is_whole_texels: bool


class StridedWrite(Movement):
    """The base, with the elements of one view replaced. It inverts the view's index map.

    The view's strides are positive and falling. It is a grid of runs of adjacent elements, and a
    texel locates only as many of its lanes as there can be runs in it.
    """

    name = "assign"
    variable_names: Sequence[str] = ("Base", "Value")
    uniforms = {"start": "int"}

    def __init__(self, base_shape: Shape, sizes: Shape, strides: Shape, is_aligned: bool) -> None:
        self.output_shape = base_shape
        has_runs = strides[-1] <= 1
        width = sizes[-1] if has_runs else 1
        self._rank = len(sizes) - has_runs
        self.shape_uniforms = {"sizes": sizes, "strides": strides, "width": width}
        self.code = lines(
            "int column, source;\nbool isInside;",
            self._locate("index"),
            "if (isInside && column < width) return getValueFlat(source * width + column);",
            "return getBaseFlat(index);",
        )

        grid = list(zip(sizes, strides, strict=True))[: self._rank]
        is_whole = is_aligned and all(is_multiple(n, 4) for n in (width, *strides[: self._rank]))
        self.origin = Placement(sizes, strides, is_whole)
        if is_whole:
            self.packed_code = lines(
                self._locate_texel(),
                "if (isInside && column < width) return getValueTexel(source >> 2);",
                "return getBaseTexel(texel);",
            )
            return
        gap = _smallest_gap(grid, width)
        earlier_lanes = () if gap >= 4 else (1,) if gap >= 2 else (2, 1, 0)
        merge = f"result = {choose_lanes('isHit', 'value', 'result')};"
        self.packed_code = lines(
            "int column, source;\nbool isInside;\nbvec4 isHit;\nT4 value = T4(0);",
            self._probe(3, has_runs),
            "if (all(isHit)) return value;",
            "T4 result = getBaseTexel(texel);",
            merge,
            *(lines(self._probe(lane, has_runs), merge) for lane in earlier_lanes),
            "return result;",
        )

    def _locate(self, index: str) -> str:
        """Finds the last run that starts at or before an index, and the distance from its start."""
        steps = [
            f"""
            {{
              int place = column;
              column = splitOff(place, strides[{axis}]);
              isInside = isInside && place < sizes[{axis}];
              source = source * sizes[{axis}] + place;
            }}
            """
            for axis in range(self._rank)
        ]
        return lines(f"column = {index} - start;\nisInside = column >= 0;\nsource = 0;", *steps)

    def _locate_texel(self) -> str:
        declaration = "int column, source;\nbool isInside;"
        return lines(declaration, self._locate("index"), "source = source * width + column;")

    def _probe(self, lane: int, has_runs: bool) -> str:
        """Sets `isHit` and `value` for the lanes that lie in the run located from one of them."""
        first = f"column - {lane}"
        read = f"getValueRun(source * width + {first})" if has_runs else "T4(getValueFlat(source))"
        return lines(
            self._locate(f"index + {lane}"),
            f"isHit = lessThan(uvec4({first} + ivec4(0, 1, 2, 3)), uvec4(isInside ? width : 0));",
            f"if (any(isHit)) value = {read};",
        )


class DrawnInPlace(StridedWrite):
    """For WebGL, and a view of whole texels. Its output must already hold the other ones."""

    variable_names = ("Value",)

    def __init__(self, base_shape: Shape, view: Placement) -> None:
        super().__init__(base_shape, view.sizes, view.strides, True)
        self.packed_code = lines(
            self._locate_texel(),
            "if (!isInside || column >= width) discard;",
            "return getValueTexel(source >> 2);",
        )


def _smallest_gap(grid: list[tuple[int, int]], width: int) -> float:
    """The least distance from the end of one run to the start of the next."""
    gap, extent = math.inf, width - 1
    for size, stride in reversed(grid):
        gap = min(gap, stride - extent)
        extent += (size - 1) * stride
    return gap


class _Ordered(NamedTuple):
    """A view with its axes flipped and sorted, so that it visits the base in order."""

    sizes: Shape
    strides: Shape
    shift: int
    value_shape: Shape
    value_strides: Shape
    value_offset: int


@functools.lru_cache(maxsize=1024)
def _in_order(shape: Shape, strides: Shape) -> _Ordered:
    sizes, steps = merge_axes(shape, strides)
    axes, shift, value_offset = [], 0, 0
    for size, step, value_step in zip(sizes, steps, contiguous_strides(sizes), strict=True):
        if step < 0:
            shift += (size - 1) * step
            value_offset += (size - 1) * value_step
        axes.append((abs(step), size, -value_step if step < 0 else value_step))
    steps, sizes, value_steps = zip(*sorted(axes, reverse=True), strict=True)
    return _Ordered(*merge_axes(sizes, steps), shift, sizes, value_steps, value_offset)


@lowers(strided_write)
def _strided_write(base: Node, value: Node, *, strides: Shape, offset: int) -> Node:
    if typical(base.size) > typical(value.size) >= typical(base.size) // 2:
        spread = _Spreader(base.shape, value.shape, strides, offset).spread(value)
        if spread is not None:
            nowhere = constant(False, base.shape, BOOL)
            inside = _place(nowhere, constant(True, value.shape, BOOL), strides, offset)
            return select(inside, spread, base)
    return _place(base, value, strides, offset)


def _place(base: Node, value: Node, strides: Shape, offset: int) -> Node:
    view = _in_order(value.shape, strides)
    if view.value_offset or len(view.value_shape) > 1:
        shape, steps, first = view.value_shape, view.value_strides, view.value_offset
        value = strided_read(value, shape=shape, strides=steps, offset=first)
    if value.size == base.size:
        return reshape(value, shape=base.shape)
    start = offset + view.shift
    spec = specialize(StridedWrite, base.shape, view.sizes, view.strides, starts_texel(start))
    return emit(spec, (base, value), base.shape, base.dtype, (start,))


class _Spreader:
    """Restates a stencil, such as `u[2:, 1:-1] + u[:-2, 1:-1]`, over the whole of the base.

    There, each view that has the target's strides is its own array shifted by a constant, which
    takes no division and half the fetches. Elements outside the target are garbage.
    """

    def __init__(self, base_shape: Shape, shape: Shape, strides: Shape, offset: int) -> None:
        self._shape, self._strides, self._offset = base_shape, strides, offset
        self._whole = contiguous_strides(base_shape)
        self._geometry = view_spec(shape, strides, True).shape_uniforms
        self._spread: dict[Node, Node | None] = {}

    def spread(self, node: Node, depth: int = 0) -> Node | None:
        """None if there is no such view among the pending element-wise work."""
        if node not in self._spread:
            self._spread[node] = self._restate(node, depth) if node.inputs else None
        return self._spread[node]

    def _restate(self, node: Node, depth: int) -> Node | None:
        operation, inputs = node.operation, node.inputs
        if type(operation) is MovementSpec:
            if operation.name != "view" or operation.shape_uniforms != self._geometry:
                return None
            shift = node.values[0] - self._offset
            return strided_read(inputs[0], shape=self._shape, strides=self._whole, offset=shift)
        if type(operation) is not Snippet or node.was_fused or depth > _MAX_SPREAD_DEPTH:
            return None
        operands = [self.spread(operand, depth + 1) for operand in inputs]
        if not any(operands):
            return None
        node.was_fused = True  # so that work shared between steps is stored, and not redone in each
        placed = [new or self._place(old) for new, old in zip(operands, inputs, strict=True)]
        return emit(operation, tuple(placed), self._shape, node.dtype)

    def _place(self, node: Node) -> Node:
        if node.operation is CONSTANT:
            return node
        return _place(constant(0, self._shape, node.dtype), node, self._strides, self._offset)
