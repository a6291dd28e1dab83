"""Convolutions over any number of axes, with channels last.

Filters are (*window, in_channels / groups, out_channels), and all arrays have one float dtype.
"""

import math

from ..dtypes import Shape
from ..graph.node import Node
from .batching import define_batching
from .core import Result, constant, define_gradient, primitive
from .views import reshape, transpose
from .windows import Slides, as_more_channels, as_more_images, shape_after


def _sums_of(shape: Shape, *factors: Node) -> Result:
    dtype = factors[0].dtype
    return (shape, dtype) if all(x.size for x in factors) else constant(0, shape, dtype)


@primitive()
def convolve(x: Node, filters: Node, *, slides: Slides, groups: int) -> Result:
    """Each window's dot product with each filter of its group."""
    return _sums_of(shape_after(x.shape[0], slides, filters.shape[-1]), x)


@primitive()
def convolve_transposed(x: Node, filters: Node, *, slides: Slides, groups: int) -> Result:
    """`x` has a pixel for each window, whose product with the filters is added to that window."""
    return _sums_of(shape_after(x.shape[0], slides, filters.shape[-1], backwards=True), x)


@primitive()
def filter_gradient(x: Node, dy: Node, *, slides: Slides, groups: int) -> Result:
    """The gradient of `convolve` with respect to its filters."""
    window = (slide.window for slide in slides)
    return _sums_of((*window, x.shape[-1] // groups, dy.shape[-1]), x, dy)


def input_gradient(dy: Node, filters: Node, slides: Slides, groups: int) -> Node:
    """The gradient of `convolve` with respect to `x`."""
    return convolve_transposed(dy, _swap_channels(filters, groups), slides=slides, groups=groups)


def _swap_channels(filters: Node, groups: int) -> Node:
    """The filters that lead from each group's outputs to its inputs."""
    *window, inputs, outputs = filters.shape
    by_group = reshape(filters, shape=(math.prod(window), inputs, groups, outputs // groups))
    swapped = transpose(by_group, (0, 3, 2, 1))
    return reshape(swapped, shape=(*window, outputs // groups, groups * inputs))


define_gradient(
    convolve,
    lambda dy, y, x, filters, slides, groups: input_gradient(dy, filters, slides, groups),
    lambda dy, y, x, filters, **geometry: filter_gradient(x, dy, **geometry),
)
define_gradient(
    convolve_transposed,
    lambda dy, y, x, filters, slides, groups: convolve(
        dy, _swap_channels(filters, groups), slides=slides, groups=groups
    ),
    lambda dy, y, x, filters, slides, groups: _swap_channels(
        filter_gradient(dy, x, slides=slides, groups=groups), groups
    ),
)
define_gradient(
    filter_gradient,
    lambda dw, w, x, dy, slides, groups: input_gradient(dy, dw, slides, groups),
    lambda dw, w, x, dy, **geometry: convolve(x, dw, **geometry),
)
define_batching(
    lambda call, *inputs, slides, groups: as_more_images(call, *inputs, groups=call.size * groups),
    *(convolve, convolve_transposed),
)
define_batching(
    lambda call, x, dy, slides, groups: as_more_channels(call, x, dy, groups=call.size * groups),
    filter_gradient,
)
