"""Pooling over (batch, *axes, channels), with one to three axes."""

import math

from ...graph.node import Node
from ...primitives import binary, comparison, pooling
from ..array import Array, ArrayLike
from ..conversion import to_float, to_real
from .windows import Padding, PerAxis, Slides, to_slides


def max_pool(
    x: ArrayLike,
    /,
    window: PerAxis,
    stride: PerAxis | None = None,
    padding: Padding = "valid",
    *,
    dilation: PerAxis = 1,
) -> Array:
    """The largest element of each window of (batch, *axes, channels), or its NaN.

    The stride defaults to the window. The padding is given as for `conv2d`, and never wins.
    """
    node = to_real("max_pool", x)
    slides = _slides("max_pool", node, window, stride, dilation, padding)
    return Array(pooling.max_pool(node, slides=slides))


def avg_pool(
    x: ArrayLike, /, window: PerAxis, stride: PerAxis | None = None, padding: Padding = "valid"
) -> Array:
    """The mean of each window of (batch, *axes, channels). Integers give the default float.

    The stride defaults to the window. The padding is given as for `conv2d`, and is not counted;
    to count it as zeros, apply `pk.pad` first.
    """
    node = to_float("avg_pool", x)
    slides = _slides("avg_pool", node, window, stride, 1, padding)
    return Array(pooling.average_pool(node, slides=slides))


def window_maxima(x: Array, slides: Slides, *heights: Array, ignores_nan: bool = False) -> Array:
    """`heights`, of shape (*window, channels), are added to each window first."""
    added = [each._node for each in heights]
    return Array(pooling.max_pool(x._node, *added, slides=slides, ignores_nan=ignores_nan))


def window_argmax(x: Array, slides: Slides, *, within_image: bool = False) -> Array:
    """The flat index of each window's first maximum, in `x` or in its own image."""
    indices = pooling.find_winners(x._node, slides=slides, as_index=True)
    if within_image:
        wrapped = binary.remainder(indices, math.prod(x.shape[1:]))
        indices = comparison.select(comparison.less(indices, 0), indices, wrapped)
    return Array(indices)


def window_means(x: Array, slides: Slides, *, counts_padding: bool = False) -> Array:
    return Array(pooling.average_pool(x._node, slides=slides, counts_padding=counts_padding))


def maxima_gradient(
    dy: Array, x: Array, slides: Slides, *heights: Array, to_heights: bool = False
) -> Array:
    winners = pooling.find_winners(x._node, *[each._node for each in heights], slides=slides)
    gradient = pooling.heights_gradient if to_heights else pooling.max_pool_gradient
    return Array(gradient(dy._node, winners, slides=slides))


def means_gradient(dy: Array, slides: Slides) -> Array:
    """Of means that count the padding."""
    return Array(pooling.average_pool_gradient(dy._node, slides=slides, counts_padding=True))


def _slides(
    operation: str,
    x: Node,
    window: PerAxis,
    stride: PerAxis | None,
    dilation: PerAxis,
    padding: Padding,
) -> Slides:
    if not 3 <= x.ndim <= 5:
        raise ValueError(
            f"{operation} takes (batch, *axes, channels) with one to three axes, but the shape is "
            f"{x.shape}"
        )
    step = window if stride is None else stride
    return to_slides(operation, x.shape[1:-1], window, step, dilation, padding)
