"""Reading and writing an array through an index."""

from typing import Any

import numpy as np

from ...dtypes import Shape
from ...graph.node import Node
from ...kernels import views
from ...kernels.elementwise import broadcast_shapes
from ...kernels.unary import cast
from ..array import Array, ArrayLike
from ..conversion import to_node


def get_item(x: Array, key: Any) -> Array:
    items = key if isinstance(key, tuple) else (key,)
    view = x._with_view(x._geometry.indexed(items))
    # One element is a value, as NumPy's scalar is, so `a[0], a[1] = a[1], a[0]` swaps.
    return view if view.shape or any(item is Ellipsis for item in items) else view.copy()


def set_item(x: Array, key: Any, value: ArrayLike) -> None:
    target = x._with_view(x._geometry.indexed(key if isinstance(key, tuple) else (key,)))
    # `a[key] += 1` has already written through the view that it now assigns.
    if isinstance(value, Array) and value._owner is target._owner and value._view == target._view:
        return
    target._write(fit_to(to_node(value, x.dtype), target.shape))


def update_in_place(x: Array, result: Array) -> Array:
    """Finish `x += y` and its like, under NumPy's rules for what `x` can take."""
    if result.shape != x.shape:
        raise ValueError(f"an in-place result of shape {result.shape} does not fit {x.shape}")
    if not np.can_cast(result.dtype, x.dtype, "same_kind"):
        raise TypeError(
            f"an in-place result of {result.dtype} cannot be stored as {x.dtype}; write "
            "`x = x + y`, or convert with astype first"
        )
    x._write(cast(result._node, x.dtype))
    return x


def fit_to(value: Node, shape: Shape) -> Node:
    """Broadcast an assigned value, which may have extra leading axes of size 1."""
    extra = max(value.ndim - len(shape), 0)
    trimmed = value.shape[extra:]
    if set(value.shape[:extra]) - {1} or broadcast_shapes("assignment", trimmed, shape) != shape:
        raise ValueError(f"a value of shape {value.shape} cannot be assigned to shape {shape}")
    return views.broadcast(views.reshape(value, shape=trimmed), shape=shape)
