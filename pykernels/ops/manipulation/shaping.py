"""Functions that rearrange an array without computing: their results are views."""

import math

from ...kernels import views
from ..array import Array, ArrayLike
from ..checks import ShapeLike, to_axes, to_ints
from ..conversion import asarray


def reshape(x: ArrayLike, /, shape: ShapeLike, *, copy: bool | None = None) -> Array:
    """The same elements in a new shape, where one size may be -1. A view where NumPy's is one."""
    x, asked = asarray(x), to_ints(shape)
    known = math.prod(size for size in asked if size != -1)
    sizes = asked
    if asked.count(-1) == 1 and known:
        sizes = tuple(x.size // known if size == -1 else size for size in asked)
    if math.prod(sizes) != x.size or any(size < 0 for size in sizes):
        raise ValueError(f"reshape: {x.shape} has {x.size} elements, which do not fill {asked}")
    view = None if copy else x._geometry.reshaped(sizes)
    if view is not None:
        return x._with_view(view)
    if copy is False:
        raise ValueError(f"reshape: copy=False, but this view must be copied to become {sizes}")
    return Array(views.reshape(x._node, shape=sizes))


def transpose(x: ArrayLike, /, axes: ShapeLike | None = None) -> Array:
    """A view with its axes in the given order, or reversed."""
    x = asarray(x)
    order = to_axes("transpose", axes, x.ndim)
    if len(order) != x.ndim:
        raise ValueError(f"transpose: {axes} is not an order of the {x.ndim} axes of {x.shape}")
    return x._with_view(x._geometry.transposed(order[::-1] if axes is None else order))
