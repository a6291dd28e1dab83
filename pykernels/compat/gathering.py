"""Kernels that read by index. As in TensorFlow.js, an index outside the axis gives zero."""

from ..flags import flags
from ..ops.array import Array
from ..ops.checks import to_axis
from ..ops.manipulation.rows import take_in_batches, take_rows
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
    if flags.DEBUG:
        values, size = indices.numpy(), x.shape[axis]
        if (outside := values[(values < 0) | (values >= size)]).size:
            raise IndexError(f"GatherV2: the index value {outside[0]} is not in [0, {size - 1}]")
    return take_in_batches(x, to_int32("GatherV2", indices), axis, batch)


@builtin("GatherNd")
def gather_nd(params: Array, indices: Array) -> Array:
    rows = ravel_rows("GatherNd", indices, params.shape)
    return take_rows(params, rows, indices.shape[-1])
