"""Convolution kernels."""

from collections.abc import Sequence
from typing import Any

from ..dtypes import Shape
from ..ops.array import Array
from ..ops.elementwise import add
from ..ops.manipulation import reshape
from ..ops.nn.convolution import convolve_by, gradient_to_filters, gradient_to_input
from ..ops.nn.windows import PerAxis, Slides
from .activation import apply_activation
from .narrowing import alike
from .registry import builtin
from .windows import Frame


def _geometry(
    frame: Frame, shape: Shape, filter_shape: Sequence[int], is_depthwise: bool, *sliding: Any
) -> tuple[Slides, int, Shape]:
    """The slides, the groups, and the filter's shape as the kernels take it."""
    *window, inputs, outputs = frame.check_rank("the filter", filter_shape)
    if inputs != shape[-1]:
        raise ValueError(
            f"{frame.kernel}: the input has {shape[-1]} channels, but the filter, of shape "
            f"{tuple(filter_shape)}, takes {inputs}"
        )
    slides = frame.slides(shape, window, *sliding)
    if is_depthwise and inputs:
        return slides, inputs, (*window, 1, inputs * outputs)
    return slides, 1, (*window, inputs, 0 if is_depthwise else outputs)


def _enter(frame: Frame, name: str, x: Array) -> Array:
    return frame.enter(name, frame.floats(x))


def _shaped(filter: Array, shape: Shape) -> Array:
    """Only a depthwise filter changes shape. A copy is free, and quicker to make than a view."""
    return filter if filter.shape == shape else reshape(filter, shape, copy=True)


def _register(
    rank: int, forward: str, to_input: str, to_filter: str, fused: str | None, *, depthwise: bool
) -> None:
    def convolution(
        kernel: str, x: Array, filter: Array, order: str | None, *sliding: Any
    ) -> Array:
        frame = Frame(kernel, rank, order)
        images = _enter(frame, "x", x)
        slides, groups, shape = _geometry(frame, images.shape, filter.shape, depthwise, *sliding)
        weights = _shaped(frame.floats(filter), shape)
        return frame.leave(convolve_by(images, weights, slides, groups))

    @builtin(forward)
    def run_forward(
        x: Array,
        filter: Array,
        *,
        strides: PerAxis,
        pad: Any,
        data_format: str | None = None,
        dilations: PerAxis = 1,
        dim_rounding_mode: str | None = None,
    ) -> Array:
        sliding = (strides, dilations, pad, dim_rounding_mode)
        return convolution(forward, x, filter, data_format, *sliding)

    @builtin(to_input)
    def run_to_input(
        dy: Array,
        filter: Array,
        *,
        input_shape: Sequence[int],
        strides: PerAxis,
        pad: Any,
        data_format: str | None = None,
        dilations: PerAxis = 1,
        dim_rounding_mode: str | None = None,
    ) -> Array:
        frame = Frame(to_input, rank, data_format)
        x_shape, gradient = frame.shape("inputShape", input_shape), _enter(frame, "dy", dy)
        sliding = (strides, dilations, pad, dim_rounding_mode)
        slides, groups, shape = _geometry(frame, x_shape, filter.shape, depthwise, *sliding)
        # TensorFlow.js lets a transposed convolution ask for a corner of its result.
        windows = (slice(slide.windows) for slide in slides)
        gradient = gradient[(slice(None), *windows)]
        frame.check_gradient(gradient, x_shape[0], slides, shape[-1])
        weights = _shaped(frame.floats(filter), shape)
        return frame.leave(gradient_to_input(gradient, weights, slides, groups))

    @builtin(to_filter)
    def run_to_filter(
        x: Array,
        dy: Array,
        *,
        filter_shape: Sequence[int],
        strides: PerAxis,
        pad: Any,
        data_format: str | None = None,
        dilations: PerAxis = 1,
        dim_rounding_mode: str | None = None,
    ) -> Array:
        frame = Frame(to_filter, rank, data_format)
        images, gradient = _enter(frame, "x", x), _enter(frame, "dy", dy)
        sliding = (strides, dilations, pad, dim_rounding_mode)
        slides, groups, shape = _geometry(frame, images.shape, filter_shape, depthwise, *sliding)
        frame.check_gradient(gradient, len(images), slides, shape[-1])
        return _shaped(gradient_to_filters(images, gradient, slides, groups), tuple(filter_shape))

    if fused is None:
        return

    @builtin(fused)
    def run_fused(
        x: Array,
        filter: Array,
        bias: Array | None = None,
        prelu_activation_weights: Array | None = None,
        *,
        strides: PerAxis,
        pad: Any,
        data_format: str | None = None,
        dilations: PerAxis = 1,
        dim_rounding_mode: str | None = None,
        activation: str = "linear",
        leakyrelu_alpha: float = 0.2,
    ) -> Array:
        sliding = (strides, dilations, pad, dim_rounding_mode)
        result = convolution(fused, x, filter, data_format, *sliding)
        offsets, slopes = bias, prelu_activation_weights
        if data_format == "NCHW":  # a vector runs along the channels, wherever they are
            offsets, slopes = (
                each.reshape(each.size, 1, 1) if each is not None and each.ndim == 1 else each
                for each in (offsets, slopes)
            )
        if offsets is not None:
            result = add(*alike(result, offsets))
        return apply_activation(result, activation, slopes, leakyrelu_alpha)


_register(
    2, "Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter", "FusedConv2D", depthwise=False
)
_register(3, "Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2", None, depthwise=False)
_register(
    2,
    "DepthwiseConv2dNative",
    "DepthwiseConv2dNativeBackpropInput",
    "DepthwiseConv2dNativeBackpropFilter",
    "FusedDepthwiseConv2D",
    depthwise=True,
)
