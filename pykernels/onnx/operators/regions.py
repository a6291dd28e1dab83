"""Pooling over regions of interest."""

import itertools
import math
from typing import Literal

import pykernels as pk

from ...ops.faults import refuse_where
from .layout import channels_last, channels_second
from .registry import Value, operator


@operator("RoiAlign")
def align_regions(
    x: Value,
    boxes: Value,
    images: Value,
    *,
    opset: int,
    coordinate_transformation_mode: Literal["half_pixel", "output_half_pixel", None] = None,
    mode: Literal["avg", "max"] = "avg",
    output_height: int = 1,
    output_width: int = 1,
    sampling_ratio: int = 0,
    spatial_scale: float = 1.0,
) -> Value:
    """Without a sampling ratio, the largest box decides the work, so its size is read back.

    The maximum is that of the weighted corners of the samples, as in ONNX's tests and onnxruntime.
    """
    if x.ndim != 4 or boxes.shape != (*images.shape, 4) or images.ndim != 1 or sampling_ratio < 0:
        raise ValueError(
            "RoiAlign takes images (N, C, H, W), boxes (R, 4), indices (R,) and a sampling ratio "
            f"from 0 up, not {x.shape}, {boxes.shape}, {images.shape} and {sampling_ratio}"
        )
    batch, channels, height, width = x.shape
    is_centred = coordinate_transformation_mode == "half_pixel" or (
        coordinate_transformation_mode is None and opset >= 16
    )
    corners = boxes * spatial_scale - 0.5 * is_centred
    starts, extents = corners[:, :2], corners[:, 2:] - corners[:, :2]
    cells = (extents if is_centred else pk.maximum(extents, 1)) / [output_width, output_height]
    counts = pk.full(cells.shape, float(sampling_ratio)) if sampling_ratio else pk.ceil(cells)
    most = [sampling_ratio] * 2 if sampling_ratio else counts.max(0, initial=0).tolist()
    if not all(map(math.isfinite, most)):
        raise ValueError("RoiAlign: the corners of a box are not finite")
    across, down = (
        _samples(starts[:, k], cells[:, k], counts[:, k], int(most[k]), outputs, size)
        for k, (outputs, size) in enumerate([(output_width, width), (output_height, height)])
    )

    message = f"RoiAlign: there is no image {{}} in a batch of {batch}"
    images = refuse_where((images < 0) | (images >= batch), images, IndexError, message)
    tops = images.astype(pk.int32)[:, None, None] * height
    pixels = channels_last(x).reshape(batch * height * width, channels)
    shape = (len(boxes), output_height, output_width, channels)
    combine, neutral = (pk.add, 0.0) if mode == "avg" else (pk.maximum, -math.inf)
    result = pk.full(shape, neutral)
    for (has_row, rows), (has_column, columns) in itertools.product(down, across):
        combined = result
        for (row, row_share), (column, column_share) in itertools.product(rows, columns):
            places = (tops + row[..., None]) * width + column[:, None]
            values = pk.take(pixels, places, 0, mode="clip")
            share = row_share[..., None] * column_share[:, None]
            combined = combine(combined, values * share[..., None])
        result = pk.where((has_row & has_column).reshape(-1, 1, 1, 1), combined, result)
        pk.eval(result)  # so that all samples share one shader
    taken = pk.maximum(counts, 0).prod(1).reshape(-1, 1, 1, 1)
    pooled = result / pk.maximum(taken, 1) if mode == "avg" else pk.where(taken > 0, result, 0.0)
    return channels_second(pooled)


def _samples(
    start: Value, cell: Value, count: Value, most: int, cells: int, size: int
) -> list[tuple[Value, list[tuple[Value, Value]]]]:
    """For each sample of a cell along one axis: the boxes that take it, and its two taps."""
    steps = pk.arange(most).reshape(-1, 1, 1)
    start, cell, count = start[:, None], cell[:, None], count[:, None]
    place = start + pk.arange(cells) * cell + (steps + 0.5) * cell / pk.maximum(count, 1)
    is_near = (place >= -1) & (place <= size)
    place = pk.clip(place, 0, size - 1)
    below = pk.floor(place)
    taps = [
        (below.astype(pk.int32), (1 - (place - below)) * is_near),
        (pk.minimum(below + 1, size - 1).astype(pk.int32), (place - below) * is_near),
    ]
    pk.eval(is_taken := steps < count, taps)  # each is used in every channel
    return [(is_taken[n], [(tap[n], share[n]) for tap, share in taps]) for n in range(most)]
