"""NumPy's advanced indexing: by arrays of integers and by masks, among basic indices."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...dtypes import BOOL, HostArray, Shape
from ...graph.node import Node
from ...primitives import coordinates, gather, views
from ...primitives.binary import subtract
from ...primitives.comparison import select
from ...primitives.scatter import scatter
from ...primitives.sequences import integer_sequence
from ...primitives.strides import broadcast_shapes
from ...schedule.recording import is_tracing
from ..array import Array
from ..conversion import to_node
from ..view import count_unindexed
from .indices import as_given, count_true, to_indices, true_positions
from .traced import TracedSelection, is_traced, refuse

_FEW_ROWS = 128


class _Indexer(NamedTuple):
    """An array in an index. A mask stands for the flat indices of its true elements."""

    array: Array | HostArray
    axis: int  # the first that it covers
    sizes: Shape  # of the axes that it covers

    @property
    def is_mask(self) -> bool:
        return bool(self.array.dtype == BOOL)

    def indices(self, operation: str, mode: str) -> Node:
        if self.is_mask:
            return true_positions(self.array)
        return to_indices(operation, self.array, self.sizes[0], self.axis, mode)


class Selection:
    """What an index picks from an array.

    The basic indices give a view, whose axes are put in the order of the result: `outer`, then
    those that the arrays index, then `inner`.
    """

    def __init__(
        self, x: Array, key: tuple[Any, ...], operation: str = "indexing", mode: str = "raise"
    ) -> None:
        self._operation, self._mode = operation, mode
        items = [_to_item(item) for item in key]
        spelled_out = [
            part
            for item in items
            for part in ([slice(None)] * _span(item) if _is_array(item) else [item])
        ]
        view = x._geometry.indexed(tuple(spelled_out))
        skipped = count_unindexed(tuple(spelled_out), x.ndim)

        self._indexers: list[_Indexer] = []
        indexed: list[int] = []  # axes of the view
        places: list[tuple[int, int]] = []  # of arrays and integers: in the key, and in the view
        axis = view_axis = 0
        for place, item in enumerate(items):
            span = skipped if item is Ellipsis else _span(item)
            if _is_array(item) or is_integer(item):
                places.append((place, view_axis))
            if _is_array(item):
                self._indexers.append(_to_indexer(item, axis, x.shape[axis : axis + span]))
                indexed += range(view_axis, view_axis + span)
            axis += span
            view_axis += 1 if item is None else 0 if is_integer(item) else span

        # Neighbouring arrays leave their axes where they stand; separated ones put them first.
        first = places[0][1] if places[-1][0] - places[0][0] < len(places) else 0
        others = [each for each in range(len(view.shape)) if each not in indexed]
        self._view = x._with_view(view.transposed((*others[:first], *indexed, *others[first:])))
        self._outer = self._view.shape[:first]
        self._inner = self._view.shape[first + len(indexed) :]
        self._span = len(indexed)
        self._rows = math.prod(view.shape[each] for each in indexed)

    def read(self) -> Array:
        first, *others = self._indexers
        if is_tracing() and first.is_mask and not others and is_traced(first.array):
            mask = to_node(first.array)
            return TracedSelection(mask, self._spread(mask), self._by_rows(), len(self._inner))
        indices = self._indices("clamp")
        return Array(gather.take(self._view._node, indices, len(self._outer), self._span))

    def write_traced(self, value: TracedSelection) -> None:
        first, *others = self._indexers
        if others or not first.is_mask:
            refuse()
        mask, old = to_node(first.array), self._by_rows()
        new = to_node(value.values_beside(mask, old.shape, len(self._inner)), old.dtype)
        merged = select(self._spread(mask), new, old)
        self._view._write(views.reshape(merged, shape=self._view.shape))

    def write(self, value: Node, combine: str = "set") -> None:
        """`combine` is that of `scatter`."""
        first, *others = self._indexers
        if first.is_mask and not others and combine == "set":
            result = self._merged(first.array, value)
        else:
            result = self._scattered(value, combine)
        self._view._write(views.reshape(result, shape=self._view.shape))

    def _indices(self, outside: str) -> Node:
        """Flat indices into the indexed axes."""
        indices = [indexer.indices(self._operation, self._mode) for indexer in self._indexers]
        if len(indices) == 1:
            return indices[0]
        try:
            broadcast_shapes("indexing", *[each.shape for each in indices])
        except ValueError as error:
            raise IndexError(*error.args) from None
        sizes = tuple([math.prod(indexer.sizes) for indexer in self._indexers])
        return coordinates.ravel(indices, sizes, outside)

    def _by_rows(self) -> Node:
        return views.reshape(self._view._node, shape=(*self._outer, self._rows, *self._inner))

    def _spread(self, mask: Node) -> Node:
        """The mask in a shape that broadcasts with `_by_rows`."""
        return views.reshape(mask, shape=(self._rows,) + (1,) * len(self._inner))

    def _merged(self, mask: Array | HostArray, value: Node) -> Node:
        """A mask hits each element at most once, so writing through it needs no scatter."""
        outer, inner = self._outer, self._inner
        node = to_node(mask)
        chosen, old = self._spread(node), self._by_rows()
        if value.ndim > len(inner) and value.shape[-1 - len(inner)] != 1:
            counts, total = count_true(Array(node))
            value = fit_to(value, (*outer, total, *inner))
            if not total:
                return self._view._node
            value = gather.take(value, subtract(counts._node, 1), len(outer))
        return select(chosen, fit_to(value, old.shape), old)

    def _scattered(self, value: Node, combine: str) -> Node:
        indices = self._indices("drop")
        value = fit_to(value, (*self._outer, *indices.shape, *self._inner))
        outer, inner = math.prod(self._outer), math.prod(self._inner)
        is_few = outer > 1 and inner % 4 == 0 and 0 < outer * indices.size <= _FEW_ROWS
        if is_few and combine == "set" and is_tracing():  # untransposed, a replay writes in place
            stacks = views.reshape(integer_sequence(size=outer), shape=(outer, 1))
            rows = views.reshape(indices, shape=(1, indices.size))
            places = coordinates.ravel([stacks, rows], (outer, self._rows), "drop")
            return scatter(
                views.reshape(self._view._node, shape=(outer * self._rows, inner)),
                views.reshape(places, shape=(places.size,)),
                views.reshape(value, shape=(places.size, inner)),
                combine=combine,
            )

        def as_rows(x: Node, rows: int) -> Node:
            swapped = views.transpose(views.reshape(x, shape=(outer, rows, inner)), (1, 0, 2))
            return views.reshape(swapped, shape=(rows, outer * inner))

        result = scatter(
            as_rows(self._view._node, self._rows),
            views.reshape(indices, shape=(indices.size,)),
            as_rows(value, indices.size),
            combine=combine,
        )
        return views.transpose(views.reshape(result, shape=(self._rows, outer, inner)), (1, 0, 2))


def is_integer(item: Any) -> bool:
    """Whether an index is one integer on the host. Arrays with no axes count as arrays."""
    return hasattr(item, "__index__") and not isinstance(item, bool | np.bool_ | np.ndarray | Array)


def _is_array(item: Any) -> bool:
    return isinstance(item, Array | np.ndarray)


def _to_item(item: Any) -> Any:
    if item is None or item is Ellipsis or isinstance(item, slice) or is_integer(item):
        return item
    array = as_given(item)
    if array.dtype.kind not in "biu":
        given = f"an array of {array.dtype}" if array.ndim or _is_array(item) else repr(item)
        raise IndexError(
            "only integers, slices, None, ... and arrays of integers or booleans are valid "
            f"indices, not {given}"
        )
    return array


def _span(item: Any) -> int:
    """How many axes an item other than Ellipsis indexes."""
    if _is_array(item) and item.dtype == BOOL:
        return int(item.ndim)
    return int(item is not None)


def _to_indexer(array: Array | HostArray, axis: int, sizes: Shape) -> _Indexer:
    indexer = _Indexer(array, axis, sizes)
    if indexer.is_mask and array.shape != sizes:
        raise IndexError(
            f"a mask of shape {array.shape} does not match the sizes {sizes} of the axes that it "
            f"indexes, from axis {axis}"
        )
    return indexer


def fit_to(value: Node, shape: Shape) -> Node:
    """Broadcast an assigned value, which may have extra leading axes of size 1."""
    if value.shape == shape:
        return value
    extra = max(value.ndim - len(shape), 0)
    trimmed = value.shape[extra:]
    pairs = zip(reversed(trimmed), reversed(shape), strict=False)
    if set(value.shape[:extra]) - {1} or any(size not in (1, wanted) for size, wanted in pairs):
        raise ValueError(f"a value of shape {value.shape} cannot be assigned to shape {shape}")
    return views.broadcast(views.reshape(value, shape=trimmed), shape=shape)
