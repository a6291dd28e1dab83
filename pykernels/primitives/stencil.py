"""Windows of any shape, in any rank, wherever they lie wholly inside an array.

`reach` is a window's size less one, along each of the last axes. `offsets` is a row of int32 that
gives each tap as a flat distance from the window's first corner.
"""

from typing import Any

from ..dtypes import Shape
from ..graph.node import Node
from .batching import Call, define_batching
from .binary import add, divide, multiply, subtract
from .comparison import equal, select
from .core import Result, constant, define_gradient, define_gradient_by_position, primitive
from .gather import take
from .pad import pad_along, pad_with_constant
from .reduction import MAX, MIN, SUM, reduce
from .scatter import add_along
from .sequences import integer_sequence
from .strides import contiguous_strides
from .unary import cast
from .views import reshape, strided_read, sum_to_shape


def inner_shape(shape: Shape, reach: Shape) -> Shape:
    padded = (0,) * (len(shape) - len(reach)) + reach
    return tuple([size - lost for size, lost in zip(shape, padded, strict=True)])


def last_offset(shape: Shape, reach: Shape) -> int:
    """That of a window's far corner."""
    return sum(map(int.__mul__, reach[::-1], contiguous_strides(shape)[::-1]))


@primitive()
def window_sum(x: Node, offsets: Node, weights: Node, *, reach: Shape, terms: str) -> Result:
    """A weighted sum of float32 or float64, in the order of the taps.

    `terms` is "all", or "nonzero" to leave out what has no weight, even a NaN. With "even" or
    "odd", the element opposite each tap is added to it or taken from it first; those have no
    gradient.
    """
    return inner_shape(x.shape, reach), x.dtype


@primitive()
def window_extreme(x: Node, offsets: Node, *heights: Node, reach: Shape, is_max: bool) -> Result:
    """The least or the greatest number, after adding each tap's height if those are given."""
    return inner_shape(x.shape, reach), x.dtype


@primitive()
def window_rank(x: Node, offsets: Node, *, reach: Shape, rank: int) -> Result:
    """The number that has `rank` others before it. NaN sorts last."""
    return inner_shape(x.shape, reach), x.dtype


def _places(x: Node, offsets: Node, shape: Shape) -> Node:
    """The flat index of each tap of each window, with the taps on a last axis."""
    numbers, strides = integer_sequence(size=x.size), contiguous_strides(x.shape)
    corners = strided_read(numbers, shape=shape, strides=strides, offset=0)
    return add(_as_column(corners), offsets)


def _as_column(x: Node) -> Node:
    return reshape(x, shape=(x.size, 1))


def _sum_gradient_of_input(
    dy: Node, y: Node, x: Node, offsets: Node, weights: Node, *, reach: Shape, terms: str
) -> Node:
    """Among zeros that give it the shape of `x`, `dy` is filtered backwards as one line."""
    span = last_offset(x.shape, reach)
    paddings = tuple((0, size - kept) for size, kept in zip(x.shape, y.shape, strict=True))
    spread = pad_with_constant(dy, constant(0, (), dy.dtype), paddings=paddings)
    line = pad_along(reshape(spread, shape=(x.size,)), 0, span, 0)
    dx = window_sum(line, subtract(span, offsets), weights, reach=(span,), terms=terms)
    return reshape(dx, shape=x.shape)


def _sum_gradient_of_weights(
    dy: Node, y: Node, x: Node, offsets: Node, *_: Node, **__: Any
) -> Node:
    windows = take(x, _places(x, offsets, y.shape), 0, x.ndim)
    return reduce(multiply(windows, _as_column(dy)), reducer=SUM, axes=(0,))


def _choice_gradient(
    position: int, dy: Node, y: Node, x: Node, offsets: Node, *heights: Node, **_: Any
) -> Node:
    """The taps that tie with the result share its gradient."""
    places = _places(x, offsets, y.shape)
    windows = take(x, places, 0, x.ndim)
    is_chosen = equal(add(windows, *heights) if heights else windows, _as_column(y))
    ties = reduce(cast(is_chosen, dy.dtype), reducer=SUM, axes=(1,), keepdims=True)
    shares = select(is_chosen, divide(_as_column(dy), select(equal(ties, 0), 1, ties)), 0)
    if position:
        return sum_to_shape(shares, offsets.shape)
    sums = add_along(reshape(shares, shape=(shares.size,)), places, 0, x.size)
    return reshape(sums, shape=x.shape)


define_gradient(window_sum, _sum_gradient_of_input, None, _sum_gradient_of_weights)
define_gradient_by_position(window_extreme, _choice_gradient)
define_gradient_by_position(window_rank, _choice_gradient)


def _slide_over_each(call: Call, x: Node, offsets: Node, *weights: Node, **how: Any) -> Node:
    """Weights that differ between the examples meet their windows as arrays."""
    if not any(call.mapped[2:]):
        return call.again(x, offsets, *weights)
    (x,), each = call.stacked(x), reshape(weights[0], shape=(call.size, 1, offsets.size))
    places = _places(x, offsets, (call.size, *call.node.shape))
    windows = take(x, reshape(places, shape=(call.size, call.node.size, offsets.size)), 0, x.ndim)
    if "is_max" in how:
        return reduce(add(windows, each), reducer=MAX if how["is_max"] else MIN, axes=(2,))
    if how["terms"] == "nonzero":
        windows = select(equal(each, 0), 0, windows)
    return reduce(multiply(windows, each), reducer=SUM, axes=(2,))


define_batching(_slide_over_each, window_sum, window_extreme, window_rank)
