"""Convolution and pooling."""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import pykernels as pk

from ...dtypes import Shape
from ...ops.nn.windows import per_axis
from ...primitives import pooling
from ...primitives.windows import Slide, Slides
from . import reductions
from .layout import channels_last, channels_second
from .registry import Value, operator

AutoPad: TypeAlias = Literal["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"]
PerAxis: TypeAlias = list[int] | None
Pairs: TypeAlias = list[tuple[int, int]]


def filter_order(rank: int, attributes: object = None) -> Shape:
    return (*range(2, rank), 1, 0)


@operator("Conv", weight_order=filter_order)
def convolve(
    x: Value,
    filters: Value,
    bias: Value = None,
    *,
    auto_pad: AutoPad = "NOTSET",
    dilations: PerAxis = None,
    group: int = 1,
    kernel_shape: PerAxis = None,
    pads: PerAxis = None,
    strides: PerAxis = None,
) -> Value:
    function = _for_rank(x, pk.nn.conv1d, pk.nn.conv2d, pk.nn.conv3d)
    slides = _unpadded(x, _window_of(filters, kernel_shape), strides, dilations)
    result = function(
        channels_last(x),
        filters.transpose(filter_order(filters.ndim)),
        bias,
        stride=strides or 1,
        padding=_padding(slides, auto_pad, pads),
        dilation=dilations or 1,
        groups=group,
    )
    return channels_second(result)


@operator("ConvTranspose", weight_order=lambda rank, _: (*range(2, rank), 0, 1))
def convolve_transposed(
    x: Value,
    filters: Value,
    bias: Value = None,
    *,
    auto_pad: AutoPad = "NOTSET",
    dilations: PerAxis = None,
    group: int = 1,
    kernel_shape: PerAxis = None,
    output_padding: PerAxis = None,
    output_shape: PerAxis = None,
    pads: PerAxis = None,
    strides: PerAxis = None,
) -> Value:
    function = _for_rank(x, pk.nn.conv_transpose1d, pk.nn.conv_transpose2d, pk.nn.conv_transpose3d)
    window = _window_of(filters, kernel_shape)
    slides = _unpadded(x, window, strides, dilations)
    extras = per_axis("ConvTranspose", "output padding", output_padding or 0, len(slides), least=0)
    if output_shape or auto_pad.startswith("SAME"):
        sizes = (output_shape or [s.size * s.stride for s in slides])[-len(slides) :]
        excesses = [
            (s.size - 1) * s.stride + s.span + extra - size
            for s, extra, size in zip(slides, extras, sizes, strict=True)
        ]
        cuts = [_halves(max(excess, 0), auto_pad) for excess in excesses]
        additions = [(0, max(-excess, 0)) for excess in excesses]
    else:
        cuts, additions = _padding(slides, auto_pad, pads), []
    inputs, outputs = filters.shape[0] // group, filters.shape[1]
    by_group = filters.reshape(group, inputs, outputs, *window)
    weights = by_group.transpose(*range(3, by_group.ndim), 1, 0, 2)
    result = function(
        channels_last(x),
        weights.reshape(*window, inputs, group * outputs),
        stride=strides or 1,
        padding=cuts,
        output_padding=extras,
        dilation=dilations or 1,
        groups=group,
    )
    result = _padded(result, additions)
    return channels_second(result if bias is None else result + bias)


@operator("MaxPool")
def max_pool(
    x: Value,
    *,
    outputs: int,
    kernel_shape: list[int],
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: int = 0,
    dilations: PerAxis = None,
    pads: PerAxis = None,
    storage_order: Literal[0, 1] = 0,
    strides: PerAxis = None,
) -> list[Value]:
    slides, _ = _pool_slides(x, kernel_shape, strides, dilations, auto_pad, pads, ceil_mode)
    images = channels_last(x)._node
    results = [pk.Array(pooling.max_pool(images, slides=slides))]
    if outputs > 1:
        winners = pk.Array(pooling.find_winners(images, slides=slides, as_index=True))
        results.append(_as_onnx_index(winners, x.shape, storage_order))
    return list(map(channels_second, results))


def _as_onnx_index(index: Value, shape: Shape, is_column_major: int) -> Value:
    """From a flat index with channels last."""
    area = math.prod(shape[2:])
    pixel, channel = divmod(index, shape[1])
    image, pixel = divmod(pixel, area)
    if is_column_major:
        rest, pixel = pixel, 0
        for size in reversed(shape[2:]):
            rest, place = divmod(rest, size)
            pixel = pixel * size + place
    return (image * shape[1] + channel) * area + pixel


@operator("AveragePool")
def average_pool(
    x: Value,
    *,
    kernel_shape: list[int],
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: int = 0,
    count_include_pad: int = 0,
    dilations: PerAxis = None,
    pads: PerAxis = None,
    strides: PerAxis = None,
) -> Value:
    """With `ceil_mode`, a window may overhang the padding. PyTorch and onnxruntime never count that
    part, and ONNX's tests do. Those all have dilation, which PyTorch lacks, so that decides.
    """
    slides, pairs = _pool_slides(x, kernel_shape, strides, dilations, auto_pad, pads, ceil_mode)
    images, is_dilated = channels_last(x), any(slide.dilation > 1 for slide in slides)
    overhangs = any(slide.after > after for slide, (_, after) in zip(slides, pairs, strict=True))
    if count_include_pad and overhangs and not is_dilated:
        padded_slides = tuple(
            slide._replace(size=slide.size + sum(pair), before=0)
            for slide, pair in zip(slides, pairs, strict=True)
        )
        return channels_second(_means(_padded(images, pairs), padded_slides, counts_padding=False))
    means = _means(images, slides, counts_padding=bool(count_include_pad) or is_dilated)
    if is_dilated and not count_include_pad:  # the kernel counts taps as if they touched
        means = means / _means(pk.ones((1, *x.shape[2:], 1)), slides, counts_padding=True)
    return channels_second(means)


@operator("LpPool")
def norm_pool(
    x: Value,
    *,
    kernel_shape: list[int],
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: int = 0,
    dilations: PerAxis = None,
    p: int = 2,
    pads: PerAxis = None,
    strides: PerAxis = None,
) -> Value:
    slides, _ = _pool_slides(x, kernel_shape, strides, dilations, auto_pad, pads, ceil_mode)
    means = _means(abs(channels_last(x)) ** p, slides, counts_padding=True)
    return channels_second((means * math.prod(kernel_shape)) ** (1 / p))


def _means(images: Value, slides: Slides, *, counts_padding: bool) -> Value:
    return pk.Array(
        pooling.average_pool(images._node, slides=slides, counts_padding=counts_padding)
    )


def _pool_whole(reducer: Any, x: Value) -> Value:
    return reductions.reduce_keeping_axes(reducer, x, tuple(range(2, x.ndim)))


operator("GlobalAveragePool")(functools.partial(_pool_whole, reductions.mean))
operator("GlobalMaxPool")(functools.partial(_pool_whole, reductions.largest))


@operator("GlobalLpPool")
def global_norm_pool(x: Value, *, p: int = 2) -> Value:
    return _pool_whole(lambda xp, x, axes: reductions.total(xp, abs(x) ** p, axes) ** (1 / p), x)


def _for_rank(x: Value, *functions: Callable[..., Value]) -> Callable[..., Value]:
    if not 3 <= x.ndim <= 5:
        raise ValueError(f"a convolution takes one to three axes after the channels, not {x.shape}")
    return functions[len(x.shape) - 3]


def _window_of(filters: Value, claimed: PerAxis) -> Shape:
    if claimed and tuple(claimed) != filters.shape[2:]:
        raise ValueError(f"the kernel_shape is {claimed}, but the filters are {filters.shape}")
    return tuple(filters.shape[2:])


def _unpadded(x: Value, window: Any, strides: PerAxis, dilations: PerAxis) -> list[Slide]:
    """Slides whose padding and number of windows are still to be set."""
    if x.ndim < 3 or len(window) != x.ndim - 2:
        raise ValueError(f"a window of {tuple(window)} does not suit the shape {x.shape}")
    given = {"window": window, "stride": strides or 1, "dilation": dilations or 1}
    fields = [per_axis("a sliding window", name, v, x.ndim - 2) for name, v in given.items()]
    axes = zip(x.shape[2:], *fields, strict=True)
    return [Slide(size, taps, stride, dilation, 0, 0) for size, taps, stride, dilation in axes]


def _padding(slides: list[Slide], auto_pad: AutoPad, pads: PerAxis) -> Pairs:
    if auto_pad.startswith("SAME"):
        covering = (slide._replace(windows=-(-slide.size // slide.stride)) for slide in slides)
        return [_halves(max(slide.after, 0), auto_pad) for slide in covering]
    rank = len(slides)
    if not pads or auto_pad == "VALID":
        return [(0, 0)] * rank
    if len(pads) != 2 * rank or min(pads) < 0:
        raise ValueError(f"the pads are two sizes from 0 up for each of {rank} axes, not {pads}")
    return list(zip(pads[:rank], pads[rank:], strict=True))


def _halves(total: int, auto_pad: AutoPad) -> tuple[int, int]:
    less, more = total // 2, total - total // 2
    return (less, more) if auto_pad == "SAME_UPPER" else (more, less)


def _pool_slides(
    x: Value,
    window: list[int],
    strides: PerAxis,
    dilations: PerAxis,
    auto_pad: AutoPad,
    pads: PerAxis,
    ceil_mode: int,
) -> tuple[Slides, Pairs]:
    slides = _unpadded(x, window, strides, dilations)
    pairs = _padding(slides, auto_pad, pads)
    for axis, (slide, (before, after)) in enumerate(zip(slides, pairs, strict=True)):
        steps, rest = divmod(slide.size + before + after - slide.span, slide.stride)
        # A window that overhangs must still start before the padding at the end.
        if ceil_mode and rest:
            steps += 1
        if ceil_mode and steps * slide.stride >= slide.size + before:
            steps -= 1
        if steps < 0:
            raise ValueError(f"a window of {window} does not fit in {x.shape} with pads {pairs}")
        slides[axis] = slide._replace(before=before, windows=steps + 1)
    return tuple(slides), pairs


def _padded(images: Value, pairs: Pairs) -> Value:
    return pk.pad(images, [(0, 0), *pairs, (0, 0)]) if any(map(any, pairs)) else images
