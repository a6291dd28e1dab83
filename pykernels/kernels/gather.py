"""Reading an array at indices that are themselves an array."""

from ..dtypes import Shape
from ..glsl.addressing import unravel
from ..glsl.movement import Movement
from ..glsl.source import lines
from ..graph.node import Node
from ..primitives.gather import gathered_shape, one_hot, take_along_axis
from ..primitives.strides import broadcast_strides, contiguous_strides, with_size
from ..symbols.sizes import is_always, is_multiple, largest
from .build import lowers, move, specialize


class Gather(Movement):
    """The output's coordinates locate an index, and the start of the line that it indexes."""

    name = "gather"
    variable_names = ("X", "Indices")

    def __init__(self, x_shape: Shape, index_shape: Shape, axis: int, fills: bool) -> None:
        line_starts = with_size(x_shape, axis, 1)
        self.output_shape = shape = gathered_shape(x_shape, index_shape, axis)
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

        is_aligned = is_multiple(sizes[-1], 4)
        if not is_aligned and last:
            if largest(sizes[-1]) < 8:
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
        if merged and is_always(merged[-1][1:], (size * stride, size * other)):
            merged[-1] = (merged[-1][0] * size, stride, other)
        elif size != 1:
            merged.append((size, stride, other))
    sizes, steps, other_steps = zip(*merged or [(1, 0, 0)], strict=True)
    return sizes, steps, other_steps


@lowers(take_along_axis)
def _take_along_axis(x: Node, indices: Node, *, axis: int, fills: bool) -> Node:
    return move(specialize(Gather, x.shape, indices.shape, axis, fills), (x, indices))


class OneHot(Movement):
    name = "one_hot"
    variable_names = ("On", "Off", "Places")
    code = """
        int column = splitOff(index, depth);
        return getPlacesFlat(index) == column ? getOnFlat(0) : getOffFlat(0);
    """

    def __init__(self, shape: Shape, depth: int) -> None:
        self.output_shape = (*shape, depth)
        self.shape_uniforms = {"depth": depth}


@lowers(one_hot)
def _one_hot(places: Node, on: Node, off: Node, *, depth: int) -> Node:
    return move(specialize(OneHot, places.shape, depth), [on, off, places])
