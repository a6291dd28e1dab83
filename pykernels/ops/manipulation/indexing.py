"""Reading and writing an array through an index."""

from typing import Any

import numpy as np

from ...primitives import gather
from ..array import Array, ArrayLike
from ..checks import check_choice
from ..conversion import check_is_array, to_node, unrounded
from ..promotion import as_dtype, common_dtype, to_operand
from .advanced import Selection, fit_to, is_integer
from .elements import detached, note_write, on_host
from .indices import WRITE_MODES, to_indices
from .traced import TracedSelection

_BASIC_TYPES = frozenset({int, slice, type(None), type(Ellipsis)})


def is_basic(items: tuple[Any, ...]) -> bool:
    return _BASIC_TYPES.issuperset(map(type, items)) or all(
        type(item) in _BASIC_TYPES or is_integer(item) for item in items
    )


def _is_coordinate(item: Any) -> bool:
    if isinstance(item, Array | np.ndarray):
        return not item.shape and item.dtype.kind in "iu"
    return is_integer(item)


def get_item(x: Array, key: Any) -> Array:
    """Only a mask on the GPU reads back: the number of its true elements."""
    items = key if isinstance(key, tuple) else (key,)
    if not is_basic(items):
        if type(key) is Array and key.dtype.kind == "i" and x.shape and x.size:
            rows = to_indices("indexing", key, x.shape[0], 0)
            return detached(x, Array(gather.take(x._node, rows, 0)))  # it needs no Selection
        return detached(x, Selection(x, items).read())
    view = x._with_view(x._geometry.indexed(items))
    # One element is a value, as NumPy's scalar is, so `a[0], a[1] = a[1], a[0]` swaps.
    return view if view.shape or Ellipsis in items else detached(x, Array(view._node))


def set_item(x: Array, key: Any, value: ArrayLike) -> None:
    """A mask on the GPU reads back its count, unless it is alone and the value broadcasts on it."""
    x._check_writable()
    items = key if isinstance(key, tuple) else (key,)
    if not is_basic(items):
        if isinstance(value, TracedSelection):
            Selection(x, items).write_traced(value)
            return
        is_element = len(items) == x.ndim and all(map(_is_coordinate, items))
        if not (is_element and is_basic(items := on_host(x, items))):
            Selection(x, items).write(to_node(value, x.dtype))
            if is_element:
                note_write(x)
            return
    target = x._with_view(x._geometry.indexed(items))
    # `a[key] += 1` has already written through the view that it now assigns.
    if isinstance(value, Array) and value._owner is target._owner and value._view == target._view:
        return
    target._write(node := fit_to(to_node(value, x.dtype), target.shape))
    if node.size == 1:
        note_write(x)


def add_at(x: Array, /, indices: Any, values: ArrayLike, *, mode: str = "raise") -> None:
    """`x[indices] += values` in which a repeated index adds each time: NumPy's `add.at`.

    `mode` is that of `put`, for the arrays among the indices.
    """
    check_is_array("add_at", x)
    check_choice("add_at", "the mode", mode, WRITE_MODES)
    x._check_writable()
    items = indices if isinstance(indices, tuple) else (indices,)
    amounts = to_operand(unrounded(values, x.dtype) if isinstance(values, list | tuple) else values)
    if not np.can_cast(dtype := common_dtype(x._node, amounts), x.dtype, "same_kind"):
        raise TypeError(f"add_at: sums of {dtype} cannot be stored as {x.dtype}; use astype")
    addend = as_dtype(amounts, x.dtype)
    if is_basic(items):
        x[items] += Array(addend)
    else:
        Selection(x, items, "add_at", mode).write(addend, "add")
