"""Pooling over (batch, *axes, channels), with one to three axes."""

from ...graph.node import Node
from ...primitives import pooling
from ...primitives.windows import Slides
from ..array import Array, ArrayLike
from ..conversion import to_float, to_real
from .windows import Padding, PerAxis, to_slides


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
    """The mean of each window of (batch, *axes, channels), in float32.

    The stride defaults to the window. The padding is given as for `conv2d`, and is not counted;
    to count it as zeros, apply `pk.pad` first.
    """
    node = to_float("avg_pool", x)
    slides = _slides("avg_pool", node, window, stride, 1, padding)
    return Array(pooling.average_pool(node, slides=slides))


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
