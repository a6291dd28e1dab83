"""Convolutions. As in other neural-network libraries, the filters are not flipped."""

import operator
from typing import NamedTuple

from ...dtypes import DType
from ...graph.node import Node
from ...primitives import binary
from ...primitives.convolution import convolve, convolve_transposed, filter_gradient, input_gradient
from ...primitives.views import reshape
from ..array import Array, ArrayLike
from ..precision import rounded, to_floats
from .windows import (
    Padding,
    PerAxis,
    Slides,
    fit_transposed,
    per_axis,
    to_padding,
    to_slides,
    to_window,
)


class _Operands(NamedTuple):
    x: Node
    filters: Node
    bias: Node | None
    dtype: DType  # of the result


def conv1d(
    x: ArrayLike,
    filters: ArrayLike,
    /,
    bias: ArrayLike | None = None,
    *,
    stride: PerAxis = 1,
    padding: Padding = "valid",
    dilation: PerAxis = 1,
    groups: int = 1,
) -> Array:
    """`conv2d` over (batch, length, channels)."""
    operands = _operands("conv1d", x, filters, bias, 1)
    return _convolve("conv1d", operands, stride, padding, dilation, groups)


def conv2d(
    x: ArrayLike,
    filters: ArrayLike,
    /,
    bias: ArrayLike | None = None,
    *,
    stride: PerAxis = 1,
    padding: Padding = "valid",
    dilation: PerAxis = 1,
    groups: int = 1,
) -> Array:
    """Slide filters over (batch, height, width, channels). Integers give the default float.

    Args:
        filters: (*window, in_channels / groups, out_channels).
        bias: One number for each output channel.
        stride: The step between windows: one integer, or one for each axis.
        padding: Zeros around `x`. "valid" adds none, and "same" enough for a window at each
            stride, with the larger half at the end. Otherwise one integer, or an integer or a
            (before, after) pair for each axis.
        dilation: The step between a window's taps.
        groups: Splits the input and output channels into this many separate convolutions.
    """
    operands = _operands("conv2d", x, filters, bias, 2)
    return _convolve("conv2d", operands, stride, padding, dilation, groups)


def conv3d(
    x: ArrayLike,
    filters: ArrayLike,
    /,
    bias: ArrayLike | None = None,
    *,
    stride: PerAxis = 1,
    padding: Padding = "valid",
    dilation: PerAxis = 1,
    groups: int = 1,
) -> Array:
    """`conv2d` over (batch, depth, height, width, channels)."""
    operands = _operands("conv3d", x, filters, bias, 3)
    return _convolve("conv3d", operands, stride, padding, dilation, groups)


def depthwise_conv2d(
    x: ArrayLike,
    filters: ArrayLike,
    /,
    bias: ArrayLike | None = None,
    *,
    stride: PerAxis = 1,
    padding: Padding = "valid",
    dilation: PerAxis = 1,
) -> Array:
    """`conv2d` with a group for each channel, so the filters are (*window, 1, out_channels).

    TensorFlow's (*window, channels, multiplier) is the same data, and is taken too.
    """
    name = "depthwise_conv2d"
    operands = _operands(name, x, filters, bias, 2)
    images, weights = operands.x, operands.filters
    *window, inputs, outputs = weights.shape
    channels = images.shape[-1]
    if inputs == channels:
        weights = reshape(weights, shape=(*window, 1, inputs * outputs))
        operands = operands._replace(filters=weights)
    elif inputs != 1 or outputs % max(channels, 1):
        raise ValueError(
            f"{name}: for x of shape {images.shape}, the filters are (*window, 1, a multiple of "
            f"{channels}) or (*window, {channels}, multiplier), not {weights.shape}"
        )
    return _convolve(name, operands, stride, padding, dilation, channels)


def conv_transpose1d(
    x: ArrayLike,
    filters: ArrayLike,
    /,
    bias: ArrayLike | None = None,
    *,
    stride: PerAxis = 1,
    padding: Padding = "valid",
    output_padding: PerAxis = 0,
    dilation: PerAxis = 1,
    groups: int = 1,
) -> Array:
    """`conv_transpose2d` over (batch, length, channels)."""
    name = "conv_transpose1d"
    operands = _operands(name, x, filters, bias, 1)
    return _spread(name, operands, stride, padding, output_padding, dilation, groups)


def conv_transpose2d(
    x: ArrayLike,
    filters: ArrayLike,
    /,
    bias: ArrayLike | None = None,
    *,
    stride: PerAxis = 1,
    padding: Padding = "valid",
    output_padding: PerAxis = 0,
    dilation: PerAxis = 1,
    groups: int = 1,
) -> Array:
    """Add each pixel's product with the filters to a window of the result, `stride` apart.

    Args:
        filters: (*window, in_channels / groups, out_channels), where `x` has the in_channels.
        padding: What is cut from the result's borders, in the forms that `conv2d` takes. "same"
            leaves `stride` times the size of `x`.
        output_padding: Extends the end of each axis, to tell apart the sizes that a strided
            convolution maps to one.
    """
    name = "conv_transpose2d"
    operands = _operands(name, x, filters, bias, 2)
    return _spread(name, operands, stride, padding, output_padding, dilation, groups)


def conv_transpose3d(
    x: ArrayLike,
    filters: ArrayLike,
    /,
    bias: ArrayLike | None = None,
    *,
    stride: PerAxis = 1,
    padding: Padding = "valid",
    output_padding: PerAxis = 0,
    dilation: PerAxis = 1,
    groups: int = 1,
) -> Array:
    """`conv_transpose2d` over (batch, depth, height, width, channels)."""
    name = "conv_transpose3d"
    operands = _operands(name, x, filters, bias, 3)
    return _spread(name, operands, stride, padding, output_padding, dilation, groups)


def convolve_by(x: Array, filters: Array, slides: Slides, groups: int) -> Array:
    """This and its two gradients take arrays of one float dtype, whose shapes suit the slides."""
    return Array(convolve(x._node, filters._node, slides=slides, groups=groups))


def gradient_to_input(dy: Array, filters: Array, slides: Slides, groups: int) -> Array:
    return Array(input_gradient(dy._node, filters._node, slides, groups))


def gradient_to_filters(x: Array, dy: Array, slides: Slides, groups: int) -> Array:
    return Array(filter_gradient(x._node, dy._node, slides=slides, groups=groups))


def _operands(
    operation: str, x: ArrayLike, filters: ArrayLike, bias: ArrayLike | None, rank: int
) -> _Operands:
    given = (x, filters) if bias is None else (x, filters, bias)
    (images, weights, *offsets), dtype = to_floats(operation, *given)
    if not images.ndim == weights.ndim == rank + 2:
        raise ValueError(
            f"{operation}: x is (batch, *axes, channels) and the filters are (*window, "
            f"in_channels / groups, out_channels), both of rank {rank + 2}, but their shapes are "
            f"{images.shape} and {weights.shape}"
        )
    return _Operands(images, weights, offsets[0] if offsets else None, dtype)


def _convolve(
    operation: str,
    operands: _Operands,
    stride: PerAxis,
    padding: Padding,
    dilation: PerAxis,
    groups: int,
) -> Array:
    x, filters = operands.x, operands.filters
    groups = _to_groups(operation, x, filters, groups)
    slides = to_slides(operation, x.shape[1:-1], filters.shape[:-2], stride, dilation, padding)
    return _add_bias(operation, convolve(x, filters, slides=slides, groups=groups), operands)


def _spread(
    operation: str,
    operands: _Operands,
    stride: PerAxis,
    padding: Padding,
    output_padding: PerAxis,
    dilation: PerAxis,
    groups: int,
) -> Array:
    x, filters = operands.x, operands.filters
    groups, rank = _to_groups(operation, x, filters, groups), x.ndim - 2
    window = to_window(operation, rank, filters.shape[:-2], stride, dilation)
    extras = per_axis(operation, "output padding", output_padding, rank, least=0)
    pairs = to_padding(operation, padding, rank)
    slides = []
    for axis, slide in enumerate(fit_transposed(x.shape[1:-1], window, pairs)):
        size = slide.size + extras[axis]
        if size < 0 and not isinstance(pairs, str):
            raise ValueError(
                f"{operation}: the padding {pairs[axis]} would cut more than the "
                f"{size + sum(pairs[axis])} elements that axis {axis + 1} of the result has"
            )
        slides.append(slide._replace(size=size))
    result = convolve_transposed(x, filters, slides=tuple(slides), groups=groups)
    return _add_bias(operation, result, operands)


def _to_groups(operation: str, x: Node, filters: Node, groups: int) -> int:
    groups = operator.index(groups)
    inputs, outputs = filters.shape[-2:]
    if groups < 1 or inputs * groups != x.shape[-1] or outputs % groups:
        raise ValueError(
            f"{operation}: the filters are (*window, in_channels / groups, out_channels), where "
            f"groups divides both counts, but x is {x.shape}, the filters are {filters.shape} and "
            f"groups is {groups}"
        )
    return groups


def _add_bias(operation: str, result: Node, operands: _Operands) -> Array:
    if (offsets := operands.bias) is None:
        return rounded(result, operands.dtype)
    if offsets.shape != result.shape[-1:]:
        raise ValueError(
            f"{operation}: the bias needs a number for each of {result.shape[-1]} output channels, "
            f"but its shape is {offsets.shape}"
        )
    return rounded(binary.add(result, offsets), operands.dtype)
