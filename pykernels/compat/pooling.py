"""Pooling kernels, in which TensorFlow.js lets no NaN win, and grey-scale dilation."""

import math
from collections.abc import Callable
from typing import Any

from ..dtypes import BOOL, FLOAT32, INT32
from ..graph.node import Node
from ..ops.array import Array
from ..ops.conversion import to_float, to_real
from ..ops.nn.windows import PerAxis
from ..primitives import binary, comparison, pooling
from ..primitives.unary import cast
from ..primitives.windows import Slides, shape_after
from .registry import builtin
from .windows import Frame


def _numbers(kernel: str, x: Array) -> Node:
    return cast(x._node, INT32) if x.dtype == BOOL else to_real(kernel, x)


def _upstream(frame: Frame, dy: Array, x: Node, slides: Slides) -> Node:
    frame.check_shape("dy", dy.shape, shape_after(x.shape[0], slides, x.shape[-1]))
    return to_float(frame.kernel, dy)


def _register_pool(kernel: str, rank: int, pool: Callable[[Node, Slides], Node]) -> None:
    @builtin(kernel)
    def run(
        x: Array,
        *,
        filter_size: PerAxis,
        strides: PerAxis,
        pad: Any,
        dim_rounding_mode: str | None = None,
        data_format: str | None = None,
    ) -> Array:
        frame = Frame(kernel, rank, data_format)
        images = frame.enter("x", to_real(kernel, x))
        slides = frame.slides(images.shape, filter_size, strides, 1, pad, dim_rounding_mode)
        if all(slide.window == 1 and slide.windows == slide.size for slide in slides):
            return x  # as TensorFlow.js does, whatever the stride and padding
        return Array(frame.leave(pool(images, slides)))


def _register_gradients(average: str, maximum: str, rank: int) -> None:
    @builtin(average)
    def of_average(
        dy: Array,
        input: Array,
        *,
        filter_size: PerAxis,
        strides: PerAxis,
        pad: Any,
        dim_rounding_mode: str | None = None,
    ) -> Array:
        frame = Frame(average, rank)
        x = frame.enter("input", input._node)
        slides = frame.slides(x.shape, filter_size, strides, 1, pad, dim_rounding_mode)
        # Unlike its own average, TensorFlow.js's gradient counts the padding.
        gradient = _upstream(frame, dy, x, slides)
        return Array(pooling.average_pool_gradient(gradient, slides=slides, counts_padding=True))

    @builtin(maximum)
    def of_maximum(
        dy: Array,
        input: Array,
        output: Array,
        *,
        filter_size: PerAxis,
        strides: PerAxis,
        pad: Any,
        dim_rounding_mode: str | None = None,
    ) -> Array:
        frame = Frame(maximum, rank)
        x = frame.enter("input", pooling.without_nan(_numbers(maximum, input)))
        slides = frame.slides(x.shape, filter_size, strides, 1, pad, dim_rounding_mode)
        frame.check_shape("output", output.shape, dy.shape)
        gradient, winners = _upstream(frame, dy, x, slides), pooling.find_winners(x, slides=slides)
        return Array(pooling.max_pool_gradient(gradient, winners, slides=slides))


for _rank, _suffix in ((2, ""), (3, "3D")):
    _register_pool(
        f"MaxPool{_suffix}",
        _rank,
        lambda x, slides: pooling.max_pool(x, slides=slides, ignores_nan=True),
    )
    _register_pool(
        f"AvgPool{_suffix}",
        _rank,
        lambda x, slides: pooling.average_pool(cast(x, FLOAT32), slides=slides),
    )
    _register_gradients(f"AvgPool{_suffix}Grad", f"MaxPool{_suffix}Grad", _rank)


@builtin("MaxPoolWithArgmax")
def max_pool_with_argmax(
    x: Array,
    *,
    filter_size: PerAxis,
    strides: PerAxis,
    pad: Any,
    include_batch_in_index: bool = False,
) -> list[Array]:
    frame = Frame("MaxPoolWithArgmax", 2)
    images = frame.enter("x", pooling.without_nan(_numbers(frame.kernel, x)))
    slides = frame.slides(images.shape, filter_size, strides, 1, pad)
    indices = pooling.find_winners(images, slides=slides, as_index=True)
    if not include_batch_in_index:
        within_image = binary.remainder(indices, math.prod(x.shape[1:]))
        indices = comparison.select(comparison.less(indices, 0), indices, within_image)
    return [Array(pooling.max_pool(images, slides=slides)), Array(indices)]


def _dilation(frame: Frame, x: Array, filter: Array, *sliding: Any) -> tuple[Node, Node, Slides]:
    images = frame.enter("x", _numbers(frame.kernel, x))
    heights = _numbers(frame.kernel, filter)
    if heights.ndim != 3 or heights.shape[-1] != images.shape[-1]:
        raise ValueError(
            f"{frame.kernel}: the filter must be (height, width, {images.shape[-1]}), not "
            f"{heights.shape}"
        )
    if heights.dtype != images.dtype:
        images, heights = cast(images, FLOAT32), cast(heights, FLOAT32)
    return images, heights, frame.slides(images.shape, heights.shape[:2], *sliding)


@builtin("Dilation2D")
def dilation(
    x: Array, filter: Array, *, strides: PerAxis, pad: Any, dilations: PerAxis = 1
) -> Array:
    images, heights, slides = _dilation(Frame("Dilation2D", 2), x, filter, strides, dilations, pad)
    return Array(pooling.max_pool(images, heights, slides=slides))


def _register_dilation_gradient(kernel: str, gradient: Callable[..., Node]) -> None:
    @builtin(kernel)
    def run(
        x: Array, filter: Array, dy: Array, *, strides: PerAxis, pad: Any, dilations: PerAxis = 1
    ) -> Array:
        frame = Frame(kernel, 2)
        images, heights, slides = _dilation(frame, x, filter, strides, dilations, pad)
        winners = pooling.find_winners(images, heights, slides=slides)
        return Array(gradient(_upstream(frame, dy, images, slides), winners, slides=slides))


_register_dilation_gradient("Dilation2DBackpropInput", pooling.max_pool_gradient)
_register_dilation_gradient("Dilation2DBackpropFilter", pooling.heights_gradient)
