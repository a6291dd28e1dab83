"""Non-maximum suppression, on the host, since each choice depends on the one before."""

import numpy as np

from ...dtypes import HostArray

_FIRST_CANDIDATES = 256


def suppress(
    boxes: HostArray, scores: HostArray, limit: int, overlap: float, floor: float, sigma: float
) -> tuple[list[int], list[float]]:
    """The indices and scores of up to `limit` boxes, best first, of those that score over `floor`.

    A chosen box removes those whose intersection over union with it reaches `overlap`. With a
    `sigma`, it scales the others' scores by exp(-iou^2 / (2 sigma)).
    """
    eligible = np.flatnonzero(scores > np.float64(floor))
    count = max(_FIRST_CANDIDATES, 2 * limit)
    while True:
        # The leading candidates nearly always suffice: until a choice scores below the others.
        cutoff = -np.inf
        if count < eligible.size:
            cutoff = float(np.partition(scores[eligible], -count)[-count])
        leading = eligible[scores[eligible] >= cutoff]
        chosen, kept = _choose(boxes[leading], scores[leading], limit, overlap, floor, sigma)
        if leading.size == eligible.size or (len(kept) == limit and min(kept) >= cutoff):
            return leading[chosen].tolist(), kept
        count *= 4


def _choose(
    boxes: HostArray, scores: HostArray, limit: int, overlap: float, floor: float, sigma: float
) -> tuple[list[int], list[float]]:
    ends = boxes.astype(float).T.reshape(2, 2, -1)  # a box may be given by either diagonal
    near, far = ends.min(0), ends.max(0)
    areas, scores = (far - near).prod(0), scores.astype(float)
    chosen: list[int] = []
    kept: list[float] = []
    while len(chosen) < limit and scores.size and scores[best := int(scores.argmax())] > floor:
        chosen.append(best)
        kept.append(float(scores[best]))
        sides = np.minimum(far, far[:, best, None]) - np.maximum(near, near[:, best, None])
        shared = np.maximum(sides, 0).prod(0)
        iou = shared / np.maximum(areas + areas[best] - shared, 1e-300)
        if sigma:
            scores *= np.exp(-0.5 / sigma * iou**2)
        scores[iou >= overlap] = scores[best] = -np.inf
    return chosen, kept
