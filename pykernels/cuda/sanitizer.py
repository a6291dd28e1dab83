"""Arrays for `simulate`, which note each access and look for races."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..custom.simulated_numbers import FUNCTIONS, typed
from ..custom.translator.number_types import dtype_of, element_type
from ..dtypes import BOOL, INTEGER_RANGES, DType, HostArray, Shape
from ..ops.view import View
from .calls import CARRY
from .record import Access, DataRaceError, Record, UndefinedValueError
from .threads import running

_CONFLICTS = {
    "read": ("write", "atomic"),
    "write": ("write", "read", "atomic"),
    "atomic": ("write", "read"),
}
_VERBS = {"read": "reads", "write": "writes", "atomic": "makes an atomic on"}


def as_element(value: Any, dtype: DType) -> Any:
    """A number as an array of that dtype would hold it."""
    if dtype is BOOL:
        return bool(value)
    if dtype.kind in "fc":
        with np.errstate(over="ignore"):
            return dtype.type(value).item()
    if isinstance(value, float):
        value = FUNCTIONS[dtype_of(element_type(dtype)).type](value)
    limits = INTEGER_RANGES[dtype]
    return (int(value) - limits.start) % (limits.stop - limits.start) + limits.start


class Clock:
    """Blocks run one after another. Two accesses are ordered only by one block's barrier."""

    def __init__(self, record: Record) -> None:
        self.record, self.phase = record, 0

    def are_unordered(self, earlier: Access, later: Access) -> bool:
        threads = self.record.threads.volume
        is_same_block = earlier.thread // threads == later.thread // threads
        return earlier.thread != later.thread and not (
            is_same_block and earlier.phase < later.phase
        )


class Storage:
    """The elements of one memory."""

    def __init__(self, clock: Clock, space: str, data: HostArray, *, may_change: bool) -> None:
        self.clock, self.space, self.data = clock, space, data.reshape(-1)
        self.checks_carries = False
        self._is_set = None if space == "global" else np.zeros(data.size, bool)
        # For an element and a kind: the first access, and two threads' from the latest phase.
        self._seen: dict[tuple[int, str], list[Access]] | None = {} if may_change else None

    def note(self, place: int, access: Access) -> None:
        record = self.clock.record
        if self.space != "local":
            record.accesses.append(access)
        if self._is_set is not None:
            if access.kind != "write" and not self._is_set[place]:
                advice = "write it first" + ", and then call cuda.syncthreads()" * (
                    self.space == "shared"
                )
                message = f"{_told(access)}, which no thread has written yet; {advice}"
                raise UndefinedValueError(message, record, access)
            self._is_set[place] = True
        if self._seen is not None:
            self._check_order(self._seen, place, access)

    def _check_order(
        self, seen: dict[tuple[int, str], list[Access]], place: int, new: Access
    ) -> None:
        for kind in _CONFLICTS[new.kind]:
            for earlier in seen.get((place, kind), ()):
                if self.clock.are_unordered(earlier, new):
                    raise self._race(earlier, new)
        first, *latest = kept = seen.setdefault((place, new.kind), [new, new])
        if latest[0].phase != new.phase:
            kept[:] = first, new
        elif len(latest) == 1 and latest[0].thread != new.thread:
            kept.append(new)

    def _race(self, earlier: Access, later: Access) -> DataRaceError:
        threads = self.clock.record.threads.volume
        advice = "put cuda.syncthreads() between them, or use atomics for both"
        if earlier.thread // threads != later.thread // threads:
            advice = "no barrier orders two blocks, so use atomics for both, or a second launch"
        message = f"a data race: {_told(earlier)}, and {_told(later)}; {advice}"
        return DataRaceError(message, self.clock.record, earlier, later)


def _told(access: Access) -> str:
    who, index = running.get().launch.describe(access.thread), ", ".join(map(str, access.element))
    return f"{who} {_VERBS[access.kind]} {access.array}[{index}] on line {access.line}"


def _users_line() -> int:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("pykernels."):
        frame = frame.f_back
    return frame.f_lineno


class WatchedArray:
    """An array, or the part of it that its first indices choose. It gives Python's numbers."""

    def __init__(self, storage: Storage, name: str, view: View, chosen: Shape = ()) -> None:
        self._storage, self._name, self._view, self._chosen = storage, name, view, chosen
        self.shape, self.dtype = view.shape[len(chosen) :], storage.data.dtype
        self.ndim, self.size = len(self.shape), math.prod(self.shape)

    def __getitem__(self, key: Any) -> Any:
        if len(index := self._index(key)) < len(self._view.shape):
            return WatchedArray(self._storage, self._name, self._view, index)
        return self._number(self._touch("read", index))

    def __setitem__(self, key: Any, value: Any) -> None:
        place = self._touch("write", self._index(key))
        self._storage.data[place] = as_element(value, self.dtype)

    def update(self, key: Any, change: Callable[..., Any], operands: Sequence[Any]) -> Any:
        old = self._number(place := self._touch("atomic", self._index(key)))
        new = as_element(change(old, *(as_element(x, self.dtype) for x in operands)), self.dtype)
        if self._storage.checks_carries and new >> 32 != old >> 32:
            raise CARRY.error()
        self._storage.data[place] = new
        return old

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[k] for k in range(len(self)))

    def __repr__(self) -> str:
        """Looking counts as no read."""
        places = (self._place(self._chosen + index) for index in np.ndindex(self.shape))
        return str(self._storage.data[list(places)].reshape(self.shape))

    def _number(self, place: int) -> Any:
        return typed(self._storage.data.item(place), element_type(self.dtype))

    def _index(self, key: Any) -> Shape:
        keys = key if isinstance(key, tuple) else (key,)
        if not all(-size <= k < size for k, size in zip(keys, self.shape, strict=False)):
            thread, asked = running.get(), ", ".join(str(int(k)) for k in self._chosen + keys)
            raise IndexError(
                f"an index is out of range: {thread.launch.describe(thread.number)} asks for "
                f"{self._name}[{asked}] on line {_users_line()}, and its shape is "
                f"{self._view.shape}"
            )
        return self._chosen + tuple([int(k) % n for k, n in zip(keys, self.shape, strict=False)])

    def _place(self, index: Shape) -> int:
        return self._view.offset + sum(map(int.__mul__, index, self._view.strides))

    def _touch(self, kind: str, index: Shape) -> int:
        storage, place, thread = self._storage, self._place(index), running.get().number
        line, phase = _users_line(), storage.clock.phase
        storage.note(place, Access(thread, kind, storage.space, self._name, index, line, phase))
        return place
