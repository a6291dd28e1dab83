"""Functions that find where elements are, and convert between kinds of index."""

import math
from collections.abc import Sequence

from ...dtypes import INT64, Shape
from ...graph.node import Node
from ...primitives import coordinates as kernels
from ...primitives import gather, views
from ...primitives.concat import concatenate
from ...primitives.core import constant
from ...primitives.unary import cast
from ..array import Array, ArrayLike
from ..checks import ShapeLike, check_choice, to_shape
from ..conversion import asarray, to_node_and_axis
from ..orders import is_fortran
from ..promotion import Out, deliver
from .indices import READ_MODES, as_given, to_indices, to_places, true_positions


def _as_indices(x: Node) -> Array:
    return Array(cast(x, INT64))


def flatnonzero(x: ArrayLike, /) -> Array:
    """The flat indices of the elements that are not zero. It reads back their number."""
    return _as_indices(true_positions(asarray(x)))


def nonzero(x: ArrayLike, /) -> tuple[Array, ...]:
    """For each axis, the indices of the elements that are not zero. It reads back their number."""
    x = asarray(x)
    if not x.ndim:
        raise ValueError("nonzero: the array needs at least one axis; use atleast_1d")
    return tuple(map(_as_indices, kernels.unravel(true_positions(x), x.shape)))


def argwhere(x: ArrayLike, /) -> Array:
    """A row of coordinates for each element that is not zero. It reads back their number."""
    x = asarray(x)
    flat = true_positions(x)
    if not x.ndim:
        return Array(constant(0, (flat.size, 0), INT64))
    columns = kernels.unravel(views.reshape(flat, shape=(flat.size, 1)), x.shape)
    return _as_indices(concatenate(*columns, axis=1))


def compress(
    condition: ArrayLike, x: ArrayLike, /, axis: int | None = None, out: Out = None
) -> Array:
    """The slices along an axis where a vector is true. It reads back their number."""
    node, axis = to_node_and_axis("compress", x, axis)
    mask = asarray(condition)
    size = node.shape[axis]
    if mask.ndim != 1:
        raise ValueError(f"compress: the condition must be a vector, not of shape {mask.shape}")
    if true_positions(mask[size:]).size:
        raise IndexError(f"compress: the condition is true beyond the {size} places of axis {axis}")
    return deliver(gather.take(node, true_positions(mask), axis), out)


def _in_order(operation: str, shape: ShapeLike, order: str) -> tuple[Shape, int]:
    """The sizes, and the step that lists axes from the slowest to the fastest."""
    sizes = to_shape(operation, shape)
    if math.prod(sizes) >= 2**31:
        raise ValueError(f"{operation}: flat indices into shape {sizes} would not fit in int32")
    return sizes, -1 if is_fortran(operation, order) else 1


def to_coordinates(operation: str, indices: ArrayLike, size: int, axis: int, mode: str) -> Node:
    """As `to_indices`, with the errors of those of NumPy's functions that take no negatives."""
    given = as_given(indices)
    if given.dtype.kind not in "iu":
        raise TypeError(f"{operation}: indices must be integers, not {given.dtype}")
    check_choice(operation, "the mode", mode, READ_MODES)
    if mode != "raise" and size:
        return to_indices(operation, given, size, axis, mode)
    message = f"{operation}: index {{}} is out of bounds for axis {axis}: 0 to {size - 1}"
    return to_places(given, 0, size - 1, ValueError, message)


def unravel_index(indices: ArrayLike, shape: ShapeLike, order: str = "C") -> tuple[Array, ...]:
    """For each axis of a shape, the coordinates of flat indices."""
    sizes, step = _in_order("unravel_index", shape, order)
    flat = to_coordinates("unravel_index", indices, math.prod(sizes), 0, "raise")
    return tuple(map(_as_indices, kernels.unravel(flat, sizes[::step])[::step]))


def ravel_multi_index(
    multi_index: Sequence[ArrayLike] | Array,
    dims: ShapeLike,
    mode: str | Sequence[str] = "raise",
    order: str = "C",
) -> Array:
    """The flat indices of coordinates. `mode` is that of `take`, for all axes or for each."""
    name = "ravel_multi_index"
    sizes, step = _in_order(name, dims, order)
    modes = [mode] * len(sizes) if isinstance(mode, str) else mode
    if not len(multi_index) == len(modes) == len(sizes) > 0:
        raise ValueError(
            f"{name}: shape {sizes} needs an index and a mode for each of one or more axes, not "
            f"{len(multi_index)} and {len(modes)}"
        )
    places = [
        to_coordinates(name, multi_index[axis], size, axis, modes[axis])
        for axis, size in enumerate(sizes)
    ]
    return _as_indices(kernels.ravel(places[::step], sizes[::step], "clamp"))
