"""What every back end offers."""

import abc
import asyncio
import dataclasses
from contextlib import AbstractContextManager
from contextvars import Context
from typing import Any, NoReturn, TypeAlias

from ..browser import BoundMethods, load_script
from ..dtypes import DType, HostArray
from ..errors import ContextLostError, OutOfMemoryError
from .info import DeviceInfo
from .layout import Layout, Storage
from .pool import Buffer, Pool
from .source import Launch, ShaderSource
from .stats import Stats
from .timing import Timer

Part: TypeAlias = tuple[Buffer, int, DType]  # so many elements from the start of a buffer

_CACHED_SHADERS = 512
_AFTERMATH = "every array that it held is gone, and new arrays will use a fresh context"


def load_plans() -> Any:
    """The part of a loop that both back ends share."""
    return load_script(__package__, "plans.js")


class Device(abc.ABC):
    """`loop` is JavaScript. Its `run(routine, *variables)` makes all of a plan's draws, and
    `draw(record, *operands)` makes one: its outputs, its inputs, then its varying uniforms.
    Its `repeat` and `copyRow` serve `schedule/loop.py`."""

    def __init__(self, loop: BoundMethods, info: DeviceInfo) -> None:
        self.loop = loop
        self.info = info
        self.is_retired = False
        self.stats = Stats()
        self.pool = Pool(self._create, loop.destroy, self.stats)
        self._shaders: dict[str, Any] = {}  # least recently used first
        self._keep_ageing()

    def _keep_ageing(self) -> None:
        """The timer has a context of its own, or it would hold a task's trace or tape for ever."""
        if not self.is_retired:
            seconds = self.pool.age()
            asyncio.get_event_loop().call_later(seconds, self._keep_ageing, context=Context())

    def snapshot(self) -> Stats:
        count, nbytes = self.pool.idle_totals()
        return dataclasses.replace(self.stats, idle_textures=count, idle_texture_bytes=nbytes)

    def start_compiling(self, source: ShaderSource) -> Any:
        """A shader, which must be held for as long as its records are used."""
        shader = self._shaders.pop(source.text, None) or self._compile(source)
        self._shaders[source.text] = shader
        if len(self._shaders) > _CACHED_SHADERS:
            del self._shaders[next(iter(self._shaders))]
        return shader

    def retire(self) -> None:
        """Free its memory now. Later work gets another device."""
        self.is_retired = True
        self.loop.lose()

    def _give_up(self, cause: str, *, is_out_of_memory: bool = False) -> NoReturn:
        """A failed call is skipped without saying which, so no array can be trusted afterwards."""
        self.retire()
        if is_out_of_memory:
            held = f"{self.stats.texture_bytes:,} bytes in use"
            raise OutOfMemoryError(f"the GPU ran out of memory with {held}; {_AFTERMATH}")
        raise ContextLostError(f"the GPU context {cause}; {_AFTERMATH}")

    @abc.abstractmethod
    def check_health(self, *, is_suspect: bool = False) -> None:
        """Raise if any earlier call failed. This waits, so call it sparingly."""

    @abc.abstractmethod
    def prepare(self, shader: Any, source: ShaderSource, launch: Launch) -> Any:
        """The record that the loop draws."""

    @abc.abstractmethod
    def upload(self, data: HostArray, layout: Layout) -> Buffer:
        """`data` is C-contiguous."""

    @abc.abstractmethod
    def paste(self, target: Buffer, rows: Buffer, layer: int, first_texel: int) -> None:
        """Copy whole rows of the usual width over those in one layer of the target."""

    @abc.abstractmethod
    def download(self, *parts: Part) -> list[HostArray]:
        """It waits for the GPU once."""

    @abc.abstractmethod
    async def download_async(self, *parts: Part) -> list[HostArray]: ...

    @abc.abstractmethod
    async def work_done(self) -> None:
        """Give way to the event loop until the GPU has finished what was submitted."""

    @abc.abstractmethod
    def pixels_of(self, image: Any, height: int, width: int) -> AbstractContextManager[Any]:
        """A browser's image as RGBA bytes, in a handle that a shader can read."""

    @abc.abstractmethod
    def draw_bitmap(self, record: Any, operands: list[Any], width: int, height: int) -> Any:
        """An ImageBitmap of what a shader with no outputs paints."""

    @abc.abstractmethod
    def _create(self, storage: Storage) -> Any:
        """A handle, or None if there is no room for it."""

    @abc.abstractmethod
    def _compile(self, source: ShaderSource) -> Any: ...

    @abc.abstractmethod
    def timer(self, *, may_wait: bool) -> Timer:
        """With `may_wait`, its times are asked for only after its `finish` has been awaited."""
