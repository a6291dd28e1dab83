"""The product of a matrix in compressed rows with a dense one."""

from ..graph.node import Node
from .batching import Call, define_batching
from .binary import add, multiply
from .core import Result, constant, define_gradient, primitive
from .gather import take
from .pad import pad_with_constant
from .reduction import SUM, reduce
from .scatter import add_along, segments_of_places
from .unary import conjugated
from .views import move_axis, narrow, reshape


@primitive()
def sparse_product(data: Node, indices: Node, bounds: Node, x: Node) -> Result:
    """Row r is the sum of `data[i] * x[indices[i]]`, for i from `bounds[r]` to `bounds[r + 1]`.

    The bounds rise from 0 to the size of the data, which has the dtype of the matrix `x`.
    """
    shape = (bounds.size - 1, x.shape[1])
    return (shape, x.dtype) if data.size and x.size else constant(0, shape, x.dtype)


def _data_gradient(dy: Node, y: Node, data: Node, indices: Node, bounds: Node, x: Node) -> Node:
    rows = take(dy, segments_of_places(bounds, data.size), 0)
    return reduce(multiply(rows, take(conjugated(x), indices, 0)), reducer=SUM, axes=(1,))


def _dense_gradient(dy: Node, y: Node, data: Node, indices: Node, bounds: Node, x: Node) -> Node:
    rows = take(dy, segments_of_places(bounds, data.size), 0)
    terms = multiply(rows, reshape(conjugated(data), shape=(data.size, 1)))
    return add_along(terms, indices, 0, x.shape[0])


def _multiply_each(call: Call, data: Node, indices: Node, bounds: Node, x: Node) -> Node:
    """The examples of one matrix become more columns, and many matrices a block diagonal."""
    (rows, columns), depth, count = call.node.shape, x.shape[-2], data.shape[-1]
    if not any(call.mapped[:3]):
        wide = reshape(move_axis(x, 0, 1), shape=(depth, call.size * columns))
        product = sparse_product(data, indices, bounds, wide)
        return move_axis(reshape(product, shape=(rows, call.size, columns)), 1, 0)
    data, indices, bounds, x = call.stacked(data, indices, bounds, x)
    indices = add(indices, call.numbers(depth, 1))
    starts = add(narrow(bounds, 1, 0, rows), call.numbers(count, 1))
    data, indices, starts = (reshape(each, shape=(each.size,)) for each in (data, indices, starts))
    bounds = pad_with_constant(starts, constant(data.size, (), starts.dtype), paddings=((0, 1),))
    return sparse_product(data, indices, bounds, reshape(x, shape=(call.size * depth, columns)))


define_batching(_multiply_each, sparse_product)
define_gradient(sparse_product, _data_gradient, None, None, _dense_gradient)
