"""The gradients of kernels that move elements by index. Gathers and scatters undo each other."""

import math

from ..dtypes import BOOL, INT32, UINT32, Shape
from ..glsl.strided import contiguous_strides
from ..graph.build import constant
from ..graph.node import Node
from ..graph.primitive import define_gradient, define_gradient_by_position
from .binary import add, subtract
from .comparison import equal, select
from .gather import take, take_along_axis
from .pad import Paddings, pad_along, pad_from_input, pad_with_constant
from .scatter import combine_segments, row_keys, scatter
from .search import count_below
from .sequences import integer_sequence
from .sort import argsort, sort
from .unary import cast
from .view_gradients import sum_to_shape
from .views import flip, narrow, reshape, strided_read, transpose


def _add_along(dy: Node, indices: Node, axis: int, count: int) -> Node:
    """Sum the slices of `dy` along an axis into `count` new ones: slice i goes to `indices[i]`."""
    before, after = dy.shape[:axis], dy.shape[axis + 1 :]
    outer, inner = math.prod(before), math.prod(after)
    rows = transpose(reshape(dy, shape=(outer, indices.size, inner)), (1, 0, 2))
    sums = scatter(
        constant(0, (count, outer * inner), dy.dtype),
        reshape(indices, shape=(indices.size,)),
        reshape(rows, shape=(indices.size, outer * inner)),
        combine="add",
    )
    sums = transpose(reshape(sums, shape=(count, outer, inner)), (1, 0, 2))
    return reshape(sums, shape=(*before, count, *after))


def _gather_gradient(
    dy: Node, y: Node, x: Node, indices: Node, *, axis: int, fills: bool = False
) -> Node:
    def sources(shape: Shape) -> Node:
        """The same gather of the elements' numbers. What it fills in wraps out of range."""
        numbers = integer_sequence(size=math.prod(shape), start=1, dtype=UINT32)
        taken = take_along_axis(reshape(numbers, shape=shape), indices, axis=axis, fills=fills)
        return subtract(taken, 1)

    count = x.shape[axis]
    line = tuple(count if each == axis else 1 for each in range(x.ndim))
    if indices.shape[axis] == 1:  # no two land in one line, so nothing need be sorted
        places = reshape(integer_sequence(size=count, dtype=UINT32), shape=line)
        return sum_to_shape(select(equal(places, sources(line)), dy, 0), x.shape)
    if indices.shape[axis] == indices.size:  # whole slices move together
        return _add_along(dy, sources(line), axis, count)
    sums = _add_along(reshape(dy, shape=(dy.size,)), sources(x.shape), 0, x.size)
    return reshape(sums, shape=x.shape)


def _sort_gradient(dy: Node, y: Node, x: Node, *, descending: bool = False) -> Node:
    return take_along_axis(dy, argsort(argsort(x, descending=descending)), axis=x.ndim - 1)


def _rows_met(rows: Node, indices: Node) -> Node:
    """For each update, its row of `rows`; zeros if it was dropped."""
    return take(rows, cast(row_keys(indices, rows.shape[0]), INT32), 0, fills=True)


def _scatter_gradient(
    position: int, dy: Node, y: Node, base: Node, indices: Node, updates: Node, *, combine: str
) -> Node:
    if combine == "add":
        return _rows_met(dy, indices) if position else dy
    if combine != "set":
        raise NotImplementedError(f"a scatter that combines by {combine} has no gradient rule")
    # Only the last update to each row counts. They are numbered from 1.
    numbers = reshape(integer_sequence(size=indices.size, start=1), shape=(indices.size, 1))
    last = scatter(constant(0, (base.shape[0], 1), INT32), indices, numbers, combine="set")
    if position == 0:
        return select(equal(last, 0), dy, 0)
    return select(equal(numbers, _rows_met(last, indices)), _rows_met(dy, indices), 0)


def _segments_gradient(
    dy: Node, y: Node, base: Node, updates: Node, order: Node, bounds: Node, *, combine: str
) -> Node:
    assert combine == "add"  # the others come only from `scatter`, which has its own rules
    segments = subtract(count_below(bounds, start=1, stop=order.size + 1), 1)
    return _add_along(take(dy, segments, 0, fills=True), order, 0, updates.shape[0])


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
            integer_sequence(size=count), paddings=((before, after),), mode=mode
        )
        return _add_along(dy, places, axis, count)
    total = narrow(dy, axis, before, count)
    for start, size, is_first in ((0, before, True), (before + count, after, False)):
        if size:
            border = narrow(dy, axis, start, size)
            if mode == "edge":
                border = sum_to_shape(border, (*dy.shape[:axis], 1, *dy.shape[axis + 1 :]))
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


def _fill_gradient(dy: Node, y: Node, x: Node, fill: Node, *, paddings: Paddings) -> Node:
    is_border = pad_with_constant(
        constant(False, x.shape, BOOL), constant(True, (), BOOL), paddings=paddings
    )
    return sum_to_shape(select(is_border, dy, 0), fill.shape)


define_gradient(take_along_axis, _gather_gradient, None)
define_gradient(sort, _sort_gradient)
define_gradient_by_position(scatter, _scatter_gradient)
define_gradient(combine_segments, lambda dy, *_, combine: dy, _segments_gradient, None, None)
define_gradient(pad_from_input, _padding_gradient)
define_gradient(pad_with_constant, _middle, _fill_gradient)
