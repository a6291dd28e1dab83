"""Reading and writing an array through a shape, strides and an offset."""

import functools
import math

from .. import primitives
from ..dtypes import Shape
from ..graph.node import CONSTANT, Node
from ..symbols.sizes import is_always
from .batching import Call, define_batching
from .core import Result, check_size, constant, define_gradient, primitive
from .strides import contiguous_strides, merge_axes, with_size


@primitive()
def reshape(x: Node, *, shape: Shape) -> Result:
    if is_always(x.shape, shape):
        return x
    if x.operation is CONSTANT:  # it is the same at any index
        check_size(shape)
        return Node(CONSTANT, (), shape, x.dtype, x.values)
    return shape, x.dtype


@primitive()
def broadcast(x: Node, *, shape: Shape) -> Result:
    if x.operation is CONSTANT or x.size == math.prod(shape):
        return reshape(x, shape=shape)
    return shape, x.dtype


@primitive("offset")
def strided_read(x: Node, *, shape: Shape, strides: Shape, offset: int) -> Result:
    """Strides and offset count elements of `x` in C order."""
    if x.operation is CONSTANT or (_covers_in_order(x.size, shape, strides) and offset == 0):
        return reshape(x, shape=shape)
    return shape, x.dtype


@primitive("offset")
def strided_write(base: Node, value: Node, *, strides: Shape, offset: int) -> Result:
    """`base` after `value` is written to a view that has its shape and repeats no element."""
    return (base.shape, base.dtype) if value.size else base


def transpose(x: Node, axes: Shape) -> Node:
    shape, strides = _transposed(x.shape, axes)
    return strided_read(x, shape=shape, strides=strides, offset=0)


@functools.lru_cache(maxsize=1024)
def _transposed(shape: Shape, axes: Shape) -> tuple[Shape, Shape]:
    strides = contiguous_strides(shape)
    return tuple(shape[axis] for axis in axes), tuple(strides[axis] for axis in axes)


def move_axis(x: Node, source: int, destination: int) -> Node:
    others = [axis for axis in range(x.ndim) if axis != source]
    return transpose(x, (*others[:destination], source, *others[destination:]))


def swap_last_axes(x: Node) -> Node:
    return transpose(x, (*range(x.ndim - 2), x.ndim - 1, x.ndim - 2))


def narrow(x: Node, axis: int, start: int, size: int) -> Node:
    """A part of one axis."""
    strides, shape = contiguous_strides(x.shape), with_size(x.shape, axis, size)
    return strided_read(x, shape=shape, strides=strides, offset=start * strides[axis])


def flip(x: Node, axis: int) -> Node:
    strides = list(contiguous_strides(x.shape))
    offset, strides[axis] = (x.shape[axis] - 1) * strides[axis], -strides[axis]
    return strided_read(x, shape=x.shape, strides=tuple(strides), offset=offset)


@functools.lru_cache(maxsize=1024)
def _covers_in_order(size: int, shape: Shape, strides: Shape) -> bool:
    sizes, steps = merge_axes(shape, strides)
    return is_always(sizes, (size,)) and (steps == (1,) or size == 1)


def sum_to_shape(x: Node, shape: Shape) -> Node:
    """Sum over the axes along which `shape` would be broadcast to that of `x`."""
    padded = (1,) * (x.ndim - len(shape)) + shape
    if axes := tuple(axis for axis, size in enumerate(padded) if size != x.shape[axis]):
        x = primitives.reduction.reduce(x, reducer=primitives.reduction.SUM, axes=axes)
    return reshape(x, shape=shape)


def _read_gradient(
    dy: Node, y: Node, x: Node, *, shape: Shape, strides: Shape, offset: int
) -> Node:
    shape = tuple(size if stride else 1 for size, stride in zip(shape, strides, strict=True))
    dy, zeros = sum_to_shape(dy, shape), constant(0, x.shape, x.dtype)
    if not _may_overlap(shape, strides):
        return strided_write(zeros, dy, strides=strides, offset=offset)
    numbers = primitives.sequences.integer_sequence(size=x.size)
    sources = strided_read(numbers, shape=shape, strides=strides, offset=offset)
    sums = primitives.scatter.add_along(reshape(dy, shape=(dy.size,)), sources, 0, x.size)
    return reshape(sums, shape=x.shape)


def _may_overlap(shape: Shape, strides: Shape) -> bool:
    extent = 0
    for stride, size in sorted(zip(map(abs, strides), shape, strict=True)):
        if size > 1 and stride <= extent:
            return True
        extent += stride * (size - 1)
    return False


define_gradient(reshape, lambda dy, y, x, shape: reshape(dy, shape=x.shape))
define_gradient(broadcast, lambda dy, y, x, shape: sum_to_shape(dy, x.shape))
define_gradient(strided_read, _read_gradient)
define_gradient(
    strided_write,
    lambda dy, y, base, value, **view: strided_write(
        dy, constant(0, value.shape, dy.dtype), **view
    ),
    lambda dy, y, base, value, **view: strided_read(dy, shape=value.shape, **view),
)


def _broadcast_each(call: Call, x: Node, *, shape: Shape) -> Node:
    return broadcast(*call.aligned(x, rank=len(shape)), shape=(call.size, *shape))


def _read_each(call: Call, x: Node, *, shape: Shape, strides: Shape, offset: int) -> Node:
    strides = (x.size // call.size, *strides)
    return strided_read(x, shape=(call.size, *shape), strides=strides, offset=offset)


def _write_each(call: Call, base: Node, value: Node, *, strides: Shape, offset: int) -> Node:
    return call.again(*call.stacked(base, value), strides=(call.node.size, *strides))


define_batching(lambda call, x, shape: x, reshape)
define_batching(_broadcast_each, broadcast)
define_batching(_read_each, strided_read)
define_batching(_write_each, strided_write)
