"""Padding, with a constant or with the array's own elements."""

from typing import TypeAlias

from .. import primitives
from ..dtypes import BOOL, Shape
from ..graph.node import Node
from .batching import Call, define_batching
from .binary import add
from .core import Result, constant, define_gradient, primitive
from .strides import contiguous_strides, with_size
from .views import flip, narrow, reshape, strided_read, sum_to_shape

Paddings: TypeAlias = tuple[tuple[int, int], ...]  # a negative one crops


def padded_shape(shape: Shape, paddings: Paddings) -> Shape:
    return tuple([size + sum(pair) for size, pair in zip(shape, paddings, strict=True)])


def _padded(x: Node, paddings: Paddings) -> Result:
    return (padded_shape(x.shape, paddings), x.dtype) if any(map(any, paddings)) else x


@primitive()
def pad_from_input(x: Node, *, paddings: Paddings, mode: str) -> Result:
    """Pad with the array's own elements: `reflect`, `symmetric`, `edge` or `wrap`."""
    return _padded(x, paddings)


@primitive()
def pad_with_constant(x: Node, fill: Node, *, paddings: Paddings) -> Result:
    return _padded(x, paddings)


def pad_along(x: Node, axis: int, before: int, after: int) -> Node:
    """Pad one axis with zeros."""
    paddings = tuple((before, after) if each == axis else (0, 0) for each in range(x.ndim))
    return pad_with_constant(x, constant(0, (), x.dtype), paddings=paddings)


def _padding_gradient(dy: Node, y: Node, x: Node, *, paddings: Paddings, mode: str) -> Node:
    for axis, (before, after) in enumerate(paddings):
        if before or after:
            dy = _fold_borders(dy, axis, before, after, mode)
    return dy


def _fold_borders(dy: Node, axis: int, before: int, after: int, mode: str) -> Node:
    """Add each border along one axis to the part of the middle that it copies."""
    count = dy.shape[axis] - before - after
    skipped = int(mode == "reflect")
    if mode != "edge" and max(before, after) > count - skipped:  # it copies some parts again
        places = pad_from_input(
            primitives.sequences.integer_sequence(size=count),
            paddings=((before, after),),
            mode=mode,
        )
        return primitives.scatter.add_along(dy, places, axis, count)
    total = narrow(dy, axis, before, count)
    for start, size, is_first in ((0, before, True), (before + count, after, False)):
        if size:
            border = narrow(dy, axis, start, size)
            if mode == "edge":
                border = sum_to_shape(border, with_size(dy.shape, axis, 1))
            elif mode != "wrap":
                border = flip(border, axis)
            gaps = skipped, count - skipped - border.shape[axis]
            is_at_start = is_first != (mode == "wrap")
            total = add(total, pad_along(border, axis, *(gaps if is_at_start else gaps[::-1])))
    return total


def _middle(dy: Node, y: Node, x: Node, fill: Node, *, paddings: Paddings) -> Node:
    strides = contiguous_strides(dy.shape)
    offset = sum(stride * before for stride, (before, _) in zip(strides, paddings, strict=True))
    return strided_read(dy, shape=x.shape, strides=strides, offset=offset)


def _is_border(shape: Shape, paddings: Paddings) -> Node:
    return pad_with_constant(
        constant(False, shape, BOOL), constant(True, (), BOOL), paddings=paddings
    )


def _fill_gradient(dy: Node, y: Node, x: Node, fill: Node, *, paddings: Paddings) -> Node:
    is_border = _is_border(x.shape, paddings)
    return sum_to_shape(primitives.comparison.select(is_border, dy, 0), fill.shape)


def _pad_each(call: Call, x: Node, *fill: Node, paddings: Paddings, **mode: str) -> Node:
    (stack,), wider = call.stacked(x), ((0, 0), *paddings)
    if not any(call.mapped[1:]):
        return call.again(stack, *fill, paddings=wider)
    middle = call.again(stack, constant(0, (), x.dtype), paddings=wider)
    fills = reshape(*fill, shape=(call.size, *[1] * len(paddings)))
    return primitives.comparison.select(_is_border(stack.shape[1:], paddings), fills, middle)


define_gradient(pad_from_input, _padding_gradient)
define_gradient(pad_with_constant, _middle, _fill_gradient)
define_batching(_pad_each, pad_from_input, pad_with_constant)
