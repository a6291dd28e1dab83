"""Non-maximum suppression. These kernels read back."""

import math

from ..dtypes import FLOAT32, INT32
from ..ops.array import Array
from ..ops.conversion import asarray
from ..ops.image.suppression import suppress
from .registry import builtin


def _select(
    boxes: Array, scores: Array, limit: int, overlap: float, floor: float, sigma: float = 0.0
) -> tuple[list[int], list[float]]:
    if scores.ndim != 1 or boxes.shape != (scores.size, 4):
        raise ValueError(
            "NonMaxSuppression: boxes and scores must have the shapes (count, 4) and (count,), "
            f"not {boxes.shape} and {scores.shape}"
        )
    if limit < 0 or not 0 <= overlap <= 1 or sigma < 0:
        raise ValueError(
            "NonMaxSuppression: iouThreshold is 0 to 1, and maxOutputSize and softNmsSigma cannot "
            f"be negative, but they are {overlap}, {limit} and {sigma}"
        )
    if limit == 0:
        return [], []
    return suppress(boxes.numpy(), scores.numpy(), limit, overlap, floor, sigma)


@builtin("NonMaxSuppressionV3")
def indices_only(
    boxes: Array,
    scores: Array,
    *,
    max_output_size: int,
    iou_threshold: float = 0.5,
    score_threshold: float = -math.inf,
) -> Array:
    indices, _ = _select(boxes, scores, max_output_size, iou_threshold, score_threshold)
    return asarray(indices, INT32)


@builtin("NonMaxSuppressionV4")
def with_count(
    boxes: Array,
    scores: Array,
    *,
    max_output_size: int,
    iou_threshold: float = 0.5,
    score_threshold: float = -math.inf,
    pad_to_max_output_size: bool = False,
) -> list[Array]:
    indices, _ = _select(boxes, scores, max_output_size, iou_threshold, score_threshold)
    padding = [0] * (max_output_size - len(indices) if pad_to_max_output_size else 0)
    return [asarray(indices + padding, INT32), asarray(len(indices))]


@builtin("NonMaxSuppressionV5")
def with_scores(
    boxes: Array,
    scores: Array,
    *,
    max_output_size: int,
    iou_threshold: float = 0.5,
    score_threshold: float = -math.inf,
    soft_nms_sigma: float = 0.0,
) -> list[Array]:
    indices, kept = _select(
        boxes, scores, max_output_size, iou_threshold, score_threshold, soft_nms_sigma
    )
    return [asarray(indices, INT32), asarray(kept, FLOAT32)]
