"""TensorFlow.js's indices, in which a negative one is out of range."""

from ..dtypes import INT32, Shape
from ..ops.array import Array
from ..ops.manipulation.rows import flat_indices


def to_int32(kernel: str, indices: Array) -> Array:
    if indices.size and indices.dtype.kind not in "iu":
        raise TypeError(f"{kernel}: the indices must be integers, not {indices.dtype}")
    return indices if indices.dtype is INT32 else indices.astype(INT32)


def ravel_rows(kernel: str, indices: Array, shape: Shape) -> Array:
    """A flat index for each row of coordinates in the leading axes of a shape."""
    if not indices.ndim or not shape or indices.shape[-1] > len(shape):
        raise ValueError(
            f"{kernel}: the last axis of the indices, of shape {indices.shape}, must hold "
            f"coordinates in shape {shape}"
        )
    return flat_indices(to_int32(kernel, indices), shape[: indices.shape[-1]])
