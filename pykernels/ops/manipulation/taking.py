"""Functions that read and write elements by index, and `roll`."""

import numpy as np

from ...dtypes import BOOL, INT32, Shape
from ...primitives import gather, views
from ...primitives.roll import roll as roll_axes
from ...primitives.sequences import integer_sequence
from ..array import Array, ArrayLike
from ..checks import ShapeLike, check_choice, to_axis, to_ints
from ..conversion import check_is_array, to_node, to_node_and_axis
from ..promotion import Out, deliver
from .advanced import Selection
from .indices import READ_MODES, WRITE_MODES, to_indices


def take(
    x: ArrayLike,
    /,
    indices: ArrayLike,
    axis: int | None = None,
    out: Out = None,
    mode: str = "raise",
) -> Array:
    """The elements at these indices along an axis, or of the flattened array.

    `mode` says what becomes of an index out of range: "raise", "wrap" or "clip".
    """
    check_choice("take", "the mode", mode, READ_MODES)
    node, axis = to_node_and_axis("take", x, axis)
    size = node.shape[axis]
    if isinstance(indices, Array | np.ndarray) and indices.dtype == BOOL:
        indices = indices.astype(INT32)
    return deliver(gather.take(node, to_indices("take", indices, size, axis, mode), axis), out)


def take_along_axis(
    x: ArrayLike, /, indices: ArrayLike, axis: int | None = -1, *, mode: str = "raise"
) -> Array:
    """From each line along an axis, the elements at that line's own indices, as from `argsort`.

    `mode` is that of `take`.
    """
    check_choice("take_along_axis", "the mode", mode, READ_MODES)
    node = to_node(x)
    if axis is None:
        node = views.reshape(node, shape=(node.size,))
    axis = to_axis("take_along_axis", axis or 0, node.ndim)
    chosen = to_indices("take_along_axis", indices, node.shape[axis], axis, mode)
    _check_lines("take_along_axis", node.shape, chosen.shape, axis)
    return Array(gather.take_along_axis(node, chosen, axis=axis))


def put_along_axis(
    x: Array, /, indices: ArrayLike, values: ArrayLike, axis: int | None, *, mode: str = "raise"
) -> None:
    """Write, in place, the elements that `take_along_axis` reads. The last write to one wins.

    `mode` is that of `put`.
    """
    check_is_array("put_along_axis", x)
    check_choice("put_along_axis", "the mode", mode, WRITE_MODES)
    x._check_writable()
    target = Array(views.reshape(x._node, shape=(x.size,))) if axis is None else x
    axis = to_axis("put_along_axis", axis or 0, target.ndim)
    chosen = to_indices("put_along_axis", indices, target.shape[axis], axis, mode)
    _check_lines("put_along_axis", target.shape, chosen.shape, axis)
    key = [
        views.reshape(integer_sequence(size=size), shape=(size,) + (1,) * (target.ndim - 1 - k))
        for k, size in enumerate(target.shape)
    ]
    key[axis] = chosen
    Selection(target, tuple(map(Array, key)), mode="drop").write(to_node(values, x.dtype))
    if target is not x:
        x._write(views.reshape(target._node, shape=x.shape))


def roll(x: ArrayLike, /, shift: ShapeLike, axis: ShapeLike | None = None) -> Array:
    """Shift along some axes, or in the flattened array; what leaves one end enters the other."""
    node, shifts = to_node(x), to_ints(shift)
    source = views.reshape(node, shape=(node.size,)) if axis is None else node
    axes = (0,) if axis is None else to_ints(axis)
    if len(shifts) == 1:
        shifts *= len(axes)
    elif len(axes) == 1:
        axes *= len(shifts)
    elif len(axes) != len(shifts):
        raise ValueError(f"roll: the shifts {shift} do not pair with the axes {axis}")
    totals = [0] * source.ndim
    for each, step in zip(axes, shifts, strict=True):
        each = to_axis("roll", each, source.ndim)
        totals[each] = (totals[each] + step) % max(source.shape[each], 1)
    return Array(views.reshape(roll_axes(source, shifts=tuple(totals)), shape=node.shape))


def _check_lines(operation: str, shape: Shape, index_shape: Shape, axis: int) -> None:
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
