"""Functions that read elements by index."""

from ...dtypes import UINT32, Shape
from ...kernels import gather, views
from ...kernels.binary import maximum, remainder
from ..array import Array, ArrayLike
from ..checks import to_axis
from ..conversion import asarray, to_node
from .indices import to_indices
from .shaping import size as size_of


def take(
    x: ArrayLike, /, indices: ArrayLike, axis: int | None = None, *, mode: str = "raise"
) -> Array:
    """The elements at these indices along an axis, or of the flattened array.

    `mode` says what becomes of an index out of range: "wrap", "clip", or "raise", under which one
    on the host raises IndexError and one on the GPU is clamped.
    """
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"take: the mode is 'raise', 'wrap' or 'clip', not {mode!r}")
    node = to_node(x)
    if axis is None or not node.ndim:
        node = views.reshape(node, shape=(node.size,))
    axis = to_axis("take", axis or 0, node.ndim)
    size = node.shape[axis]
    if mode != "raise" and size_of(indices):
        indices = asarray(indices)
        if mode == "wrap" and size and indices.dtype.kind == "u":
            indices = Array(remainder(to_node(indices, UINT32), size))
    chosen = to_indices("take", indices, size, axis)
    if mode != "raise":
        chosen = remainder(chosen, size) if mode == "wrap" else maximum(chosen, 0)
    return Array(gather.take(node, chosen, axis))


def take_along_axis(x: ArrayLike, /, indices: ArrayLike, axis: int | None = -1) -> Array:
    """From each line along an axis, the elements at that line's own indices, as from `argsort`."""
    node = to_node(x)
    if axis is None:
        node = views.reshape(node, shape=(node.size,))
    axis = to_axis("take_along_axis", axis or 0, node.ndim)
    chosen = to_indices("take_along_axis", indices, node.shape[axis], axis)
    check_lines("take_along_axis", node.shape, chosen.shape, axis)
    return Array(gather.take_along_axis(node, chosen, axis=axis))


def check_lines(operation: str, shape: Shape, index_shape: Shape, axis: int) -> None:
    if len(index_shape) != len(shape):
        raise ValueError(
            f"{operation}: the indices need as many axes as the array, but the shapes are "
            f"{index_shape} and {shape}"
        )
    for other, (size, count) in enumerate(zip(shape, index_shape, strict=True)):
        if other != axis and size != count and 1 not in (size, count):
            raise IndexError(
                f"{operation}: indices of shape {index_shape} do not broadcast with shape {shape} "
                f"on axis {other}"
            )
