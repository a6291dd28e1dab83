"""Convolution and pooling."""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import pykernels as pk

from ...dtypes import Shape
from ...ops.nn.pooling import window_argmax, window_maxima, window_means
from ...ops.nn.windows import Pairs, Slides, Window, fit, fit_transposed, per_axis, to_window
from . import reductions
from .layout import channels_last, channels_second
from .registry import Value, operator

AutoPad: TypeAlias = Literal["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"]
PerAxis: TypeAlias = list[int] | None

_NAMED_PADDINGS = {"SAME_UPPER": "same", "SAME_LOWER": "same lower"}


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
    window = _to_window(x, _taps_of(filters, kernel_shape), strides, dilations)
    result = function(
        channels_last(x),
        filters.transpose(filter_order(filters.ndim)),
        bias,
        stride=strides or 1,
        padding=_padding(x, window, auto_pad, pads),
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
    taps, rank = _taps_of(filters, kernel_shape), x.ndim - 2
    window = _to_window(x, taps, strides, dilations)
    extras = per_axis("ConvTranspose", "output padding", output_padding or 0, rank, least=0)
    if output_shape or auto_pad in _NAMED_PADDINGS:
        asked = output_shape or [n * step for n, step in zip(x.shape[2:], window[1], strict=True)]
        sizes = tuple(size - extra for size, extra in zip(asked[-rank:], extras, strict=True))
        padding = _NAMED_PADDINGS.get(auto_pad, "same lower")
        slides = fit_transposed(x.shape[2:], window, padding, sizes)
        cuts, additions = _overhangs(slides), tuple((0, max(-s.after, 0)) for s in slides)
    else:
        cuts, additions = _padding(x, window, auto_pad, pads), ()
    inputs, outputs = filters.shape[0] // group, filters.shape[1]
    by_group = filters.reshape(group, inputs, outputs, *taps)
    weights = by_group.transpose(*range(3, by_group.ndim), 1, 0, 2)
    result = function(
        channels_last(x),
        weights.reshape(*taps, inputs, group * outputs),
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
    images = channels_last(x)
    results = [window_maxima(images, slides)]
    if outputs > 1:
        results.append(_as_onnx_index(window_argmax(images, slides), x.shape, storage_order))
    return list(map(channels_second, results))


def _as_onnx_index(index: Value, shape: Shape, is_column_major: int) -> Value:
    """From a flat index with channels last."""
    area = math.prod(shape[2:])
    pixel, channel = divmod(index.astype(pk.int32, copy=False), shape[1])
    image, pixel = divmod(pixel, area)
    if is_column_major:
        rest, pixel = pixel, 0
        for size in reversed(shape[2:]):
            rest, place = divmod(rest, size)
            pixel = pixel * size + place
    return ((image * shape[1] + channel) * area + pixel).astype(pk.int64)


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
        return channels_second(window_means(_padded(images, pairs), padded_slides))
    means = window_means(images, slides, counts_padding=bool(count_include_pad) or is_dilated)
    if is_dilated and not count_include_pad:  # the kernel counts taps as if they touched
        means = means / window_means(pk.ones((1, *x.shape[2:], 1)), slides, counts_padding=True)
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
    images = _padded(channels_last(x), tuple((each.before, max(each.after, 0)) for each in slides))
    axes = tuple(range(1, x.ndim - 1))
    windows = pk.sliding_window_view(images, tuple(each.span for each in slides), axes)
    places = (slice(0, each.windows * each.stride, each.stride) for each in slides)
    taps = (slice(None, None, each.dilation) for each in slides)
    chosen = windows[(slice(None), *places, slice(None), *taps)]
    return channels_second(pk.linalg.vector_norm(chosen, axis=tuple(-axis for axis in axes), ord=p))


def _pool_whole(reducer: Any, x: Value) -> Value:
    return reductions.reduce_keeping_axes(reducer, x, tuple(range(2, x.ndim)))


operator("GlobalAveragePool")(functools.partial(_pool_whole, reductions.mean))
operator("GlobalMaxPool")(functools.partial(_pool_whole, reductions.largest))


@operator("GlobalLpPool")
def global_norm_pool(x: Value, *, p: int = 2) -> Value:
    return _pool_whole(functools.partial(reductions.norm, order=p), x)


def _for_rank(x: Value, *functions: Callable[..., Value]) -> Callable[..., Value]:
    if not 3 <= x.ndim <= 5:
        raise ValueError(f"a convolution takes one to three axes after the channels, not {x.shape}")
    return functions[len(x.shape) - 3]


def _taps_of(filters: Value, claimed: PerAxis) -> Shape:
    if claimed and tuple(claimed) != filters.shape[2:]:
        raise ValueError(f"the kernel_shape is {claimed}, but the filters are {filters.shape}")
    return tuple(filters.shape[2:])


def _to_window(x: Value, taps: Any, strides: PerAxis, dilations: PerAxis) -> Window:
    if x.ndim < 3 or len(taps) != x.ndim - 2:
        raise ValueError(f"a window of {tuple(taps)} does not suit the shape {x.shape}")
    return to_window("a sliding window", x.ndim - 2, taps, strides or 1, dilations or 1)


def _padding(x: Value, window: Window, auto_pad: AutoPad, pads: PerAxis) -> Pairs:
    if auto_pad in _NAMED_PADDINGS:
        return _overhangs(fit(x.shape[2:], window, _NAMED_PADDINGS[auto_pad]))
    rank = x.ndim - 2
    if not pads or auto_pad == "VALID":
        return tuple([(0, 0)] * rank)
    if len(pads) != 2 * rank or min(pads) < 0:
        raise ValueError(f"the pads are two sizes from 0 up for each of {rank} axes, not {pads}")
    return tuple(zip(pads[:rank], pads[rank:], strict=True))


def _overhangs(slides: Slides) -> Pairs:
    return tuple((slide.before, max(slide.after, 0)) for slide in slides)


def _pool_slides(
    x: Value,
    taps: list[int],
    strides: PerAxis,
    dilations: PerAxis,
    auto_pad: AutoPad,
    pads: PerAxis,
    ceil_mode: int,
) -> tuple[Slides, Pairs]:
    window = _to_window(x, taps, strides, dilations)
    pairs = _padding(x, window, auto_pad, pads)
    slides = fit(x.shape[2:], window, pairs, "ceil inside" if ceil_mode else "floor")
    if not all(slide.windows for slide in slides):
        raise ValueError(f"a window of {taps} does not fit in {x.shape} with pads {list(pairs)}")
    return slides, pairs


def _padded(images: Value, pairs: Pairs) -> Value:
    return pk.pad(images, [(0, 0), *pairs, (0, 0)]) if any(map(any, pairs)) else images
