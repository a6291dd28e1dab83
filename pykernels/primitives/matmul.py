"""Matrix products."""

import math

from ..dtypes import Shape
from ..graph.node import Node
from .batching import Call, define_batching
from .core import Result, constant, define_gradient, primitive
from .strides import broadcast_shapes
from .unary import conjugated
from .views import reshape, sum_to_shape, swap_last_axes


def product_shape(a: Node, b: Node, transpose_a: bool, transpose_b: bool) -> Shape:
    batch = broadcast_shapes("matmul", a.shape[:-2], b.shape[:-2])
    return (*batch, a.shape[-1 if transpose_a else -2], b.shape[-2 if transpose_b else -1])


@primitive()
def matmul(a: Node, b: Node, *, transpose_a: bool = False, transpose_b: bool = False) -> Result:
    """The product of matrices in the last two axes. Both have one dtype; other axes broadcast."""
    shape = product_shape(a, b, transpose_a, transpose_b)
    return (shape, a.dtype) if a.size and b.size else constant(0, shape, a.dtype)


def adjoint(x: Node) -> Node:
    return swap_last_axes(conjugated(x))


def _left_gradient(
    dy: Node, y: Node, a: Node, b: Node, *, transpose_a: bool, transpose_b: bool
) -> Node:
    if transpose_a:
        return _summed_product(conjugated(b), dy, transpose_b, True, a.shape)
    return _summed_product(dy, conjugated(b), False, not transpose_b, a.shape)


def _right_gradient(
    dy: Node, y: Node, a: Node, b: Node, *, transpose_a: bool, transpose_b: bool
) -> Node:
    if transpose_b:
        return _summed_product(dy, conjugated(a), True, transpose_a, b.shape)
    return _summed_product(conjugated(a), dy, not transpose_a, False, b.shape)


def _summed_product(a: Node, b: Node, transpose_a: bool, transpose_b: bool, shape: Shape) -> Node:
    """The product, summed to `shape`. For one matrix, the stack joins the inner axis instead."""
    if a.ndim > 2 and a.shape[:-2] == b.shape[:-2] and math.prod(shape[:-2]) == 1:
        a, b = a if transpose_a else swap_last_axes(a), swap_last_axes(b) if transpose_b else b
        a, b = (reshape(x, shape=(math.prod(x.shape[:-1]), x.shape[-1])) for x in (a, b))
        return reshape(matmul(a, b, transpose_a=True), shape=shape)
    return sum_to_shape(matmul(a, b, transpose_a=transpose_a, transpose_b=transpose_b), shape)


define_gradient(matmul, _left_gradient, _right_gradient)


def _multiply_each(call: Call, a: Node, b: Node, *, transpose_a: bool, transpose_b: bool) -> Node:
    """Against one shared matrix, the examples become the rows of a single product."""
    if not call.mapped[1] and b.ndim == 2:
        return _rows_times(swap_last_axes(a) if transpose_a else a, b, transpose_b)
    if not call.mapped[0] and a.ndim == 2:
        return swap_last_axes(
            _rows_times(b if transpose_b else swap_last_axes(b), a, not transpose_a)
        )
    return call.again(*call.aligned(a, b, rank=call.node.ndim))


def _rows_times(stack: Node, matrix: Node, is_transposed: bool) -> Node:
    rows = reshape(stack, shape=(math.prod(stack.shape[:-1]), stack.shape[-1]))
    product = matmul(rows, matrix, transpose_b=is_transposed)
    return reshape(product, shape=(*stack.shape[:-1], product.shape[1]))


define_batching(_multiply_each, matmul)
