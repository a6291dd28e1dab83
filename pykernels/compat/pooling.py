"""Pooling kernels, in which TensorFlow.js lets no NaN win, and grey-scale dilation."""

import math
from typing import Any

from ..dtypes import BOOL, INT32
from ..ops.array import Array
from ..ops.checks import check_real
from ..ops.nn import pooling
from ..ops.nn.windows import PerAxis, Slides
from ..ops.reduction.ignoring_nan import replace_nan
from .registry import builtin
from .windows import Frame


def _numbers(kernel: str, x: Array) -> Array:
    check_real(kernel, x.dtype)
    return x.astype(INT32) if x.dtype == BOOL else x


def _upstream(frame: Frame, dy: Array, x: Array, slides: Slides) -> Array:
    frame.check_gradient(dy, len(x), slides, x.shape[-1])
    return frame.floats(dy)


def _register_pool(kernel: str, rank: int, *, is_maximum: bool) -> None:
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
        check_real(kernel, x.dtype)
        images = frame.enter("x", x)
        slides = frame.slides(images.shape, filter_size, strides, 1, pad, dim_rounding_mode)
        if all(slide.window == 1 and slide.windows == slide.size for slide in slides):
            return x  # as TensorFlow.js does, whatever the stride and padding
        if is_maximum:
            return frame.leave(pooling.window_maxima(images, slides, ignores_nan=True))
        return frame.leave(pooling.window_means(frame.floats(images), slides))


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
        x = frame.enter("input", input)
        slides = frame.slides(x.shape, filter_size, strides, 1, pad, dim_rounding_mode)
        # Unlike its own average, TensorFlow.js's gradient counts the padding.
        return pooling.means_gradient(_upstream(frame, dy, x, slides), slides)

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
        x = frame.enter("input", replace_nan(_numbers(maximum, input), -math.inf))
        slides = frame.slides(x.shape, filter_size, strides, 1, pad, dim_rounding_mode)
        frame.check_shape("output", output.shape, dy.shape)
        return pooling.maxima_gradient(_upstream(frame, dy, x, slides), x, slides)


for _rank, _suffix in ((2, ""), (3, "3D")):
    _register_pool(f"MaxPool{_suffix}", _rank, is_maximum=True)
    _register_pool(f"AvgPool{_suffix}", _rank, is_maximum=False)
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
    images = frame.enter("x", replace_nan(_numbers(frame.kernel, x), -math.inf))
    slides = frame.slides(images.shape, filter_size, strides, 1, pad)
    indices = pooling.window_argmax(images, slides, within_image=not include_batch_in_index)
    return [pooling.window_maxima(images, slides), indices]


def _dilation(frame: Frame, x: Array, filter: Array, *sliding: Any) -> tuple[Array, Array, Slides]:
    images = frame.enter("x", _numbers(frame.kernel, x))
    heights = _numbers(frame.kernel, filter)
    if heights.ndim != 3 or heights.shape[-1] != images.shape[-1]:
        raise ValueError(
            f"{frame.kernel}: the filter must be (height, width, {images.shape[-1]}), not "
            f"{heights.shape}"
        )
    if heights.dtype != images.dtype:
        images, heights = frame.floats(images), frame.floats(heights)
    return images, heights, frame.slides(images.shape, heights.shape[:2], *sliding)


@builtin("Dilation2D")
def dilation(
    x: Array, filter: Array, *, strides: PerAxis, pad: Any, dilations: PerAxis = 1
) -> Array:
    images, heights, slides = _dilation(Frame("Dilation2D", 2), x, filter, strides, dilations, pad)
    return pooling.window_maxima(images, slides, heights)


def _register_dilation_gradient(kernel: str, *, to_heights: bool) -> None:
    @builtin(kernel)
    def run(
        x: Array, filter: Array, dy: Array, *, strides: PerAxis, pad: Any, dilations: PerAxis = 1
    ) -> Array:
        frame = Frame(kernel, 2)
        images, heights, slides = _dilation(frame, x, filter, strides, dilations, pad)
        gradient = _upstream(frame, dy, images, slides)
        return pooling.maxima_gradient(gradient, images, slides, heights, to_heights=to_heights)


_register_dilation_gradient("Dilation2DBackpropInput", to_heights=False)
_register_dilation_gradient("Dilation2DBackpropFilter", to_heights=True)
