"""The geometry of a view: NumPy's basic indexing, transposes and reshapes, without any data."""

import functools
import math
import operator
from typing import Any, NamedTuple, SupportsIndex

from .. import primitives
from ..dtypes import BOOL, FLOAT16, DType, Shape
from ..graph.node import Node
from ..primitives.strides import contiguous_strides, merge_axes
from ..primitives.views import reshape, strided_read, strided_write
from ..symbols.sizes import as_index, open_traces, varies

_WIDEST_ELEMENT = 16  # in bytes


class View(NamedTuple):
    """Strides and offset count the elements of the owning array, in C order."""

    shape: Shape
    strides: Shape
    offset: int
    is_read_only: bool = False  # as every view is that may repeat elements
    dtype: DType | None = None  # of the elements that it counts, if they are not the owner's

    @staticmethod
    @functools.lru_cache(maxsize=1024)
    def whole(shape: Shape) -> "View":
        return View(shape, contiguous_strides(shape), 0)

    @property
    def is_contiguous(self) -> bool:
        return math.prod(self.shape) < 2 or merge_axes(self.shape, self.strides)[1] == (1,)

    def restrided(self, shape: Shape, strides: Shape, shift: int = 0) -> "View":
        return View(shape, strides, self.offset + shift, self.is_read_only, self.dtype)

    def read_only(self) -> "View":
        return self._replace(is_read_only=True)

    @functools.lru_cache(maxsize=1024)  # noqa: B019 (a View is a few integers)
    def transposed(self, axes: Shape | None = None) -> "View":
        """With the axes in this order, or reversed."""
        shape, strides = self.shape, self.strides
        order = range(len(shape))[::-1] if axes is None else axes
        return self.restrided(tuple([shape[i] for i in order]), tuple([strides[i] for i in order]))

    @functools.lru_cache(maxsize=1024)  # noqa: B019
    def last_two_swapped(self) -> "View":
        rank = len(self.shape)
        return self.transposed((*range(rank - 2), rank - 1, rank - 2))

    def indexed(self, key: tuple[Any, ...]) -> "View":
        """Apply ints, slices, None and Ellipsis."""
        shape: list[int] = []
        strides: list[int] = []
        offset, axis, skipped = self.offset, 0, count_unindexed(key, len(self.shape))
        for item in key:
            if item is None:
                shape.append(1)
                strides.append(0)
                continue
            if item is Ellipsis:
                shape += self.shape[axis : axis + skipped]
                strides += self.strides[axis : axis + skipped]
                axis += skipped
                continue
            size, stride = self.shape[axis], self.strides[axis]
            if isinstance(item, slice):
                start, step, count = _taken(item, size)
                shape.append(count)
                strides.append(stride * step if count > 1 else 0)
                offset += stride * start
            else:
                offset += stride * checked_index(item, size, axis)
            axis += 1
        shape += self.shape[axis:]
        strides += self.strides[axis:]
        return View(tuple(shape), tuple(strides), offset, self.is_read_only, self.dtype)

    @functools.lru_cache(maxsize=1024)  # noqa: B019
    def reshaped(self, shape: Shape) -> "View | None":
        """None if no strides can give that shape, so that NumPy would copy."""
        if math.prod(shape) <= 1:
            return self.restrided(shape, (0,) * len(shape))
        runs = list(zip(*merge_axes(self.shape, self.strides), strict=True))
        left, stride = 1, 0
        strides = []
        for size in reversed(shape):
            if left == 1 and size != 1:
                left, stride = runs.pop()
            if left % size:
                return None
            strides.append(stride)
            left, stride = left // size, stride * size
        return self.restrided(shape, tuple(reversed(strides)))

    def retyped(self, old: DType, new: DType) -> "View | None":
        """The same bytes in elements of another dtype. None if they do not lie on its grid."""
        if old.itemsize == new.itemsize:
            return self._replace(dtype=new)
        if not self.shape or (self.shape[-1] > 1 and self.strides[-1] != 1):
            raise ValueError(f"view: from {old} to {new}, the last axis must be contiguous")
        if self.shape[-1] * old.itemsize % new.itemsize:
            raise ValueError(f"view: {self.shape[-1]} of {old} make no whole number of {new}")
        in_bytes = [n * old.itemsize for n in (self.shape[-1], self.offset, *self.strides[:-1])]
        if any(n % new.itemsize for n in in_bytes):
            return None
        length, offset, *strides = (n // new.itemsize for n in in_bytes)
        return View((*self.shape[:-1], length), (*strides, 1), offset, self.is_read_only, new)

    def _around_element(self, owner: Node) -> "tuple[View, View] | None":
        """For one element of another dtype: the owner's that it lies in, and its place in those."""
        if self.dtype is None or math.prod(self.shape) != 1 or owner.size <= _WIDEST_ELEMENT:
            return None
        own, theirs = self.dtype.itemsize, owner.dtype.itemsize
        start, skipped = divmod(self.offset * own, theirs)
        return View((max(own // theirs, 1),), (1,), start), self._replace(offset=skipped // own)

    def read(self, owner: Node) -> Node:
        if self.dtype is not None and (around := self._around_element(owner)):
            return around[1].read(around[0].read(owner))
        source = owner if self.dtype is None else primitives.bits.reinterpret(owner, self.dtype)
        return strided_read(source, shape=self.shape, strides=self.strides, offset=self.offset)

    def written(self, owner: Node, value: Node) -> Node:
        if self.dtype is None:
            return strided_write(owner, value, strides=self.strides, offset=self.offset)
        # A float16 or a bool that a shader moves may not keep its bits.
        if owner.dtype not in (FLOAT16, BOOL) and (around := self._around_element(owner)):
            return around[0].written(owner, around[1].written(around[0].read(owner), value))
        changed = self._replace(dtype=None).written(
            primitives.bits.reinterpret(owner, self.dtype), value
        )
        return reshape(primitives.bits.reinterpret(changed, owner.dtype), shape=owner.shape)

    def seen_through(self, view: "View") -> "View | None":
        """A view of a dense copy of this one, as a view of the owner. None if no strides can."""
        sizes, strides = merge_axes(self.shape, self.strides)
        is_read_only = self.is_read_only or view.is_read_only
        if view.dtype is not None:
            return view if self == View.whole(self.shape) else None
        if 0 in view.shape:
            return View(view.shape, view.strides, 0, is_read_only, self.dtype)
        units = contiguous_strides(tuple(sizes))

        def index(position: int) -> list[int]:
            return [position // unit % size for unit, size in zip(units, sizes, strict=True)]

        first = index(view.offset)
        steps = [list(map(operator.sub, index(view.offset + s), first)) for s in view.strides]
        for axis, size in enumerate(sizes):
            spans = [step[axis] * (n - 1) for step, n in zip(steps, view.shape, strict=True)]
            low, high = (first[axis] + sum(end(span, 0) for span in spans) for end in (min, max))
            if low < 0 or high >= size:
                return None
        offset, *moves = (sum(map(operator.mul, each, strides)) for each in (first, *steps))
        return View(view.shape, tuple(moves), self.offset + offset, is_read_only, self.dtype)


def count_unindexed(key: tuple[Any, ...], rank: int) -> int:
    """How many axes a basic index leaves to its Ellipsis, or after its end."""
    ellipses = key.count(Ellipsis)
    used = len(key) - ellipses - key.count(None)
    if ellipses > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    if used > rank:
        raise IndexError(f"too many indices: the array has {rank} axes, but {used} were indexed")
    return rank - used


def _taken(item: slice, size: int) -> tuple[int, int, int]:
    """A slice's start, step and length. `indices` would pin a trace's free sizes."""
    if not (open_traces and varies(size, item.start, item.stop)):
        taken = range(*item.indices(size))
        return taken.start, taken.step, len(taken)
    step = slice(None, None, item.step).indices(0)[2]
    low, high = (0, size) if step > 0 else (-1, size - 1)

    def end(given: Any, default: int) -> int:
        if given is None:
            return default
        place = as_index(given)
        place += size if place < 0 else 0
        return high if high is place or place > high else max(place, low)

    first, last = (low, high) if step > 0 else (high, low)
    start, stop = end(item.start, first), end(item.stop, last)
    return start, step, max(-((start - stop) // step), 0)


def checked_index(item: SupportsIndex, size: int, axis: int) -> int:
    index = item if type(item) is int else as_index(item)
    if not -size <= index < size:
        raise IndexError(f"index {index} is out of bounds for axis {axis} with size {size}")
    return index + size if index < 0 else index
