"""Normalization layers. Statistics have the inputs' precision, whatever `stash_type` asks for."""

import math
from typing import Literal

import pykernels as pk

from ...dtypes import Shape
from ...ops.checks import to_axes, to_axis
from ...ops.reduction.statistics import half_deviations, root_mean_square
from ..tensors import ELEMENT_TYPES, held_dtype
from . import reductions
from .layout import channels_last, channels_second, per_channel, pointwise
from .registry import Value, operator


@operator("BatchNormalization", since=7)
def batch_norm(
    x: Value,
    scale: Value,
    bias: Value,
    mean: Value,
    variance: Value,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    spatial: Literal[0, 1] = 1,
    training_mode: int = 0,
) -> list[Value]:
    """Where it is not `spatial`, each element of an image has its own statistics."""
    running, spread = [], pk.sqrt(variance + epsilon)
    if training_mode:
        others = tuple(axis for axis in range(x.ndim) if axis != 1)
        deviation = x.std(others)
        pairs = [(mean, x.mean(others)), (variance, deviation * deviation)]
        mean, spread = pairs[0][1], pk.hypot(deviation, math.sqrt(epsilon))
        running = [old * momentum + new * (1 - momentum) for old, new in pairs]
    gain = scale / spread
    pk.eval(gain)  # once, and not for each element
    terms = (t if t.ndim > 1 and not spatial else per_channel(t, x) for t in (mean, gain, bias))
    return [_affine(x, *terms), *running]


@pointwise
def _affine(x: Value, mean: Value, gain: Value, bias: Value) -> Value:
    return (x - mean) * gain + bias


@operator("InstanceNormalization")
def instance_norm(x: Value, scale: Value, bias: Value, *, epsilon: float = 1e-5) -> Value:
    axes = tuple(range(1, x.ndim - 1))
    return channels_second(pk.nn.layer_norm(channels_last(x), scale, bias, axis=axes, eps=epsilon))


@operator("GroupNormalization")
def group_norm(
    x: Value,
    scale: Value,
    bias: Value,
    *,
    opset: int,
    num_groups: int,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> Value:
    images = channels_last(x)
    groups = images.reshape(*images.shape[:-1], num_groups, x.shape[1] // num_groups)
    axes = (*range(1, x.ndim - 1), x.ndim)
    rows = (num_groups, 1 if opset < 21 else groups.shape[-1])  # at first, one for each group
    result = pk.nn.layer_norm(
        groups, scale.reshape(rows), bias.reshape(rows), axis=axes, eps=epsilon
    )
    return channels_second(result.reshape(images.shape))


@operator("LayerNormalization")
def layer_norm(
    x: Value,
    scale: Value,
    bias: Value = None,
    *,
    outputs: int,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> list[Value]:
    axes = _axes_from(axis, x)
    results = [pk.nn.layer_norm(x, scale, bias, axis=axes, eps=epsilon)]
    if outputs > 1:
        inverse = 1 / pk.hypot(x.std(axes, keepdims=True), math.sqrt(epsilon))
        stashed = held_dtype(ELEMENT_TYPES[stash_type])
        results += [x.mean(axes, keepdims=True).astype(stashed), inverse.astype(stashed)]
    return results


@operator("RMSNormalization", "SimplifiedLayerNormalization")
def rms_norm(
    x: Value, scale: Value, *, axis: int = -1, epsilon: float = 1e-5, stash_type: int = 1
) -> tuple[Value, Value]:
    """The second name is ONNX Runtime's, and so is the second result."""
    size = pk.hypot(root_mean_square(x, _axes_from(axis, x)), math.sqrt(epsilon))
    return x / size * scale, 1 / size


def _axes_from(axis: int, x: Value) -> Shape:
    return tuple(range(to_axis("a layer norm", axis, x.ndim), x.ndim))


@operator("MeanVarianceNormalization")
def standardize(x: Value, *, axes: list[int] | None = None, epsilon: float = 1e-9) -> Value:
    chosen = to_axes(
        "MeanVarianceNormalization", (0, 2, 3) if axes is None else axes or None, x.ndim
    )
    halves = half_deviations(x, chosen)
    return halves / (root_mean_square(halves, chosen) + epsilon / 2)


@operator("LpNormalization")
def unit_norm(x: Value, *, axis: int = -1, p: Literal[1, 2] = 2) -> Value:
    size = reductions.norm(pk, x, (axis,), p)
    return x / pk.where(size == 0, math.inf, size)


@operator("LRN")
def local_response_norm(
    x: Value, *, size: int, alpha: float = 1e-4, beta: float = 0.75, bias: float = 1.0
) -> Value:
    images = channels_last(x)
    if size % 2:
        result = pk.nn.local_response_norm(images, size // 2, bias, alpha / size, beta)
    else:  # the window reaches one channel further up than down
        squares = pk.pad(images * images, [*[(0, 0)] * (x.ndim - 1), (size // 2 - 1, size // 2)])
        sums = pk.sliding_window_view(squares, size, -1).sum(-1)
        result = images / (bias + alpha / size * sums) ** beta
    return channels_second(result)
