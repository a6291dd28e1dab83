"""Joins, pads, gathers, scatters and sorts."""

import numpy as np

from ..case import Case

REPEATS = np.int32([3, 0, -1, 3, 1])
PER_ROW = np.int32([[2, 2, 0], [4, 1, 3], [0, 4, 0], [1, 1, 1]])


def padded(mode, *widths):
    """PyTorch gathers at the indices that NumPy pads."""

    def gathered(xp, x):
        return x.reshape(-1)[np.pad(np.arange(x.numel()).reshape(x.shape), widths, mode)]

    name = f"pad {mode} by {widths}"
    return Case(name, lambda xp, x: xp.pad(x, widths, mode), [(3, 5)], torch=gathered)


def assigned(xp, base, value, indices):
    base = base * 1
    base[indices] = value
    return base


def put_or_dropped(xp, base, value, indices):
    base = base * 1
    xp.put(base, indices, value, mode="drop")
    return base


def masked(xp, base, value):
    base = base * 1
    base[base > 0] = value
    return base


def segment_mean(xp, data):
    inputs = {"data": data, "indices": np.int32([3, 0, 3]), "segmentIds": np.int32([0, 0, 2])}
    return xp.run_kernel("SparseSegmentMean", inputs)


CASES = [
    Case("concatenate", lambda xp, a, b: xp.concatenate([a, b, a], 1), [(3, 2), (3, 5)]),
    Case(
        "roll and tile", lambda xp, x: (xp.roll(x, (1, -2), (0, 1)), xp.tile(x, (2, 2))), [(3, 5)]
    ),
    Case(
        "repeat",
        lambda xp, x: (xp.repeat(x, 2, 1), xp.repeat(x, [2, 0, 3], 0)),
        [(3, 2)],
        torch=lambda xp, x: (x.repeat_interleave(2, 1), x[[0, 0, 2, 2, 2]]),
    ),
    Case(
        "pad constant",
        lambda xp, x, fill: xp.pad(x, ((1, 0), (2, 3)), constant_values=fill),
        [(3, 5), ()],
        torch=lambda xp, x, fill: xp.nn.functional.pad(x - fill, (2, 3, 1, 0)) + fill,
    ),
    *(padded(mode, (1, 2), (3, 0)) for mode in ("reflect", "symmetric", "edge", "wrap")),
    padded("reflect", (7, 3), (0, 0)),
    Case("take", lambda xp, x, i: (x[i], x[:, i], x[i, i]), [(4, 5), REPEATS]),
    Case(
        "take_along_axis",
        lambda xp, x, i: (xp.take_along_axis(x, i, 1), xp.take_along_axis(x, i[:, :1], 1)),
        [(4, 5), PER_ROW],
        torch=lambda xp, x, i: (x.gather(1, i.long()), x.gather(1, i[:, :1].long())),
    ),
    Case(
        "indices out of range are clipped on request",
        lambda xp, x, i: xp.take(x, i, 0, mode="clip"),
        [(3, 2), np.int32([7, -9, 1])],
        torch=lambda xp, x, i: x[[2, 0, 1]],
    ),
    Case(
        "the last write wins",
        assigned,
        [(4, 3), (3, 3), np.int32([3, 0, -1])],
        torch=lambda xp, base, value, i: xp.stack([value[1], base[1], base[2], value[2]]),
    ),
    Case(
        "a stray write is dropped on request",
        put_or_dropped,
        [(4,), (3,), np.int32([3, 9, 0])],
        torch=lambda xp, base, value, i: xp.stack([value[2], base[1], base[2], value[0]]),
    ),
    Case("write through a mask", masked, [(3, 5), ()]),
    Case(
        "UnsortedSegmentSum",
        lambda xp, x, i: xp.run_kernel(
            "UnsortedSegmentSum", {"x": x, "segmentIds": i}, {"numSegments": 4}
        ),
        [(5, 2), REPEATS],
        torch=lambda xp, x, i: xp.stack([x[1], x[4], 0 * x[2], x[0] + x[3]]),
    ),
    Case(
        "SparseSegmentMean",
        segment_mean,
        [(4, 2)],
        torch=lambda xp, x: xp.stack([(x[3] + x[0]) / 2, 0 * x[0], x[3]]),
    ),
    Case(
        "sort and top_k",
        lambda xp, x: (xp.sort(x, descending=True), xp.top_k(x, 2)[0]),
        [(3, 7)],
        torch=lambda xp, x: (x.sort(descending=True)[0], x.topk(2)[0]),
    ),
    Case("quantile", lambda xp, x: xp.quantile(x, 0.3, 1), [(3, 7)]),
]
