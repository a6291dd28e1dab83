"""Kernels that move elements without computing."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ..dtypes import INT32, Scalar
from ..ops import assembly, manipulation
from ..ops.array import Array
from ..ops.assembly.padding import pad_by_copying, to_paddings
from ..ops.checks import to_axis, to_ints
from ..ops.conversion import asarray
from ..ops.facts import broadcast_shapes
from ..ops.manipulation.shaping import rearrange
from .registry import builtin, check_rank


@builtin("Reshape")
def reshape(x: Array, *, shape: Sequence[int]) -> Array:
    return manipulation.reshape(x, shape)


@builtin("ExpandDims")
def expand_dims(input: Array, *, dim: int = 0) -> Array:
    return manipulation.expand_dims(input, dim)


@builtin("Transpose")
def transpose(x: Array, *, perm: Sequence[int] | None = None) -> Array:
    return manipulation.transpose(x, perm)


@builtin("Reverse")
def reverse(x: Array, *, dims: int | Sequence[int] | None = None) -> Array:
    return manipulation.flip(x, dims)


@builtin("Tile")
def tile(x: Array, *, reps: Sequence[int]) -> Array:
    if len(reps) != x.ndim:
        raise ValueError(f"Tile: shape {x.shape} needs {x.ndim} reps, not {reps}")
    return manipulation.tile(x, reps)


@builtin("Diag")
def diag(x: Array) -> Array:
    return manipulation.diag(x.reshape(-1)).reshape(x.shape * 2)


@builtin("BroadcastArgs")
def broadcast_args(s0: Array, s1: Array) -> Array:
    """Reads back both shapes."""
    check_rank("BroadcastArgs", "s0", s0, 1)
    check_rank("BroadcastArgs", "s1", s1, 1)
    shapes = tuple(s0.tolist()), tuple(s1.tolist())
    return asarray(np.array(broadcast_shapes("BroadcastArgs", *shapes), INT32))


@builtin("Concat")
def concat(*tensors: Array, axis: int = 0) -> Array:
    return manipulation.concatenate(tensors, axis)


@builtin("Pack")
def pack(*tensors: Array, axis: int = 0) -> Array:
    if len(dtypes := {x.dtype.name for x in tensors}) > 1:
        raise TypeError(f"Pack: all inputs must have one dtype, not {sorted(dtypes)}")
    return manipulation.stack(tensors, axis)


@builtin("Unpack")
def unpack(value: Array, *, axis: int = 0) -> Sequence[Array]:
    return manipulation.unstack(value, axis=axis)


@builtin("SplitV")
def split(x: Array, *, num_or_size_splits: int | Sequence[int], axis: int = 0) -> list[Array]:
    if isinstance(num_or_size_splits, int):
        return manipulation.split(x, num_or_size_splits, axis)
    asked, total = to_ints(num_or_size_splits), x.shape[to_axis("SplitV", axis, x.ndim)]
    sizes = [total - sum(asked) - 1 if size == -1 else size for size in asked]
    if asked.count(-1) > 1 or sum(sizes) != total or min(sizes, default=-1) < 0:
        raise ValueError(
            f"SplitV: the sizes {list(asked)}, of which one may be -1, must add up to {total}"
        )
    return manipulation.split(x, list(itertools.accumulate(sizes[:-1])), axis)


@builtin("Slice")
def slice_(x: Array, *, begin: int | Sequence[int], size: int | Sequence[int] = ()) -> Array:
    starts, sizes = to_ints(begin), to_ints(size)
    if max(len(starts), len(sizes)) > x.ndim:
        raise ValueError(f"Slice: begin {begin} or size {size} has more axes than {x.shape}")
    if min(starts, default=0) < 0:
        raise ValueError(f"Slice: slice() does not support negative begin indexing: {begin}")
    key = []
    for limit, start, count in zip(
        x.shape, starts + (0,) * x.ndim, sizes + (-1,) * x.ndim, strict=False
    ):
        stop = limit if count == -1 else start + count
        if not start <= stop <= limit:
            raise ValueError(f"Slice: begin {begin} and size {size} do not fit in {x.shape}")
        key.append(slice(start, stop))
    return x[tuple(key)]


@builtin("StridedSlice")
def strided_slice(
    x: Array,
    *,
    begin: Sequence[int],
    end: Sequence[int],
    strides: Sequence[int] = (),
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Array:
    """Entry i is one item of a NumPy index, and bit i of each mask says of which kind."""
    key: list[object] = []
    for place, (start, stop, step) in enumerate(itertools.zip_longest(begin, end, strides)):
        bit = 1 << place
        if ellipsis_mask & bit:
            key.append(...)
        elif new_axis_mask & bit:
            key.append(None)
        elif shrink_axis_mask & bit:
            key.append(start)
        else:
            key.append(
                slice(None if begin_mask & bit else start, None if end_mask & bit else stop, step)
            )
    return x[tuple(key)]


@builtin("PadV2")
def pad(x: Array, *, paddings: Sequence[Sequence[int]], constant_value: Scalar = 0) -> Array:
    if len(paddings) != x.ndim:
        raise ValueError(f"PadV2: shape {x.shape} needs {x.ndim} paddings, not {paddings}")
    return assembly.pad(x, paddings, constant_values=constant_value)


@builtin("MirrorPad")
def mirror_pad(x: Array, *, paddings: Sequence[Sequence[int]], mode: str) -> Array:
    if mode not in ("reflect", "symmetric"):
        raise ValueError(f"MirrorPad: the mode is 'reflect' or 'symmetric', not {mode!r}")
    if len(paddings) != x.ndim:
        raise ValueError(f"MirrorPad: shape {x.shape} needs {x.ndim} paddings, not {paddings}")
    pairs = to_paddings("MirrorPad", paddings, x.ndim)
    for axis, (size, pair) in enumerate(zip(x.shape, pairs, strict=True)):
        widest = max(size - (mode == "reflect"), 0)
        if max(pair) > widest:
            raise ValueError(
                f"MirrorPad: mode {mode!r} can pad axis {axis}, of size {size}, by at most "
                f"{widest}, not {list(pair)}; pk.pad allows any width"
            )
    return pad_by_copying(x, pairs, mode)


@builtin("DepthToSpace")
def depth_to_space(x: Array, *, block_size: int, data_format: str = "NHWC") -> Array:
    check_rank("DepthToSpace", "x", x, 4)
    if data_format not in ("NHWC", "NCHW"):
        raise ValueError(f"DepthToSpace: the format is 'NHWC' or 'NCHW', not {data_format!r}")
    batch, height, width, depth = (x.shape[data_format.index(axis)] for axis in "NHWC")
    if block_size < 1 or depth % block_size**2:
        raise ValueError(f"DepthToSpace: {depth} channels do not fill blocks of side {block_size}")
    block, channels = (block_size, block_size), depth // block_size**2
    image = (height * block_size, width * block_size)
    if data_format == "NHWC":
        blocks = x.reshape(batch, height, width, *block, channels).transpose(0, 1, 3, 2, 4, 5)
        return blocks.reshape(batch, *image, channels)
    blocks = x.reshape(batch, *block, channels, height, width).transpose(0, 3, 4, 1, 5, 2)
    return blocks.reshape(batch, channels, *image)


def _check_blocks(kernel: str, x: Array, block_shape: Sequence[int]) -> None:
    if len(block_shape) >= x.ndim or min(block_shape, default=1) < 1:
        raise ValueError(
            f"{kernel}: blockShape needs positive sizes for axes that follow the first of "
            f"{x.shape}, but is {block_shape}"
        )


@builtin("SpaceToBatchND")
def space_to_batch(
    x: Array, *, block_shape: Sequence[int], paddings: Sequence[Sequence[int]]
) -> Array:
    _check_blocks("SpaceToBatchND", x, block_shape)
    rank = len(block_shape)
    batch, rest = x.shape[0], x.shape[1 + rank :]
    pairs = to_paddings("SpaceToBatchND", paddings, rank)
    padded = assembly.pad(x, ((0, 0), *pairs, *((0, 0),) * len(rest)))
    space = padded.shape[1 : 1 + rank]
    if any(size % block for size, block in zip(space, block_shape, strict=True)):
        raise ValueError(f"SpaceToBatchND: blocks {block_shape} do not divide the sizes {space}")
    grid = [size // block for size, block in zip(space, block_shape, strict=True)]
    cells = itertools.chain(*zip(grid, block_shape, strict=True))
    split = (batch, *cells, math.prod(rest))
    order = (*range(2, 2 * rank + 1, 2), 0, *range(1, 2 * rank + 2, 2))
    return rearrange(padded, split, order, (batch * math.prod(block_shape), *grid, *rest))


@builtin("BatchToSpaceND")
def batch_to_space(
    x: Array, *, block_shape: Sequence[int], crops: Sequence[Sequence[int]]
) -> Array:
    _check_blocks("BatchToSpaceND", x, block_shape)
    rank = len(block_shape)
    batch, extra = divmod(x.shape[0], math.prod(block_shape))
    if extra:
        raise ValueError(f"BatchToSpaceND: blocks {block_shape} do not divide batch {x.shape[0]}")
    grid, rest = x.shape[1 : 1 + rank], x.shape[1 + rank :]
    space = [size * block for size, block in zip(grid, block_shape, strict=True)]
    pairs = list(zip(space, to_paddings("BatchToSpaceND", crops, rank), strict=True))
    if any(sum(crop) > size for size, crop in pairs):
        raise ValueError(f"BatchToSpaceND: the crops {crops} exceed the sizes {space}")
    split = (*block_shape, batch, *grid, math.prod(rest))
    cells = itertools.chain(*((rank + 1 + axis, axis) for axis in range(rank)))
    whole = rearrange(x, split, (rank, *cells, 2 * rank + 1), (batch, *space, *rest))
    return whole[(slice(None), *(slice(low, size - high) for size, (low, high) in pairs))]
