"""Pooling over any number of axes, with channels last. Padding never takes part.

`heights`, of shape (*window, channels), are added to each window before its maximum is taken,
which makes max pooling a grey-scale dilation.
"""

import math

from ..dtypes import INT8, INT16, INT32, INTEGER_RANGES
from ..graph.node import Node
from .batching import Call, along_first_axis, define_batching
from .binary import fmod, maximum
from .comparison import equal, select, unless_nan
from .core import Result, define_gradient, define_gradient_by_position, primitive
from .reduction import SUM, reduce
from .sequences import integer_sequence
from .unary import cast
from .views import reshape
from .windows import Slides, as_more_images, count_taps, shape_after


@primitive()
def max_pool(x: Node, *heights: Node, slides: Slides, ignores_nan: bool = False) -> Result:
    if x.dtype in (INT8, INT16):  # a window of padding alone gives the least of its own dtype
        pooled = max_pool(*(cast(each, INT32) for each in (x, *heights)), slides=slides)
        return cast(maximum(pooled, INTEGER_RANGES[x.dtype].start), x.dtype)
    return shape_after(x.shape[0], slides, x.shape[-1]), x.dtype


@primitive()
def average_pool(x: Node, *, slides: Slides, counts_padding: bool = False) -> Result:
    return shape_after(x.shape[0], slides, x.shape[-1]), x.dtype


@primitive()
def find_winners(x: Node, *heights: Node, slides: Slides, as_index: bool = False) -> Result:
    """Where each window's first maximum is: its tap's number, or its flat index in `x`."""
    return shape_after(x.shape[0], slides, x.shape[-1]), INT32


@primitive()
def take_winners(x: Node, winners: Node, *, slides: Slides) -> Result:
    """For each window, the element at the tap that won it."""
    return winners.shape, x.dtype


@primitive()
def max_pool_gradient(dy: Node, winners: Node, *, slides: Slides) -> Result:
    return shape_after(dy.shape[0], slides, dy.shape[-1], backwards=True), dy.dtype


@primitive()
def average_pool_gradient(dy: Node, *, slides: Slides, counts_padding: bool = False) -> Result:
    return shape_after(dy.shape[0], slides, dy.shape[-1], backwards=True), dy.dtype


def heights_gradient(dy: Node, winners: Node, *, slides: Slides) -> Node:
    """For each tap and channel, the sum of `dy` over the windows that the tap won."""
    taps = reshape(
        integer_sequence(size=count_taps(slides)), shape=(count_taps(slides), *[1] * dy.ndim)
    )
    shares = select(equal(winners, taps), dy, 0.0)
    sums = reduce(shares, reducer=SUM, axes=tuple(range(1, dy.ndim)))
    return reshape(sums, shape=(*(slide.window for slide in slides), dy.shape[-1]))


def without_nan(x: Node) -> Node:
    return unless_nan(x, -math.inf) if x.dtype.kind == "f" else x


def _to_winners(
    position: int, dy: Node, y: Node, x: Node, *heights: Node, slides: Slides, ignores_nan: bool
) -> Node:
    winners = find_winners(without_nan(x) if ignores_nan else x, *heights, slides=slides)
    return (heights_gradient if position else max_pool_gradient)(dy, winners, slides=slides)


define_gradient_by_position(max_pool, _to_winners)
define_gradient(
    max_pool_gradient,
    lambda ddx, dx, dy, winners, slides: take_winners(ddx, winners, slides=slides),
)
define_gradient(
    take_winners, lambda dy, y, x, winners, slides: max_pool_gradient(dy, winners, slides=slides)
)
define_gradient(average_pool, lambda dy, y, x, **windows: average_pool_gradient(dy, **windows))
define_gradient(average_pool_gradient, lambda ddx, dx, dy, **windows: average_pool(ddx, **windows))


def _winners_of_each(call: Call, x: Node, *heights: Node, slides: Slides, as_index: bool) -> Node:
    winners = as_more_images(call, x, *heights)
    return fmod(winners, call.node.inputs[0].size) if as_index else winners


define_batching(lambda call, *inputs, **_: as_more_images(call, *inputs), max_pool)
define_batching(_winners_of_each, find_winners)
define_batching(
    along_first_axis, average_pool, take_winners, max_pool_gradient, average_pool_gradient
)
