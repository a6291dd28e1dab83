"""Reading images at coordinates that are themselves an array."""

import itertools
import math
from typing import Literal, TypeAlias

import pykernels as pk

from .layout import channels_last, channels_second
from .registry import Host, Value, operator
from .resizing import cubic_weight

Border: TypeAlias = Literal["zeros", "border", "reflection"]
Method: TypeAlias = Literal["nearest", "linear", "cubic", "bilinear", "bicubic"]


@operator("AffineGrid")
def affine_grid(theta: Value, size: Host, *, align_corners: int = 0) -> Value:
    def centres(count: int) -> Value:
        edge = 1 if align_corners else 1 - 1 / count
        return pk.linspace(-edge, edge, count)

    batch, _, *shape = size
    coordinates = pk.meshgrid(*map(centres, shape), indexing="ij")[::-1]
    points = pk.stack([*coordinates, pk.ones(shape)], axis=-1).reshape(-1, len(shape) + 1)
    return (points @ pk.matrix_transpose(theta)).reshape(batch, *shape, len(shape))


@operator("GridSample")
def grid_sample(
    x: Value,
    grid: Value,
    *,
    align_corners: int = 0,
    mode: Method = "linear",
    padding_mode: Border = "zeros",
) -> Value:
    batch, channels, *sizes = x.shape
    pixels = channels_last(x).reshape(batch * math.prod(sizes), channels)
    along_axes = [
        _taps(place, size, bool(align_corners), mode, padding_mode)
        for place, size in zip(pk.unstack(grid, axis=-1)[::-1], sizes, strict=True)
    ]
    total: Value = 0
    for corner in itertools.product(*along_axes):
        row = pk.arange(batch, dtype=pk.int32).reshape(batch, *[1] * len(sizes))
        weight = pk.asarray(1.0)
        for (index, share), size in zip(corner, sizes, strict=True):
            row, weight = row * size + index, weight * share
        weight = weight[..., None]
        total = total + pk.where(weight == 0, 0, pk.take(pixels, row, 0, mode="clip") * weight)
    return channels_second(total.astype(x.dtype, copy=False))


def _taps(
    place: Value, size: int, aligns_corners: bool, method: Method, border: Border
) -> list[tuple[Value, Value]]:
    """The indices along one axis that each point reads, and their weights."""
    low, span = (0.0, size - 1) if aligns_corners else (-0.5, size)
    place = (place + 1) * (span / 2) + low

    def brought_inside(place: Value) -> Value:
        if border == "reflection" and span:
            place = low + span - abs((place - low) % (2 * span) - span)
        return pk.clip(place, 0, size - 1)

    if border != "zeros" and not method.endswith("cubic"):
        place = brought_inside(place)
    below = pk.floor(place)
    if method == "nearest":
        taps = [(pk.rint(place), pk.ones(place.shape))]
    elif method.endswith("linear"):
        taps = [(below, 1 - (place - below)), (below + 1, place - below)]
    else:
        taps = [(below + k, cubic_weight(abs(below + k - place), -0.75, pk)) for k in range(-1, 3)]
    if border == "zeros":
        taps = [(tap, pk.where((tap >= 0) & (tap < size), weight, 0.0)) for tap, weight in taps]
    result = [(pk.rint(brought_inside(tap)).astype(pk.int32), weight) for tap, weight in taps]
    pk.eval(result)  # each is used by many corners, and in every channel
    return result
