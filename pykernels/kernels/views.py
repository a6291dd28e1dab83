"""Reading and writing an array through a shape, strides and an offset."""

import math

from ..dtypes import DType, Shape
from ..glsl.group import CONSTANT, RESHAPE, Alias
from ..glsl.movement import Movement
from ..glsl.source import lines
from ..glsl.strided import broadcast_spec, contiguous_strides, merge_axes, view_spec
from ..graph.build import check_size, lazy, move, specialize
from ..graph.node import Node
from ..graph.primitive import primitive


def _with_shape(x: Node, shape: Shape) -> Node:
    """A constant is the same at any index, so it needs no index map."""
    check_size(shape)
    return Node(CONSTANT, (), shape, x.dtype, x.values)


@primitive
def reshape(x: Node, *, shape: Shape) -> Node:
    if x.shape == shape:
        return x
    if x.operation is CONSTANT:
        return _with_shape(x, shape)
    if x.operation is RESHAPE and x.inputs:
        (x,) = x.inputs
    return lazy(RESHAPE, (x,), shape, x.dtype)


@primitive
def reinterpret(x: Node, *, shape: Shape, dtype: DType) -> Node:
    """The same bits under another dtype with lanes of the same size."""
    return lazy(Alias(0), (x,), shape, dtype)


@primitive
def broadcast(x: Node, *, shape: Shape) -> Node:
    if x.shape == shape:
        return x
    if x.operation is CONSTANT:
        return _with_shape(x, shape)
    if x.size == math.prod(shape):
        return lazy(RESHAPE, (x,), shape, x.dtype)
    return lazy(broadcast_spec(x.shape, shape), (x,), shape, x.dtype)


@primitive
def strided_read(x: Node, *, shape: Shape, strides: Shape, offset: int) -> Node:
    """Strides and offset count elements of `x` in C order."""
    if x.operation is CONSTANT:
        return _with_shape(x, shape)
    if _covers_in_order(x, shape, strides, offset):
        return x if x.shape == shape else lazy(RESHAPE, (x,), shape, x.dtype)
    return lazy(view_spec(shape, strides, offset % 4 == 0), (x,), shape, x.dtype, (offset,))


def transpose(x: Node, axes: Shape) -> Node:
    strides = contiguous_strides(x.shape)
    shape = tuple(x.shape[axis] for axis in axes)
    return strided_read(x, shape=shape, strides=tuple(strides[axis] for axis in axes), offset=0)


class StridedWrite(Movement):
    """The base, with the elements of one view replaced. It inverts the view's index map."""

    name = "assign"
    variable_names = ("Base", "Value")
    uniforms = {"start": "int", "valueStart": "int"}

    def __init__(self, base_shape: Shape, axes: tuple[tuple[int, int, int], ...]) -> None:
        """`axes` holds the view's (stride, size, stride in the value), by falling stride."""
        self.output_shape = base_shape
        strides, sizes, value_strides = zip(*axes, strict=True)
        self.shape_uniforms = {"strides": strides, "sizes": sizes, "valueStrides": value_strides}
        steps = [
            f"""
            int c{axis} = rest;
            rest = splitOff(c{axis}, strides[{axis}]);
            isInside = isInside && c{axis} < sizes[{axis}];
            source += c{axis} * valueStrides[{axis}];
            """
            for axis in range(len(axes))
        ]
        locate = lines(
            "int rest = max(index - start, 0), source = valueStart;",
            "bool isInside = index >= start;",
            *steps,
        )
        self.code = lines(
            locate,
            "if (isInside && rest == 0) return getValueFlat(source);",
            "return getBaseFlat(index);",
        )


@primitive
def strided_write(base: Node, value: Node, *, strides: Shape, offset: int) -> Node:
    """`base` after `value` is written to a view that has its shape and repeats no element."""
    if value.size == 0:
        return base
    if _covers_in_order(base, value.shape, strides, offset):
        return reshape(value, shape=base.shape)
    sizes, steps = merge_axes(value.shape, strides)
    axes, value_start = [], 0
    for size, step, value_step in zip(sizes, steps, contiguous_strides(sizes), strict=True):
        if step < 0:
            offset += (size - 1) * step
            value_start += (size - 1) * value_step
        axes.append((abs(step) or 1, size, -value_step if step < 0 else value_step))
    movement = specialize(StridedWrite, base.shape, tuple(sorted(axes, reverse=True)))
    return move(movement, (base, value), {"start": offset, "valueStart": value_start})


def _covers_in_order(x: Node, shape: Shape, strides: Shape, offset: int) -> bool:
    sizes, steps = merge_axes(shape, strides)
    return offset == 0 and sizes == (x.size,) and (steps == (1,) or x.size == 1)
