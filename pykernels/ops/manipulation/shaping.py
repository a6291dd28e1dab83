"""Functions that rearrange an array without computing: their results are views."""

import functools
import math
import operator
from typing import Any

import numpy as np

from ...dtypes import Shape
from ...primitives import views
from ..array import Array, ArrayLike
from ..checks import ShapeLike, to_axes, to_axis, to_ints
from ..conversion import asarray
from ..orders import is_fortran


def reshape(
    x: ArrayLike, /, shape: ShapeLike, order: str = "C", *, copy: bool | None = None
) -> Array:
    """The same elements in a new shape, where one size may be -1. A view where NumPy's is one."""
    x = asarray(x)
    geometry = x._geometry
    sizes = _resolved(geometry.shape, to_ints(shape))
    if order != "C" and is_fortran("reshape", order):
        return reshape(x.T, sizes[::-1], copy=copy).T
    view = None if copy else geometry.reshaped(sizes)
    if view is not None:
        return x._relaid(x._with_view(view))
    if copy is False:
        raise ValueError(f"reshape: copy=False, but this view must be copied to become {sizes}")
    return x._relaid(Array(views.reshape(x._node, shape=sizes)))


@functools.lru_cache(maxsize=1024)
def _resolved(shape: Shape, asked: Shape) -> Shape:
    total, known = math.prod(shape), math.prod(size for size in asked if size != -1)
    sizes = asked
    if asked.count(-1) == 1 and known:
        sizes = tuple(total // known if size == -1 else size for size in asked)
    if math.prod(sizes) != total or any(size < 0 for size in sizes):
        raise ValueError(f"reshape: {shape} has {total} elements, which do not fill {asked}")
    return sizes


def transpose(x: ArrayLike, /, axes: ShapeLike | None = None) -> Array:
    """A view with its axes in the given order, or reversed."""
    x = asarray(x)
    view = x._geometry
    rank = len(view.shape)
    order = None if axes is None else to_axes("transpose", axes, rank)
    if order is not None and len(order) != rank:
        raise ValueError(f"transpose: {axes} is not an order of the {rank} axes of {x.shape}")
    return x._with_view(view.transposed(order))


def matrix_transpose(x: ArrayLike, /) -> Array:
    """A view with the last two axes exchanged."""
    x = with_min_rank("matrix_transpose", x, 2)
    return x._with_view(x._geometry.last_two_swapped())


def swapaxes(x: ArrayLike, /, axis1: int, axis2: int) -> Array:
    """A view with two axes exchanged."""
    x = asarray(x)
    first, second = to_axis("swapaxes", axis1, x.ndim), to_axis("swapaxes", axis2, x.ndim)
    order = list(range(x.ndim))
    order[first], order[second] = second, first
    return x._with_view(x._geometry.transposed(tuple(order)))


def moveaxis(x: ArrayLike, /, source: ShapeLike, destination: ShapeLike) -> Array:
    """A view with some axes in new places, and the others in their old order."""
    x = asarray(x)
    sources = to_axes("moveaxis", to_ints(source), x.ndim)
    places = to_axes("moveaxis", to_ints(destination), x.ndim)
    if len(sources) != len(places):
        raise ValueError(f"moveaxis: {source} and {destination} must name as many axes")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(places, sources, strict=True)):
        order.insert(place, axis)
    return x._with_view(x._geometry.transposed(tuple(order)))


def rollaxis(a: ArrayLike, axis: int, start: int = 0) -> Array:
    """A view with one axis moved to just before axis `start`. `moveaxis` is its successor."""
    a = asarray(a)
    axis = to_axis("rollaxis", axis, a.ndim)
    place = start if start == a.ndim else to_axis("rollaxis", start, a.ndim)
    return moveaxis(a, axis, place - (axis < place))


def ravel(x: ArrayLike, /, order: str = "C") -> Array:
    """The elements on one axis, in "C" or "F" order. A view if they are contiguous in it."""
    x = asarray(x).T if is_fortran("ravel", order) else asarray(x)
    return reshape(x, x.size, copy=not x._geometry.is_contiguous)


def expand_dims(x: ArrayLike, /, axis: ShapeLike = 0) -> Array:
    """A view with new axes of size 1, at these places of the result."""
    x, asked = asarray(x), to_ints(axis)
    sizes = list(x.shape)
    for place in sorted(to_axes("expand_dims", asked, x.ndim + len(asked))):
        sizes.insert(place, 1)
    return reshape(x, sizes)


def squeeze(x: ArrayLike, /, axis: ShapeLike | None = None) -> Array:
    """A view without the given axes of size 1, or without all of them."""
    x = asarray(x)
    axes = to_axes("squeeze", axis, x.ndim)
    if axis is not None and any(x.shape[each] != 1 for each in axes):
        raise ValueError(f"squeeze: only axes of size 1 can go, not axis {axis} of {x.shape}")
    return reshape(x, [size for each, size in enumerate(x.shape) if size != 1 or each not in axes])


def _at_least(
    arrays: tuple[ArrayLike, ...], new_axes: tuple[Shape, ...]
) -> Array | tuple[Array, ...]:
    """`new_axes` holds those to add, for each rank that is too low."""
    results = [
        expand_dims(x, new_axes[x.ndim]) if x.ndim < len(new_axes) else x
        for x in map(asarray, arrays)
    ]
    return results[0] if len(results) == 1 else tuple(results)


def atleast_1d(*arrays: ArrayLike) -> Any:
    """Each array as a view with at least one axis. Several come back as a tuple."""
    return _at_least(arrays, ((0,),))


def atleast_2d(*arrays: ArrayLike) -> Any:
    """Each array as a view with at least two axes: (n,) becomes (1, n)."""
    return _at_least(arrays, ((0, 1), (0,)))


def atleast_3d(*arrays: ArrayLike) -> Any:
    """Each array as a view with at least three axes: (n,) becomes (1, n, 1), (m, n) (m, n, 1)."""
    return _at_least(arrays, ((0, 1, 2), (0, 2), (2,)))


def flip(x: ArrayLike, /, axis: ShapeLike | None = None) -> Array:
    """A view with the given axes reversed, or all of them."""
    x = asarray(x)
    view = x._geometry
    strides, shift = list(view.strides), 0
    for each in to_axes("flip", axis, x.ndim):
        shift += (view.shape[each] - 1) * strides[each]
        strides[each] *= -1
    return x._with_view(view.restrided(view.shape, tuple(strides), shift))


def fliplr(x: ArrayLike, /) -> Array:
    """A view with axis 1 reversed."""
    return flip(with_min_rank("fliplr", x, 2), 1)


def flipud(x: ArrayLike, /) -> Array:
    """A view with axis 0 reversed."""
    return flip(with_min_rank("flipud", x, 1), 0)


def rot90(x: ArrayLike, /, k: int = 1, axes: ShapeLike = (0, 1)) -> Array:
    """A view turned by `k` right angles, from the first of two axes towards the second."""
    x = asarray(x)
    plane = to_axes("rot90", axes, x.ndim)
    if len(plane) != 2:
        raise ValueError(f"rot90: axes must name two axes, not {axes}")
    turns = operator.index(k) % 4
    flipped = flip(x, ((), plane[1:], plane, plane[:1])[turns])
    return swapaxes(flipped, *plane) if turns % 2 else flipped


def shape(x: ArrayLike, /) -> Shape:
    """The size of each axis."""
    return x.shape if isinstance(x, Array) else np.shape(x)


def ndim(x: ArrayLike, /) -> int:
    """The number of axes."""
    return len(shape(x))


def size(x: ArrayLike, /, axis: ShapeLike | None = None) -> int:
    """The number of elements, in all or along some axes."""
    sizes = shape(x)
    return math.prod(sizes[each] for each in to_axes("size", axis, len(sizes)))


def with_min_rank(operation: str, x: ArrayLike, rank: int) -> Array:
    x = asarray(x)
    if x.ndim < rank:
        raise ValueError(f"{operation}: the array needs {rank} or more axes, not shape {x.shape}")
    return x


def part_along(x: Array, axis: int, start: int | None, stop: int | None) -> Array:
    """A view of `start:stop` on an axis that is counted from 0."""
    return x[(slice(None),) * axis + (slice(start, stop),)]


def permuted(x: Array, order: Shape) -> Array:
    """`transpose` by an order that is known to be valid. It is quicker, and gives no view."""
    return Array(views.transpose(x._node, order))


def rearrange(x: Array, split: Shape, order: Shape, shape: Shape) -> Array:
    """Reshape, transpose and reshape again. `split` may have more axes than an Array can."""
    moved = views.transpose(views.reshape(x._node, shape=split), order)
    return Array(views.reshape(moved, shape=shape))


permute_dims = transpose  # the Array API standard's spelling
