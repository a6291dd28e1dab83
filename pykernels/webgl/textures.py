"""Textures, and the pool that they return to when Python drops them."""

import functools
import gc
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from ..dtypes import DType
from ..errors import ContextLostError, OutOfMemoryError
from . import constants as gl_enum
from .context import BoundMethods, to_javascript
from .layout import Layout
from .stats import Stats

_IDLE_BYTES = 256 * 2**20
_IDLE_TEXTURES = 256


class Storage(NamedTuple):
    """What a texture is allocated as. Textures of equal storage are interchangeable."""

    lane_bytes: int
    columns: int
    rows: int
    layers: int

    @property
    def nbytes(self) -> int:
        return 4 * self.lane_bytes * self.columns * self.rows * self.layers


@functools.lru_cache(maxsize=1024)
def storage_for(layout: Layout, dtype: DType) -> Storage:
    """A single row is rounded up to a power of two, so that small arrays share textures."""
    columns = layout.width if layout.rows > 1 else 1 << (layout.columns - 1).bit_length()
    return Storage(min(dtype.itemsize, 4), columns, layout.rows, layout.layers)


class Lender(Protocol):
    returned: list[tuple[Storage, Any]]


class Buffer:
    """A texture on loan from the pool, and the layout of the data in it."""

    __slots__ = ("layout", "pool", "storage", "texture")

    def __init__(self, pool: Lender, texture: Any, storage: Storage, layout: Layout) -> None:
        self.pool = pool
        self.texture = texture
        self.storage = storage
        self.layout = layout

    def check_usable(self, pool: Lender) -> None:
        if self.pool is not pool:
            raise ContextLostError(
                "this array's data went with a GPU context that was lost; make the array again"
            )

    def __del__(self) -> None:
        # The collector may run this in the middle of any pool method, so it only leaves a note.
        try:  # noqa: SIM105 (this costs nothing, and `suppress` would)
            self.pool.returned.append((self.storage, self.texture))
        except AttributeError:  # an interrupt came before __init__
            pass


class TexturePool:
    def __init__(
        self, gl: BoundMethods, replay: BoundMethods, stats: Stats, check_health: Callable[[], None]
    ) -> None:
        self._check_health = check_health
        self._gl = gl
        self._replay = replay
        self._stats = stats
        self._idle: dict[Storage, list[Any]] = {}  # the least recently returned kind comes first
        self.returned: list[tuple[Storage, Any]] = []

    def take(self, layout: Layout, storage: Storage) -> Buffer:
        if self.returned:
            self._shelve_returned()
        idle = self._idle.get(storage)
        return Buffer(self, idle.pop() if idle else self._allocate(storage), storage, layout)

    def idle_totals(self) -> tuple[int, int]:
        """How many textures wait for reuse, and their bytes."""
        self._shelve_returned()
        count = sum(map(len, self._idle.values()))
        return count, sum(storage.nbytes * len(idle) for storage, idle in self._idle.items())

    def trim(self, max_count: int, max_bytes: int) -> None:
        count, nbytes = self.idle_totals()
        for storage, idle in list(self._idle.items()):
            while idle and (count > max_count or nbytes > max_bytes):
                self._replay.deleteTexture(idle.pop())
                count, nbytes = count - 1, nbytes - storage.nbytes
                self._stats.textures -= 1
                self._stats.texture_bytes -= storage.nbytes
            if not idle:
                del self._idle[storage]

    def _shelve_returned(self) -> None:
        while self.returned:
            storage, texture = self.returned.pop()
            self._idle[storage] = idle = self._idle.pop(storage, [])
            idle.append(texture)

    def _allocate(self, storage: Storage) -> Any:
        # Trimming only here means that a steady loop never frees what it is about to need.
        self.trim(_IDLE_TEXTURES, _IDLE_BYTES)
        texture = self._create(storage)
        if texture is None:
            gc.collect()  # arrays in reference cycles hold textures too
            self.trim(0, 0)
            texture = self._create(storage)
        stats = self._stats
        if texture is None:
            raise OutOfMemoryError(
                f"the GPU refused a texture of {storage.nbytes:,} bytes while arrays hold "
                f"{stats.texture_bytes:,}; drop some arrays, or work in smaller pieces"
            )
        stats.allocations += 1
        stats.textures += 1
        stats.texture_bytes += storage.nbytes
        stats.peak_texture_bytes = max(stats.peak_texture_bytes, stats.texture_bytes)
        return texture

    def _create(self, storage: Storage) -> Any:
        """A texture, or None if there is no room for it."""
        self._check_health()  # or an earlier call's failure would be taken for this one's
        gl = self._gl
        target = gl_enum.TEXTURE_2D if storage.layers == 1 else gl_enum.TEXTURE_2D_ARRAY
        texture = to_javascript({"handle": gl.createTexture(), "target": target})
        self._replay.bindTexture(0, texture)
        gl.texParameteri(target, gl_enum.TEXTURE_MIN_FILTER, gl_enum.NEAREST)
        gl.texParameteri(target, gl_enum.TEXTURE_MAG_FILTER, gl_enum.NEAREST)
        format_ = gl_enum.RGBA8UI if storage.lane_bytes == 1 else gl_enum.RGBA32UI
        if storage.layers == 1:
            gl.texStorage2D(target, 1, format_, storage.columns, storage.rows)
        else:
            gl.texStorage3D(target, 1, format_, storage.columns, storage.rows, storage.layers)
        if gl.getError():
            self._replay.deleteTexture(texture)
            self._check_health()
            return None
        return texture
