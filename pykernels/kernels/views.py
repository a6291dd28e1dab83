"""Reading an array through a shape, strides and an offset."""

import functools
import math

from ..dtypes import DType, Shape
from ..glsl.group import CONSTANT, RESHAPE, Alias
from ..glsl.strided import broadcast_spec, contiguous_strides, merge_axes, view_spec
from ..graph.build import check_size, lazy
from ..graph.node import Node
from ..graph.primitive import define_gradient, primitive
from .pad import Padding, shifted_input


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


define_gradient(reshape, lambda dy, y, x, shape: reshape(dy, shape=x.shape))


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
    if offset == 0 and _covers_in_order(x.size, shape, strides):
        return x if x.shape == shape else lazy(RESHAPE, (x,), shape, x.dtype)
    padding = getattr(x.operation, "origin", None)
    if type(padding) is Padding and (shifted := shifted_input(x, padding, shape, strides, offset)):
        return shifted
    return lazy(view_spec(shape, strides, offset % 4 == 0), (x,), shape, x.dtype, (offset,))


def transpose(x: Node, axes: Shape) -> Node:
    shape, strides = _transposed(x.shape, axes)
    return strided_read(x, shape=shape, strides=strides, offset=0)


@functools.lru_cache(maxsize=1024)
def _transposed(shape: Shape, axes: Shape) -> tuple[Shape, Shape]:
    strides = contiguous_strides(shape)
    return tuple(shape[axis] for axis in axes), tuple(strides[axis] for axis in axes)


def narrow(x: Node, axis: int, start: int, size: int) -> Node:
    """A part of one axis."""
    strides = contiguous_strides(x.shape)
    shape = (*x.shape[:axis], size, *x.shape[axis + 1 :])
    return strided_read(x, shape=shape, strides=strides, offset=start * strides[axis])


def flip(x: Node, axis: int) -> Node:
    strides = list(contiguous_strides(x.shape))
    offset, strides[axis] = (x.shape[axis] - 1) * strides[axis], -strides[axis]
    return strided_read(x, shape=x.shape, strides=tuple(strides), offset=offset)


@functools.lru_cache(maxsize=1024)
def _covers_in_order(size: int, shape: Shape, strides: Shape) -> bool:
    sizes, steps = merge_axes(shape, strides)
    return sizes == (size,) and (steps == (1,) or size == 1)
