"""Pooling over any number of axes, with channels last. Padding never takes part.

`heights`, of shape (*window, channels), are added to each window before its maximum is taken,
which makes max pooling a grey-scale dilation.
"""

import math

import numpy as np

from ..dtypes import BOOL, FLOAT32, UINT8, Scalar
from ..glsl.strided import contiguous_strides
from ..graph.build import constant, from_host, launch, specialize
from ..graph.node import Node
from ..graph.primitive import define_gradient, define_gradient_by_position, primitive
from . import binary, comparison
from .pad import pad_with_constant
from .pooling_programs import (
    AveragePoolGradientProgram,
    AveragePoolProgram,
    MaxPoolGradientProgram,
    MaxPoolProgram,
    TakeWinnersProgram,
    WinnerProgram,
)
from .reduction.reduce import reduce
from .reduction.reducers import MAX, SUM
from .sequences import integer_sequence
from .tiling import stored
from .unary import cast
from .views import reshape, strided_read
from .windows import Slide, Slides

_MOST_TAPS = 1024  # larger windows are pooled one axis at a time


@primitive
def max_pool(x: Node, *heights: Node, slides: Slides, ignores_nan: bool = False) -> Node:
    if x.dtype == BOOL:
        return cast(max_pool(cast(x, UINT8), slides=slides), BOOL)
    if heights or _taps(slides) <= _MOST_TAPS:
        program = specialize(MaxPoolProgram, x.shape, slides, x.dtype, bool(heights), ignores_nan)
        return launch(program, [x, *heights])
    x = without_nan(x) if ignores_nan else x
    for axis, slide in enumerate(slides, 1):
        if slide.window <= _MOST_TAPS:
            x = max_pool(x, slides=_along(x, axis, slide))
        else:
            lowest = -math.inf if x.dtype == FLOAT32 else np.iinfo(x.dtype).min
            taps = _taps_on_an_axis(x, axis, slide, lowest)
            x = reduce(taps, reducer=MAX[x.dtype], axes=(axis + 1,))
    return x


@primitive
def average_pool(x: Node, *, slides: Slides, counts_padding: bool = False) -> Node:
    if _taps(slides) <= _MOST_TAPS:
        program = specialize(AveragePoolProgram, x.shape, slides, counts_padding)
        return launch(program, [x])
    for axis, slide in enumerate(slides, 1):
        if slide.window <= _MOST_TAPS:
            x = average_pool(x, slides=_along(x, axis, slide), counts_padding=counts_padding)
        else:
            sums = reduce(
                _taps_on_an_axis(x, axis, slide, 0), reducer=SUM[FLOAT32], axes=(axis + 1,)
            )
            starts = np.arange(slide.windows) * slide.stride - slide.before
            counts = np.minimum(starts + slide.window, slide.size) - np.maximum(starts, 0)
            counts = np.where(counts_padding, slide.window, counts)
            column = np.maximum(counts, 1).reshape(-1, *[1] * (x.ndim - axis - 1))
            x = binary.divide(sums, from_host(column.astype(FLOAT32)))
    return x


@primitive
def find_winners(x: Node, *heights: Node, slides: Slides, as_index: bool = False) -> Node:
    """Where each window's first maximum is: its tap's number, or its flat index in `x`."""
    program = specialize(WinnerProgram, x.shape, slides, x.dtype, bool(heights), as_index)
    return launch(program, [x, *heights])


@primitive
def max_pool_gradient(dy: Node, winners: Node, *, slides: Slides) -> Node:
    return launch(specialize(MaxPoolGradientProgram, dy.shape, slides), [dy, winners])


@primitive
def average_pool_gradient(dy: Node, *, slides: Slides, counts_padding: bool = False) -> Node:
    return launch(specialize(AveragePoolGradientProgram, dy.shape, slides, counts_padding), [dy])


@primitive
def heights_gradient(dy: Node, winners: Node, *, slides: Slides) -> Node:
    """For each tap and channel, the sum of `dy` over the windows that the tap won."""
    taps = reshape(integer_sequence(size=_taps(slides)), shape=(_taps(slides), *[1] * dy.ndim))
    shares = comparison.select(comparison.equal(winners, taps), dy, 0.0)
    sums = reduce(shares, reducer=SUM[FLOAT32], axes=tuple(range(1, dy.ndim)))
    return reshape(sums, shape=(*(slide.window for slide in slides), dy.shape[-1]))


@primitive
def _take_winners(x: Node, winners: Node, *, slides: Slides) -> Node:
    return launch(specialize(TakeWinnersProgram, x.shape, slides), [x, winners])


def _to_winners(
    position: int,
    dy: Node,
    y: Node,
    x: Node,
    *heights: Node,
    slides: Slides,
    ignores_nan: bool = False,
) -> Node:
    winners = find_winners(without_nan(x) if ignores_nan else x, *heights, slides=slides)
    return (heights_gradient if position else max_pool_gradient)(dy, winners, slides=slides)


define_gradient_by_position(max_pool, _to_winners)
define_gradient(
    max_pool_gradient,
    lambda ddx, dx, dy, winners, slides: _take_winners(ddx, winners, slides=slides),
)
define_gradient(
    _take_winners, lambda dy, y, x, winners, slides: max_pool_gradient(dy, winners, slides=slides)
)
define_gradient(average_pool, lambda dy, y, x, **windows: average_pool_gradient(dy, **windows))
define_gradient(average_pool_gradient, lambda ddx, dx, dy, **windows: average_pool(ddx, **windows))


def without_nan(x: Node) -> Node:
    return comparison.unless_nan(x, -math.inf) if x.dtype == FLOAT32 else x


def _taps(slides: Slides) -> int:
    return math.prod(slide.window for slide in slides)


def _along(x: Node, axis: int, slide: Slide) -> Slides:
    """Slides that leave the other axes as they are."""
    sizes = enumerate(x.shape[1:-1], 1)
    return tuple(slide if other == axis else Slide(n, 1, 1, 1, 0, n) for other, n in sizes)


def _taps_on_an_axis(x: Node, axis: int, slide: Slide, fill: Scalar) -> Node:
    """A view in which `axis` counts the windows, and a new axis after it their taps."""
    padding = (max(slide.before, 0), max(slide.after, 0))
    paddings = tuple(padding if other == axis else (0, 0) for other in range(x.ndim))
    x = stored(pad_with_constant(x, constant(fill, (), x.dtype), paddings=paddings))
    strides = contiguous_strides(x.shape)
    step = strides[axis]
    return strided_read(
        x,
        shape=(*x.shape[:axis], slide.windows, slide.window, *x.shape[axis + 1 :]),
        strides=(*strides[:axis], slide.stride * step, slide.dilation * step, *strides[axis + 1 :]),
        offset=max(-slide.before, 0) * step,
    )
