"""Means and deviations, whose steps stay in range wherever their result does."""

import math

from ..dtypes import FLOAT16, FLOAT32, Shape, real_part
from ..graph.node import Node
from .batching import along_new_axis, define_batching
from .binary import add, divide, make_complex, multiply, subtract
from .comparison import select
from .core import Result, constant, define_gradient, primitive
from .elementwise import Elementwise, family
from .reduction import MAX, Reducer, reduce, reduced_shape
from .slopes import as_divisor
from .strides import contiguous_strides
from .tape import tracking, untracked
from .unary import (
    cast,
    frexp_exponent,
    imag,
    isinf,
    magnitude,
    negative,
    real,
    sign,
    with_exponent,
)
from .views import broadcast, reshape, strided_read

MEAN, MEAN_SQUARE, ROOT_MEAN_SQUARE = map(Reducer, ("mean", "mean_square", "root_mean_square"))

# (a - b) / 2, which cannot overflow.
half_difference: Elementwise = family(__name__)(
    "half_difference",
    "float complex",
    gradient=(lambda dy, y, a, b: multiply(dy, 0.5), lambda dy, y, a, b: multiply(dy, -0.5)),
)


@primitive()
def moment(x: Node, count: Node, *, reducer: Reducer, axes: Shape) -> Result:
    """A sum of floats, or of their squares, over `count`, which has the result's shape."""
    return count.shape, x.dtype


def average(
    x: Node,
    axes: Shape,
    count: Node | float | None = None,
    *,
    reducer: Reducer = MEAN,
    keepdims: bool = True,
) -> Node:
    """`moment`, for complex numbers too. A `count` that is an array keeps the axes."""
    if x.dtype.kind == "c" and reducer is MEAN:
        return make_complex(*(average(p(x), axes, count, keepdims=keepdims) for p in (real, imag)))
    if x.dtype is FLOAT16:  # which cannot hold the count
        return cast(
            average(cast(x, FLOAT32), axes, count, reducer=reducer, keepdims=keepdims), FLOAT16
        )
    shape, dtype = reduced_shape(x.shape, axes, keepdims), real_part(x.dtype)
    if isinstance(count, Node):
        count = reshape(
            broadcast(cast(count, dtype), shape=reduced_shape(x.shape, axes, True)), shape=shape
        )
    else:
        size = math.prod(x.shape[axis] for axis in axes)
        count = constant(size if count is None else count, shape, dtype)
    return moment(magnitude(x) if x.dtype.kind == "c" else x, count, reducer=reducer, axes=axes)


def _held(x: Node) -> Node:
    """For an origin or a unit, which cancels from the result and so takes no gradient."""
    return untracked(x) if tracking([x]) else x


def half_deviations(
    x: Node, axes: Shape, mask: Node | None = None, count: Node | None = None
) -> Node:
    """(x - mean) / 2, or 0 outside the mask, which chooses `count` elements.

    They are measured from an element first: the rounding of a large mean can exceed the spread.
    """
    if x.size == 0:
        return x
    if mask is None:
        shape, strides = reduced_shape(x.shape, axes, True), contiguous_strides(x.shape)
        shifted = half_difference(x, strided_read(_held(x), shape=shape, strides=strides, offset=0))
        return subtract(shifted, average(shifted, axes))
    if x.dtype.kind == "c":
        return make_complex(*(half_deviations(p(x), axes, mask, count) for p in (real, imag)))
    largest = reduce(select(mask, _held(x), -math.inf), reducer=MAX, axes=axes, keepdims=True)
    shifted = select(mask, half_difference(x, largest), 0)
    return select(mask, subtract(shifted, average(shifted, axes, count)), 0)


def split_exponent(x: Node, axes: Shape) -> tuple[Node, Node]:
    """Fractions whose largest is near 1, and the exponent of two that they share along the axes."""
    exponent = frexp_exponent(reduce(magnitude(_held(x)), reducer=MAX, axes=axes, keepdims=True))
    return with_exponent(x, negative(exponent)), exponent


def _elements_gradient(
    dy: Node, y: Node, x: Node, count: Node, *, reducer: Reducer, axes: Shape
) -> Node:
    kept = reduced_shape(x.shape, axes, True)
    share = reshape(divide(dy, count), shape=kept)
    if reducer is MEAN:
        return broadcast(share, shape=x.shape)
    if reducer is MEAN_SQUARE:
        return multiply(add(share, share), x)
    direction = divide(select(isinf(x), 0, x), reshape(as_divisor(y), shape=kept))
    return multiply(share, select(isinf(x), sign(x), direction))


def _count_gradient(
    dy: Node, y: Node, x: Node, count: Node, *, reducer: Reducer, axes: Shape
) -> Node:
    return multiply(divide(multiply(dy, y), count), -0.5 if reducer is ROOT_MEAN_SQUARE else -1)


define_gradient(moment, _elements_gradient, _count_gradient)
define_batching(along_new_axis, moment)
