"""Resize, one axis at a time: each output is a weighted sum of inputs that a small table names."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

import pykernels as pk

from ...defaults import default_float
from ...dtypes import HostArray
from ...ops.checks import to_axes
from ...ops.facts import check_size
from .layout import in_order, memory_order, restore_order
from .registry import Host, Value, operator

Placement: TypeAlias = Literal[
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "tf_half_pixel_for_nn",
    "align_corners",
    "asymmetric",
    "tf_crop_and_resize",
]
Rounding: TypeAlias = Literal["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]

_ROUNDINGS: dict[str, Callable[[HostArray], HostArray]] = {
    "round_prefer_floor": lambda places: np.ceil(places - 0.5),
    "round_prefer_ceil": lambda places: np.floor(places + 0.5),
    "floor": np.floor,
    "ceil": np.ceil,
}
_MOST_SEPARATE_TAPS = 4  # more are gathered together and reduced


class _Axis(NamedTuple):
    source: int
    target: int
    length: float  # the source times the scale, before it is rounded to the target
    region: tuple[float, float] = (0, 1)


@operator("Resize")
def resize(
    x: Value,
    roi: Host = None,
    scales: Host = None,
    sizes: Host = None,
    *,
    opset: int,
    antialias: int = 0,
    axes: list[int] | None = None,
    coordinate_transformation_mode: Placement = "half_pixel",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0.0,
    keep_aspect_ratio_policy: Literal["stretch", "not_larger", "not_smaller"] = "stretch",
    mode: Literal["nearest", "linear", "cubic"] = "nearest",
    nearest_mode: Rounding = "round_prefer_floor",
) -> Value:
    if opset < 11:
        roi, scales, coordinate_transformation_mode = None, roi, "asymmetric"
    chosen, order = to_axes("Resize", axes, x.ndim), memory_order(x)
    plans = _sized([x.shape[axis] for axis in chosen], scales, sizes, keep_aspect_ratio_policy)
    is_cropped = coordinate_transformation_mode == "tf_crop_and_resize"
    if is_cropped and roi:
        regions = zip(roi[: len(plans)], roi[len(plans) :], strict=True)
        plans = [plan._replace(region=r) for plan, r in zip(plans, regions, strict=True)]
    check_size(tuple(plan.target for plan in plans))

    result, is_outside = in_order(x, order), pk.asarray(False)
    for axis, plan in zip(map(order.index, chosen), plans, strict=True):
        if plan.source == plan.length and plan.region == (0, 1):
            continue
        places = _places(plan, coordinate_transformation_mode)
        column = (-1, *[1] * (x.ndim - 1 - axis))
        if is_cropped:
            is_outside = is_outside | ((places < 0) | (places > plan.source - 1)).reshape(column)
        if mode == "nearest":
            if not sizes:  # in float32, where 6 / 1.2 is 5 and not just under
                places = (places + 0.5).astype(np.float32) - 0.5
            if opset < 11:
                nearest_mode = "floor" if plan.length > plan.source else "ceil"
            result = pk.take(result, _clamped(_ROUNDINGS[nearest_mode](places), plan), axis)
            continue
        stretch = max(plan.source / plan.length, 1) if antialias and plan.length else 1
        taps, weights = _filter(places, stretch, cubic_coeff_a if mode == "cubic" else None)
        if exclude_outside:
            weights = weights * ((taps >= 0) & (taps < plan.source))
        weights = (weights / weights.sum(1, keepdims=True)).astype(default_float())
        result = _weighted_sum(result, axis, _clamped(taps, plan), weights, column)
    if is_cropped:
        result = pk.where(is_outside, extrapolation_value, result)
    if result.dtype != x.dtype:
        result = pk.clip(pk.rint(result), np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
    return restore_order(result.astype(x.dtype, copy=False), order)


@operator("Upsample", since=7)
def upsample(x: Value, scales: Host, *, mode: Literal["nearest", "linear"] = "nearest") -> Value:
    return resize(x, scales, opset=10, mode=mode)


def _sized(sources: list[int], scales: Host, sizes: Host, policy: str) -> list[_Axis]:
    if len(sizes or scales or ()) != len(sources) or min(sizes or scales) < 0:
        raise ValueError(
            f"Resize needs a scale or a size, from 0 up, for each of {len(sources)} axes, but has "
            f"the scales {scales} and the sizes {sizes}"
        )
    if not sizes:  # in float32, where 10 * 0.7 is 7
        targets = np.multiply(scales, sources, dtype=np.float32)
        return [_Axis(n, int(m), n * k) for n, m, k in zip(sources, targets, scales, strict=True)]
    if policy == "stretch":
        return [_Axis(source, size, size) for source, size in zip(sources, sizes, strict=True)]
    ratios = [size / source for source, size in zip(sources, sizes, strict=True)]
    scale = min(ratios) if policy == "not_larger" else max(ratios)
    return [_Axis(source, int(source * scale + 0.5), source * scale) for source in sources]


def _places(axis: _Axis, placement: Placement) -> Value:
    """Where in the source each output lies."""
    source, target, length, (start, end) = axis
    steps = np.arange(target, dtype=float)
    if placement in ("align_corners", "tf_crop_and_resize"):
        if target == 1:
            return steps + (start + end) / 2 * (source - 1) * (placement != "align_corners")
        return start * (source - 1) + steps * (end - start) * (source - 1) / (target - 1)
    if placement == "asymmetric" or (placement == "pytorch_half_pixel" and target == 1):
        return steps * source / length
    centres = (steps + 0.5) * source / length
    if placement == "half_pixel_symmetric" and length:
        centres += source / 2 * (1 - target / length)
    return centres if placement == "tf_half_pixel_for_nn" else centres - 0.5


def _filter(places: HostArray, stretch: float, cubic: float | None) -> tuple[HostArray, HostArray]:
    """A row of taps for each place, and their weights, which are still to be normalized."""
    reach = math.ceil(stretch * (1 if cubic is None else 2))
    taps = np.floor(places)[:, None] + np.arange(1 - reach, reach + 1)
    distance = np.abs(taps - places[:, None]) / stretch
    weights = np.maximum(1 - distance, 0) if cubic is None else cubic_weight(distance, cubic, np)
    return taps, weights


def cubic_weight(distance: Value, a: float, xp: Value) -> Value:
    """Keys' kernel."""
    near = ((a + 2) * distance - (a + 3)) * distance * distance + 1
    far = a * (((distance - 5) * distance + 8) * distance - 4)
    return xp.where(distance <= 1, near, xp.where(distance < 2, far, 0.0))


def _clamped(taps: HostArray, axis: _Axis) -> HostArray:
    return np.clip(taps, 0, axis.source - 1).astype(np.int32)


def _weighted_sum(
    x: Value, axis: int, taps: HostArray, weights: HostArray, column: tuple[int, ...]
) -> Value:
    if taps.shape[1] > _MOST_SEPARATE_TAPS:
        terms = pk.take(x, taps, axis) * weights.reshape(*weights.shape, *column[1:])
        return terms.sum(axis + 1)
    first, *others = (
        pk.take(x, tap, axis) * weight.reshape(column)
        for tap, weight in zip(taps.T, weights.T, strict=True)
    )
    return sum(others, first)
