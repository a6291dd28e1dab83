"""Operators that rearrange, join, cut and pad."""

import itertools
import math
from typing import Any, Literal

import numpy as np

import pykernels as pk

from ...ops.checks import to_axes, to_axis, to_shape
from .layout import in_order, memory_order, restore_order
from .registry import SMALL, Folding, Host, Value, is_small, on_gpu, one, operator


@operator("Identity", folds=Folding.ALWAYS, keeps_sizes=True)
def identity(x: Value) -> Value:
    return x


@operator("Reshape", folds=Folding.ALWAYS, keeps_sizes=True)
def reshape(x: Value, shape: Host, *, allowzero: int = 0) -> Value:
    return x.reshape([n if n or allowzero else x.shape[axis] for axis, n in enumerate(shape)])


@operator("Flatten", folds=Folding.ALWAYS, keeps_sizes=True)
def flatten(x: Value, *, axis: int = 1) -> Value:
    if abs(axis) > x.ndim:
        raise ValueError(f"Flatten: axis {axis} is out of bounds for the shape {x.shape}")
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


@operator("Squeeze", folds=Folding.ALWAYS, keeps_sizes=True)
def squeeze(x: Value, axes: Host = None, *, xp: Any) -> Value:
    return xp.squeeze(x, None if axes in (None, []) else to_axes("Squeeze", axes, x.ndim))


@operator("Unsqueeze", folds=Folding.ALWAYS, keeps_sizes=True)
def unsqueeze(x: Value, axes: Host, *, xp: Any) -> Value:
    return xp.expand_dims(x, tuple(np.ravel(axes).tolist()))


@operator("Transpose", folds=Folding.ALWAYS, keeps_sizes=True)
def transpose(x: Value, *, perm: list[int] | None = None) -> Value:
    return x.transpose(perm)


@operator("Slice", folds=Folding.ALWAYS, keeps_sizes=True)
def cut(x: Value, starts: Host, ends: Host, axes: Host = None, steps: Host = None) -> Value:
    key = [slice(None)] * x.ndim
    axes = to_axes("Slice", range(len(starts)) if axes is None else axes, x.ndim)
    for axis, start, end, step in zip(axes, starts, ends, steps or [1] * len(axes), strict=True):
        # ONNX clamps a start before the beginning to 0, even going backwards.
        key[axis] = slice(max(start, -x.shape[axis]), end, step)
    return x[tuple(key)]


@operator("Split", folds=Folding.ALWAYS, keeps_sizes=True)
def split(
    x: Value, split: Host = None, *, outputs: int, axis: int = 0, num_outputs: int = 0
) -> list[Value]:
    axis, count = to_axis("Split", axis, x.ndim), num_outputs or outputs
    size = x.shape[axis]
    if split and (sum(split) != size or min(split) < 0):
        raise ValueError(f"Split: the parts {split} do not make up the {size} of axis {axis}")
    ends = list(itertools.accumulate(split or [-(-size // count)] * outputs))
    before = (slice(None),) * axis
    return [x[(*before, slice(start, end))] for start, end in itertools.pairwise([0, *ends])]


@operator("Concat", folds=Folding.SMALL, keeps_sizes=True)
def concatenate(first: Value, *others: Value, xp: Any, axis: int) -> Value:
    parts, axis = (first, *others), to_axis("Concat", axis, first.ndim)
    order = memory_order(*parts)
    if any(part.ndim != first.ndim for part in others):
        raise ValueError(f"Concat: the ranks differ: {[part.shape for part in parts]}")
    joined = xp.concatenate([in_order(part, order) for part in parts], axis=order.index(axis))
    return restore_order(joined, order)


@operator("Expand", folds=Folding.SMALL, keeps_sizes=True)
def expand(x: Value, shape: Host, *, xp: Any) -> Value:
    shape = pk.broadcast_shapes(x.shape, to_shape("Expand", shape))
    return (
        np.broadcast_to(x, shape)
        if xp is np and is_small(shape)
        else pk.broadcast_to(on_gpu(x), shape)
    )


@operator("Tile", folds=Folding.SMALL, since=6)
def tile(x: Value, repeats: Host, *, xp: Any) -> Value:
    return (xp if x.size * math.prod(repeats) <= SMALL else pk).tile(x, repeats)


@operator("Trilu")
def triangle(x: Value, k: Host = 0, *, upper: int = 1) -> Value:
    diagonal = min(max(one(k or 0), -x.shape[-2]), x.shape[-1])
    return pk.triu(x, diagonal) if upper else pk.tril(x, diagonal)


@operator("Pad")
def pad(
    x: Value,
    pads: Host,
    value: Host = 0,
    axes: Host = None,
    *,
    mode: Literal["constant", "reflect", "edge", "wrap"] = "constant",
) -> Value:
    """A negative pad cuts."""
    chosen = to_axes("Pad", axes, x.ndim)
    pairs = [(0, 0)] * x.ndim
    for axis, *pair in zip(chosen, pads[: len(chosen)], pads[len(chosen) :], strict=True):
        pairs[axis] = tuple(pair)
    kept = tuple(slice(max(-before, 0), after if after < 0 else None) for before, after in pairs)
    order = memory_order(x)
    widths = [(max(before, 0), max(after, 0)) for before, after in (pairs[k] for k in order)]
    if mode != "constant":
        return restore_order(pk.pad(in_order(x[kept], order), widths, mode), order)
    padded = pk.pad(in_order(x, order), widths, constant_values=one(value or 0))
    return restore_order(padded, order)[kept]


@operator("CenterCropPad")
def centre(x: Value, shape: Host, *, axes: list[int] | None = None) -> Value:
    chosen = to_axes("CenterCropPad", axes, x.ndim)
    changes = [size - x.shape[axis] for axis, size in zip(chosen, shape, strict=True)]
    befores = [int(change / 2) for change in changes]
    afters = [change - before for change, before in zip(changes, befores, strict=True)]
    return pad(x, befores + afters, 0, chosen)


@operator("DepthToSpace")
def depth_to_space(x: Value, *, blocksize: int, mode: Literal["DCR", "CRD"] = "DCR") -> Value:
    batch, channels, height, width = x.shape
    depth, block = channels // blocksize**2, (blocksize, blocksize)
    if mode == "DCR":
        pixels = x.reshape(batch, *block, depth, height, width).transpose(0, 4, 1, 5, 2, 3)
    else:
        pixels = x.reshape(batch, depth, *block, height, width).transpose(0, 4, 2, 5, 3, 1)
    return pixels.reshape(batch, height * blocksize, width * blocksize, depth).transpose(0, 3, 1, 2)


@operator("SpaceToDepth")
def space_to_depth(x: Value, *, blocksize: int, mode: Literal["DCR", "CRD"] = "DCR") -> Value:
    batch, channels, height, width = x.shape
    rows, columns = height // blocksize, width // blocksize
    blocks = x.reshape(batch, channels, rows, blocksize, columns, blocksize)
    pixels = blocks.transpose(0, 2, 4, *((3, 5, 1) if mode == "DCR" else (1, 3, 5)))
    return pixels.reshape(batch, rows, columns, channels * blocksize**2).transpose(0, 3, 1, 2)
