"""Operators that read, write or choose elements by index."""

import math
from typing import Any, Literal, TypeAlias

import numpy as np

import pykernels as pk

from ...ops.checks import to_axis
from ...ops.faults import refuse_where
from ...ops.image.suppression import suppress
from ...ops.manipulation.rows import checked_indices, scatter_rows
from .free_sizes import has_free_sizes
from .registry import SMALL, Folding, Host, Value, on_gpu, one, operator

Reduction: TypeAlias = Literal["none", "add", "mul", "max", "min", "mean"]


@operator("Gather", folds=Folding.ANYWHERE, keeps_sizes=True)
def gather(x: Value, indices: Value, *, axis: int = 0) -> Value:
    """Indices that are known on the host stay there, where they are checked."""
    axis = to_axis("Gather", axis, x.ndim)
    if has_free_sizes(indices):
        x, indices = on_gpu(x), on_gpu(indices)
    if isinstance(indices, np.ndarray):
        if indices.ndim == 0:
            return x[(*[slice(None)] * axis, int(indices), ...)]
        if isinstance(x, np.ndarray) and max(x.size, indices.size) <= SMALL:
            size = x.shape[axis]  # past which any index raises, even in Pyodide's 32 bits
            return np.take(x, indices.clip(-size - 1, size).astype(np.intp), axis)
    return pk.take(on_gpu(x), indices, axis)


@operator("GatherElements")
def gather_elements(x: Value, indices: Value, *, axis: int = 0) -> Value:
    axis = to_axis("GatherElements", axis, x.ndim)
    covered = [slice(None if other == axis else size) for other, size in enumerate(indices.shape)]
    return pk.take_along_axis(x[tuple(covered)], indices, axis)


@operator("GatherND")
def gather_by_coordinates(x: Value, indices: Value, *, batch_dims: int = 0) -> Value:
    batch = _places(indices.shape[:-1])[:batch_dims]
    return x[(*batch, *pk.unstack(indices, axis=-1))]


@operator("ScatterElements", "Scatter")
def scatter_elements(
    x: Value, indices: Value, updates: Value, *, axis: int = 0, reduction: Reduction = "none"
) -> Value:
    coordinates = _places(indices.shape)
    coordinates[to_axis("ScatterElements", axis, x.ndim)] = indices
    return _scattered(x, coordinates, updates, reduction)


@operator("ScatterND")
def scatter_by_coordinates(
    x: Value, indices: Value, updates: Value, *, reduction: Reduction = "none"
) -> Value:
    return _scattered(x, list(pk.unstack(indices, axis=-1)), updates, reduction)


def _places(shape: tuple[int, ...]) -> list[Value]:
    """The coordinates along each axis, which broadcast to `shape`."""
    return [
        pk.arange(n, dtype=pk.int32).reshape(n, *[1] * (len(shape) - 1 - k))
        for k, n in enumerate(shape)
    ]


def _scattered(x: Value, coordinates: list[Value], updates: Value, reduction: Reduction) -> Value:
    """The coordinates index the first axes of `x`."""
    axes = len(coordinates)
    columns = math.prod(x.shape[axes:])
    row = pk.asarray(0, pk.int32)
    for axis, (given, size) in enumerate(zip(coordinates, x.shape[:axes], strict=True)):
        index = checked_indices("Scatter", given, size, axis)
        row = row * size + pk.where(index < 0, index + size, index)

    def combined(base: Value, parts: Value, combine: str) -> Value:
        return scatter_rows(base, row, parts.reshape(row.size, columns), axes, combine)

    if reduction != "mean":
        return combined(x, updates, {"none": "set", "mul": "multiply"}.get(reduction, reduction))
    counts = combined(pk.ones(x.shape, pk.int32), pk.ones(updates.shape, pk.int32), "add")
    if x.dtype.kind == "f":
        return combined(x, updates, "add") / counts
    # The halves are summed apart, since a total may overflow although its mean does not.
    held, bits = (pk.int64, 32) if x.dtype.itemsize == 8 else (pk.int32, 16)
    high = combined((x >> bits).astype(held), (updates >> bits).astype(held), "add")
    low = combined(x.astype(held) & (2**bits - 1), updates.astype(held) & (2**bits - 1), "add")
    quotient, rest = divmod(high, counts)
    return ((quotient << bits) + ((rest << bits) + low) // counts).astype(x.dtype)


@operator("TensorScatter")
def update_cache(
    cache: Value,
    update: Value,
    starts: Value = None,
    *,
    axis: int = -2,
    mode: Literal["linear", "circular"] = "linear",
) -> Value:
    axis = to_axis("TensorScatter", axis, cache.ndim)
    source = _places(cache.shape)[axis].reshape(*[1] * axis, -1, *[1] * (cache.ndim - axis - 1))
    if starts is not None:
        first = starts % cache.shape[axis] if mode == "circular" else starts
        source = source - first.astype(pk.int32).reshape(-1, *[1] * (cache.ndim - 1))
    if mode == "circular":
        source = source % cache.shape[axis]
    elif starts is not None:
        room, message = (
            cache.shape[axis] - update.shape[axis],
            "TensorScatter: the update does not fit",
        )
        source = refuse_where((starts < 0) | (starts > room), source, IndexError, message)
    is_new = (source >= 0) & (source < update.shape[axis])
    return pk.where(is_new, pk.take_along_axis(update, source, axis, mode="clip"), cache)


@operator("ReverseSequence")
def reverse_sequences(
    x: Value, lengths: Value, *, batch_axis: Literal[0, 1] = 1, time_axis: Literal[0, 1] = 0
) -> Value:
    steps = pk.arange(x.shape[time_axis]).reshape(-1, 1)
    lengths = pk.clip(lengths, 0, len(steps) + 1)  # still too long, if it was
    source = pk.where(steps < lengths, lengths - 1 - steps, steps)
    source = source if batch_axis else source.T
    return pk.take_along_axis(x, source.reshape(*source.shape, *[1] * (x.ndim - 2)), time_axis)


@operator("TopK")
def top_k(
    x: Value, k: Host, *, axis: int = -1, largest: int = 1, sorted: int = 1
) -> tuple[Value, Value]:
    mode = "largest" if largest else "smallest"
    values, indices = pk.top_k(x, one(k), axis=axis, mode=mode, sorted=bool(sorted))
    return values, indices.astype(pk.int64, copy=False)


@operator("NonZero", folds=Folding.SMALL)
def nonzero(x: Value, *, xp: Any) -> Value:
    return xp.argwhere(x).T.astype(np.int64, copy=False)  # NumPy's has 32 bits in Pyodide


@operator("Compress", folds=Folding.ANYWHERE)
def compress(x: Value, condition: Value, *, axis: int | None = None) -> Value:
    return pk.compress(condition, on_gpu(x), axis)


@operator("NonMaxSuppression")
def non_max_suppression(
    boxes: Value,
    scores: Value,
    limit: Host = 0,
    overlap: Host = 0.0,
    floor: Host = None,
    *,
    center_point_box: int = 0,
) -> Value:
    """It reads back, and gives (batch, class, box) for each box that is kept."""
    corners, scores = boxes.numpy(), scores.numpy()
    if center_point_box:
        centres, sizes = corners[..., :2], corners[..., 2:]
        corners = np.concatenate([centres - sizes / 2, centres + sizes / 2], axis=-1)
    # A box goes only if its overlap exceeds the threshold, as a float32.
    overlap = float(np.nextafter(np.float32(one(overlap or 0)), np.float32(2)))
    floor = -math.inf if floor is None else one(floor)
    kept = []
    for batch, kind in np.ndindex(scores.shape[:2]):
        chosen, _ = suppress(
            corners[batch], scores[batch, kind], one(limit or 0), overlap, floor, 0
        )
        kept += [(batch, kind, box) for box in chosen]
    return np.array(kept, np.int64).reshape(-1, 3)
