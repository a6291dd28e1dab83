"""GPU memory, and the pool that it returns to when Python drops it."""

import gc
import time
import weakref
from collections.abc import Callable
from typing import Any

from ..dtypes import DType
from ..errors import ContextLostError, OutOfMemoryError
from .layout import Layout, Storage, storage_for
from .stats import Stats

_IDLE_BYTES = 256 * 2**20
_IDLE_TEXTURES = 256
_AGEING_SECONDS = 10.0  # memory that stays idle from one ageing to the next is freed


class Shelf:
    """A pool's memory of one storage."""

    def __init__(self, pool: "Pool", storage: Storage) -> None:
        self.pool = pool
        self.storage = storage
        self.idle: list[Any] = []
        self.stale: list[Any] = []  # idle since before the last ageing
        self.count = 0  # idle, stale or lent


class Buffer:
    """A texture, or WebGPU's buffers, on loan from the pool, and the layout of the data in it."""

    __slots__ = ("__weakref__", "handle", "layout", "shelf")

    def __init__(self, shelf: Shelf, layout: Layout) -> None:
        self.shelf = shelf
        self.layout = layout
        self.handle = shelf.idle.pop() if shelf.idle else shelf.pool.allocate(shelf)

    def check_usable(self, pool: "Pool") -> None:
        if self.shelf.pool is not pool:
            raise ContextLostError(
                "this array's data went with a GPU context that was lost; make the array again"
            )

    def __del__(self) -> None:
        try:  # noqa: SIM105 (this costs nothing, and `suppress` would)
            self.shelf.idle.append(self.handle)
        except AttributeError:  # it never got any memory
            pass


class Pool:
    def __init__(
        self, create: Callable[[Storage], Any], destroy: Callable[[Any], None], stats: Stats
    ) -> None:
        """`create` gives None if there is no room."""
        self._create, self._destroy, self._stats = create, destroy, stats
        self._shelves: weakref.WeakValueDictionary[Storage, Shelf] = weakref.WeakValueDictionary()
        self._stocked: dict[Shelf, None] = {}  # the one that last grew comes last
        self._next_ageing = time.monotonic() + _AGEING_SECONDS

    def shelf_for(self, layout: Layout, dtype: DType) -> Shelf:
        storage = storage_for(layout, dtype)
        if (shelf := self._shelves.get(storage)) is None:
            self._shelves[storage] = shelf = Shelf(self, storage)
        return shelf

    def take(self, layout: Layout, dtype: DType) -> Buffer:
        return Buffer(self.shelf_for(layout, dtype), layout)

    def idle_totals(self) -> tuple[int, int]:
        """How many wait for reuse, and their bytes."""
        waiting = [(len(s.idle) + len(s.stale), s) for s in self._stocked if s.idle or s.stale]
        return sum(n for n, _ in waiting), sum(n * shelf.storage.nbytes for n, shelf in waiting)

    def trim(self, max_count: int, max_bytes: int) -> None:
        count, nbytes = self.idle_totals()
        for shelf in list(self._stocked):
            while (count > max_count or nbytes > max_bytes) and (
                spare := shelf.stale or shelf.idle
            ):
                self._free(shelf, spare.pop())
                count, nbytes = count - 1, nbytes - shelf.storage.nbytes

    def age(self) -> float:
        """If it is time to, free what has long been idle. It gives the seconds until next time.

        A loop takes its memory back from `stale`, so reuse itself keeps no record.
        """
        if (now := time.monotonic()) >= self._next_ageing:
            self._next_ageing = now + _AGEING_SECONDS
            for shelf in list(self._stocked):
                while shelf.stale:
                    self._free(shelf, shelf.stale.pop())
                shelf.idle, shelf.stale = shelf.stale, shelf.idle
        return self._next_ageing - now

    def _free(self, shelf: Shelf, handle: Any) -> None:
        self._destroy(handle)
        shelf.count -= 1
        self._stats.textures -= 1
        self._stats.texture_bytes -= shelf.storage.nbytes
        if not shelf.count:
            del self._stocked[shelf]

    def allocate(self, shelf: Shelf) -> Any:
        if shelf.stale:
            return shelf.stale.pop()
        self.age()  # Python may never give way to the device's timer
        # Trimming only here means that a steady loop never frees what it is about to need.
        self.trim(_IDLE_TEXTURES, _IDLE_BYTES)
        storage, stats = shelf.storage, self._stats
        if (handle := self._create(storage)) is None:
            gc.collect()  # arrays in reference cycles hold memory too
            self.trim(0, 0)
            handle = self._create(storage)
        if handle is None:
            raise OutOfMemoryError(
                f"the GPU refused an allocation of {storage.nbytes:,} bytes while arrays hold "
                f"{stats.texture_bytes:,}; drop some arrays, or work in smaller pieces"
            )
        shelf.count += 1
        self._stocked[shelf] = self._stocked.pop(shelf, None)
        stats.allocations += 1
        stats.textures += 1
        stats.texture_bytes += storage.nbytes
        stats.peak_texture_bytes = max(stats.peak_texture_bytes, stats.texture_bytes)
        return handle
