"""Reading an array at indices that are themselves an array.

A negative index counts from the end, and what is still out of range is clamped. With `fills`, as
in TensorFlow.js, both kinds give zero instead.
"""

import math

from .. import primitives
from ..dtypes import BOOL, UINT32, Shape
from ..graph.node import Node
from .batching import Call, define_batching
from .binary import subtract
from .comparison import equal, select
from .core import Result, constant, define_gradient, primitive
from .sequences import integer_sequence
from .strides import with_size
from .views import reshape, sum_to_shape


def gathered_shape(x_shape: Shape, index_shape: Shape, axis: int) -> Shape:
    pairs = zip(with_size(x_shape, axis, 1), index_shape, strict=True)
    return tuple([n if m == 1 else m for n, m in pairs])


@primitive()
def take_along_axis(x: Node, indices: Node, *, axis: int, fills: bool = False) -> Result:
    """`indices` is int32, has the rank of `x`, and broadcasts with it on the other axes."""
    return gathered_shape(x.shape, indices.shape, axis), x.dtype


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


@primitive()
def one_hot(places: Node, on: Node, off: Node, *, depth: int) -> Result:
    """A last axis that holds `on` at each of the places, and `off` elsewhere."""
    return (*places.shape, depth), on.dtype


def _gather_gradient(dy: Node, y: Node, x: Node, indices: Node, *, axis: int, fills: bool) -> Node:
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
        return primitives.scatter.add_along(dy, sources(line), axis, count)
    sums = primitives.scatter.add_along(reshape(dy, shape=(dy.size,)), sources(x.shape), 0, x.size)
    return reshape(sums, shape=x.shape)


define_gradient(take_along_axis, _gather_gradient, None)


def _take_each(call: Call, *inputs: Node, axis: int, fills: bool) -> Node:
    pairs = zip(inputs, call.mapped, strict=True)
    leading = (x if is_mapped else reshape(x, shape=(1, *x.shape)) for x, is_mapped in pairs)
    return call.again(*leading, axis=axis + 1)


def _one_hot_each(call: Call, places: Node, on: Node, off: Node, *, depth: int) -> Node:
    if not any(call.mapped[1:]):
        return call.again(places, on, off)
    is_on = one_hot(places, constant(True, (), BOOL), constant(False, (), BOOL), depth=depth)
    return select(*call.aligned(is_on, on, off, rank=call.node.ndim))


define_batching(_take_each, take_along_axis)
define_batching(_one_hot_each, one_hot)
