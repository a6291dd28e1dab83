"""The gradients of reductions and scans. Products are never divided, so they may hold zeros."""

import math

from ...dtypes import FLOAT32, Shape
from ...graph.build import constant
from ...graph.node import Node
from ...graph.primitive import define_gradient
from ..binary import add, divide, multiply, subtract
from ..comparison import equal, select
from ..pad import pad_along
from ..unary import cast, conjugate, exp
from ..views import broadcast, flip, narrow, reshape, transpose
from .reduce import reduce, reduced_shape
from .reducers import PROD, SUM, Reducer
from .scan import scan


def _reduce_gradient(
    dy: Node, y: Node, x: Node, *, reducer: Reducer, axes: Shape, keepdims: bool = False
) -> Node | None:
    if x.size == 0:
        return None
    kept = reduced_shape(x.shape, axes, True)
    dy, y = reshape(dy, shape=kept), reshape(y, shape=kept)
    match reducer.name:
        case "sum":
            return broadcast(dy, shape=x.shape)
        case "prod":
            return multiply(dy, conjugate(_product_of_others(x, axes)))
        case "logsumexp":
            return multiply(dy, exp(subtract(x, y)))
        case "max" | "min" | "nanmax" | "nanmin":
            is_extreme = equal(x, y)
            ties = reduce(cast(is_extreme, FLOAT32), reducer=SUM[FLOAT32], axes=axes, keepdims=True)
            return select(is_extreme, divide(dy, ties), 0)
    raise NotImplementedError(f"{reducer.name} has no gradient rule")


def _product_of_others(x: Node, axes: Shape) -> Node:
    order = (*(axis for axis in range(x.ndim) if axis not in axes), *axes)
    moved = transpose(x, order)
    count = math.prod(x.shape[axis] for axis in axes)
    rows = reshape(moved, shape=(x.size // count, count))
    before, after = (
        scan(rows, reducer=PROD[x.dtype], axis=1, exclusive=True, reverse=reverse)
        for reverse in (False, True)
    )
    others = reshape(multiply(before, after), shape=moved.shape)
    return transpose(others, tuple(map(order.index, range(x.ndim))))


def _scan_gradient(
    dy: Node,
    y: Node,
    x: Node,
    *,
    reducer: Reducer,
    axis: int,
    exclusive: bool = False,
    reverse: bool = False,
) -> Node:
    if reducer.name == "sum":
        return scan(dy, reducer=reducer, axis=axis, exclusive=exclusive, reverse=not reverse)
    if reverse:
        return flip(_cumprod_gradient(flip(dy, axis), flip(x, axis), axis, exclusive), axis)
    return _cumprod_gradient(dy, x, axis, exclusive)


def _cumprod_gradient(dy: Node, x: Node, axis: int, exclusive: bool) -> Node:
    """The product before i, times s[i] = dy[i] + x[i + 1] * s[i + 1], found by doubling."""
    count, x = x.shape[axis], conjugate(x)

    def ahead(values: Node, distance: int) -> Node:
        if distance >= count:
            return constant(0, x.shape, x.dtype)
        return pad_along(narrow(values, axis, distance, count - distance), axis, 0, distance)

    sums, factors = ahead(dy, 1) if exclusive else dy, ahead(x, 1)
    for level in range((count - 1).bit_length()):
        sums = add(sums, multiply(factors, ahead(sums, 1 << level)))
        factors = multiply(factors, ahead(factors, 1 << level))
    return multiply(scan(x, reducer=PROD[x.dtype], axis=axis, exclusive=True), sums)


define_gradient(reduce, _reduce_gradient)
define_gradient(scan, _scan_gradient)
