"""Kernels that read by index. As in TensorFlow.js, an index outside the axis gives zero."""

import math

from ..flags import flags
from ..ops.array import Array
from ..ops.checks import to_axis
from ..primitives import gather, views
from .indices import ravel_rows, to_int32
from .registry import builtin


@builtin("GatherV2")
def gather_v2(x: Array, indices: Array, *, axis: int = 0, batch_dims: int = 0) -> Array:
    """Under the DEBUG flag it reads back the indices, to raise for those out of range."""
    axis = to_axis("GatherV2", axis, x.ndim)
    if abs(batch_dims) > indices.ndim:
        raise ValueError(
            f"GatherV2: Expect batchDims in the range of [-{indices.ndim}, {indices.ndim}], "
            f"not {batch_dims}"
        )
    batch = indices.shape[:batch_dims]
    if len(batch) > axis:
        raise ValueError(
            f"GatherV2: batchDims {len(batch)} must be less than or equal to axis {axis}"
        )
    if x.shape[: len(batch)] != batch:
        raise ValueError(
            f"GatherV2: x.shape {x.shape} should be equal to indices.shape {indices.shape} on the "
            f"first {len(batch)} axes"
        )
    outer, size, inner = x.shape[len(batch) : axis], x.shape[axis], x.shape[axis + 1 :]
    if flags.DEBUG:
        values = indices.numpy()
        if (outside := values[(values < 0) | (values >= size)]).size:
            raise IndexError(f"GatherV2: the index value {outside[0]} is not in [0, {size - 1}]")
    batches, picked = math.prod(batch), indices.shape[len(batch) :]
    taken = gather.take_along_axis(
        views.reshape(x._node, shape=(batches, math.prod(outer), size, math.prod(inner))),
        views.reshape(to_int32("GatherV2", indices), shape=(batches, 1, math.prod(picked), 1)),
        axis=2,
        fills=True,
    )
    return Array(views.reshape(taken, shape=(*batch, *outer, *picked, *inner)))


@builtin("GatherNd")
def gather_nd(params: Array, indices: Array) -> Array:
    rows = ravel_rows("GatherNd", indices, params.shape)
    return Array(gather.take(params._node, rows, 0, indices.shape[-1], fills=True))
