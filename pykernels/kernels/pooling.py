"""Chooses how to pool."""

import math

import numpy as np

from ..dtypes import BOOL, UINT8, Scalar
from ..graph.node import Node
from ..primitives.binary import add, divide, maximum, minimum, subtract
from ..primitives.core import constant
from ..primitives.pad import pad_with_constant
from ..primitives.pooling import (
    average_pool,
    average_pool_gradient,
    find_winners,
    max_pool,
    max_pool_gradient,
    take_winners,
    without_nan,
)
from ..primitives.reduction import MAX, SUM, reduce
from ..primitives.sequences import integer_sequence
from ..primitives.strides import contiguous_strides
from ..primitives.unary import cast
from ..primitives.views import reshape, strided_read
from ..primitives.windows import Slide, Slides, count_taps
from .build import launch, lowers, specialize
from .pooling_programs import (
    AveragePoolGradientProgram,
    AveragePoolProgram,
    MaxPoolGradientProgram,
    MaxPoolProgram,
    TakeWinnersProgram,
    WinnerProgram,
)
from .tiling import stored

_MOST_TAPS = 1024  # larger windows are pooled one axis at a time


@lowers(max_pool)
def _max_pool(x: Node, *heights: Node, slides: Slides, ignores_nan: bool) -> Node:
    if x.dtype == BOOL:
        return cast(max_pool(cast(x, UINT8), slides=slides), BOOL)
    if heights or count_taps(slides) <= _MOST_TAPS:
        program = specialize(MaxPoolProgram, x.shape, slides, x.dtype, bool(heights), ignores_nan)
        return launch(program, [x, *heights])
    x = without_nan(x) if ignores_nan else x
    for axis, slide in enumerate(slides, 1):
        if slide.window <= _MOST_TAPS:
            x = max_pool(x, slides=_along(x, axis, slide))
        else:
            lowest = -math.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min
            taps = _taps_on_an_axis(x, axis, slide, lowest)
            x = reduce(taps, reducer=MAX, axes=(axis + 1,))
    return x


@lowers(average_pool)
def _average_pool(x: Node, *, slides: Slides, counts_padding: bool) -> Node:
    if count_taps(slides) <= _MOST_TAPS:
        program = specialize(AveragePoolProgram, x.shape, slides, counts_padding)
        return launch(program, [x])
    for axis, slide in enumerate(slides, 1):
        if slide.window <= _MOST_TAPS:
            x = average_pool(x, slides=_along(x, axis, slide), counts_padding=counts_padding)
        else:
            sums = reduce(_taps_on_an_axis(x, axis, slide, 0), reducer=SUM, axes=(axis + 1,))
            starts = integer_sequence(size=slide.windows, start=-slide.before, step=slide.stride)
            ends = minimum(add(starts, slide.window), slide.size)
            counts = cast(maximum(subtract(ends, maximum(starts, 0)), 1), x.dtype)
            column = reshape(counts, shape=(slide.windows, *[1] * (x.ndim - axis - 1)))
            x = divide(sums, slide.window if counts_padding else column)
    return x


@lowers(find_winners)
def _find_winners(x: Node, *heights: Node, slides: Slides, as_index: bool) -> Node:
    program = specialize(WinnerProgram, x.shape, slides, x.dtype, bool(heights), as_index)
    return launch(program, [x, *heights])


@lowers(max_pool_gradient)
def _max_pool_gradient(dy: Node, winners: Node, *, slides: Slides) -> Node:
    return launch(specialize(MaxPoolGradientProgram, dy.shape, slides), [dy, winners])


@lowers(average_pool_gradient)
def _average_pool_gradient(dy: Node, *, slides: Slides, counts_padding: bool) -> Node:
    return launch(specialize(AveragePoolGradientProgram, dy.shape, slides, counts_padding), [dy])


@lowers(take_winners)
def _take_winners(x: Node, winners: Node, *, slides: Slides) -> Node:
    return launch(specialize(TakeWinnersProgram, x.shape, slides), [x, winners])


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
