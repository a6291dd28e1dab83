"""Reading an array at indices that are themselves an array.

A negative index counts from the end, and what is still out of range is clamped. With `fills`, as
in TensorFlow.js, both kinds give zero instead.
"""

import math

from ..dtypes import Shape
from ..glsl.addressing import unravel
from ..glsl.movement import Movement
from ..glsl.source import lines
from ..glsl.strided import broadcast_strides, contiguous_strides
from ..graph.build import move, specialize
from ..graph.node import Node
from ..graph.primitive import primitive
from .views import reshape


class Gather(Movement):
    """The output's coordinates locate an index, and the start of the line that it indexes."""

    name = "gather"
    variable_names = ("X", "Indices")

    def __init__(self, x_shape: Shape, index_shape: Shape, axis: int, fills: bool) -> None:
        line_starts = (*x_shape[:axis], 1, *x_shape[axis + 1 :])
        pairs = zip(line_starts, index_shape, strict=True)
        self.output_shape = shape = tuple(n if m == 1 else m for n, m in pairs)
        x_strides = contiguous_strides(x_shape)
        sizes, strides, index_strides = _merge_axes(
            shape,
            broadcast_strides(line_starts, x_strides, shape),
            broadcast_strides(index_shape, contiguous_strides(index_shape), shape),
        )
        self.shape_uniforms = {
            "sizes": sizes,
            "strides": strides,
            "indexStrides": index_strides,
            "count": x_shape[axis],
            "pitch": x_strides[axis],
        }
        last = len(sizes) - 1
        locate = lines(
            unravel("index", "sizes", len(sizes)),
            f"int start = {' + '.join(f'c{k} * strides[{k}]' for k in range(len(sizes)))};",
            f"int slot = {' + '.join(f'c{k} * indexStrides[{k}]' for k in range(len(sizes)))};",
        )
        place = "chosen" if fills else "clamp(chosen + ((chosen >> 31) & count), 0, count - 1)"

        def read(getter: str, chosen: str, zero: str) -> str:
            return f"uint({chosen}) < uint(count) ? {getter} : {zero}" if fills else getter

        choose = f"int chosen = getIndicesFlat(slot);\nint source = start + pitch * {place};"
        self.code = lines(locate, choose, f"return {read('getXFlat(source)', 'chosen', 'T(0)')};")

        is_aligned = sizes[-1] % 4 == 0
        if not is_aligned and last:
            if sizes[-1] < 8:
                return
            locate = lines(locate, f"if (c{last} + 4 > sizes[{last}]) return fourElements(index);")
        if index_strides[-1] == 0 and strides[-1] == 1:
            self.overlap = 1 if is_aligned else 2
            getter = "getXTexel(source >> 2)" if is_aligned else "getXRun(source)"
            self.packed_code = lines(locate, choose, f"return {read(getter, 'chosen', 'T4(0)')};")
        else:
            if index_strides[-1] == 0:
                getter = "ivec4(getIndicesFlat(slot))"
            elif is_aligned or not last:
                getter = "getIndicesTexel(slot >> 2)"
            else:
                getter = "getIndicesRun(slot)"
            lanes = (read(f"getXFlat(source.{k})", f"chosen.{k}", "T(0)") for k in "xyzw")
            self.packed_code = lines(
                locate,
                f"ivec4 chosen = {getter};",
                f"ivec4 source = start + strides[{last}] * ivec4(0, 1, 2, 3) + pitch * {place};",
                "return T4({});".format(",\n          ".join(lanes)),
            )


def _merge_axes(shape: Shape, strides: Shape, other_strides: Shape) -> tuple[Shape, Shape, Shape]:
    """Join the neighbouring axes that are one axis under both sets of strides."""
    merged: list[tuple[int, int, int]] = []
    for size, stride, other in zip(shape, strides, other_strides, strict=True):
        if merged and merged[-1][1:] == (size * stride, size * other):
            merged[-1] = (merged[-1][0] * size, stride, other)
        elif size != 1:
            merged.append((size, stride, other))
    sizes, steps, other_steps = zip(*merged or [(1, 0, 0)], strict=True)
    return sizes, steps, other_steps


@primitive
def take_along_axis(x: Node, indices: Node, *, axis: int, fills: bool = False) -> Node:
    """`indices` is int32, has the rank of `x`, and broadcasts with it on the other axes."""
    return move(specialize(Gather, x.shape, indices.shape, axis, fills), (x, indices))


def take(x: Node, indices: Node, axis: int, count: int = 1, *, fills: bool = False) -> Node:
    """The axes of `indices` replace `count` axes of `x` from `axis` on, indexed as one."""
    outer, inner = x.shape[:axis], x.shape[axis + count :]
    lines_of_x = (math.prod(outer), math.prod(x.shape[axis : axis + count]), math.prod(inner))
    taken = take_along_axis(
        reshape(x, shape=lines_of_x),
        reshape(indices, shape=(1, indices.size, 1)),
        axis=1,
        fills=fills,
    )
    return reshape(taken, shape=(*outer, *indices.shape, *inner))
