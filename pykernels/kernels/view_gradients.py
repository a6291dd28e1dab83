"""The gradients of views and of writes through them. They need kernels that are built on views."""

from ..dtypes import Shape
from ..graph.build import constant
from ..graph.node import Node
from ..graph.primitive import define_gradient
from .assign import strided_write
from .reduction.reduce import reduce
from .reduction.reducers import SUM
from .scatter import scatter
from .sequences import integer_sequence
from .views import broadcast, reshape, strided_read


def sum_to_shape(x: Node, shape: Shape) -> Node:
    """Sum over the axes along which `shape` would be broadcast to that of `x`."""
    padded = (1,) * (x.ndim - len(shape)) + shape
    if axes := tuple(axis for axis, size in enumerate(padded) if size != x.shape[axis]):
        x = reduce(x, reducer=SUM[x.dtype], axes=axes)
    return reshape(x, shape=shape)


def _read_gradient(
    dy: Node, y: Node, x: Node, *, shape: Shape, strides: Shape, offset: int
) -> Node:
    shape = tuple(size if stride else 1 for size, stride in zip(shape, strides, strict=True))
    dy, zeros = sum_to_shape(dy, shape), constant(0, x.shape, x.dtype)
    if not _may_overlap(shape, strides):
        return strided_write(zeros, dy, strides=strides, offset=offset)
    sources = strided_read(
        integer_sequence(size=x.size), shape=shape, strides=strides, offset=offset
    )
    sums = scatter(
        reshape(zeros, shape=(x.size, 1)),
        reshape(sources, shape=(dy.size,)),
        reshape(dy, shape=(dy.size, 1)),
        combine="add",
    )
    return reshape(sums, shape=x.shape)


def _may_overlap(shape: Shape, strides: Shape) -> bool:
    extent = 0
    for stride, size in sorted(zip(map(abs, strides), shape, strict=True)):
        if size > 1 and stride <= extent:
            return True
        extent += stride * (size - 1)
    return False


define_gradient(broadcast, lambda dy, y, x, shape: sum_to_shape(dy, x.shape))
define_gradient(strided_read, _read_gradient)
define_gradient(
    strided_write,
    lambda dy, y, base, value, **view: strided_write(
        dy, constant(0, value.shape, dy.dtype), **view
    ),
    lambda dy, y, base, value, **view: strided_read(dy, shape=value.shape, **view),
)
