"""WebGPU: arrays are storage buffers, and a kernel is a compute shader."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...browser import BoundMethods
from ...dtypes import UINT8, HostArray
from ...images import is_video, through_webgl
from ..device import Device, Part
from ..info import DeviceInfo
from ..layout import Layout, Storage, picture_layout
from ..pool import Buffer
from ..source import Launch, ShaderSource
from ..timing import Timer, WaitingTimer
from .shaders import Shader
from .timing import TimestampTimer
from .waiting import can_wait, wait_for

# From here up, an allocation waits to hear that it succeeded, so that a failure harms no other
# array. Smaller ones seldom fail, and waiting lets other tasks run in the middle of an operation.
_CHECKED_BYTES = 16 * 2**20


class WebGPUDevice(Device):
    def __init__(self, loop: BoundMethods, info: DeviceInfo, *, is_software: bool) -> None:
        super().__init__(loop, info)
        self._is_software = is_software

    def check_health(self, *, is_suspect: bool = False) -> None:
        self._raise_for(
            wait_for("a check", self.loop.verdict) if can_wait() else self.loop.failure()
        )

    def prepare(self, shader: Shader, source: ShaderSource, launch: Launch) -> Any:
        return shader.prepare(source, launch)

    def upload(self, data: HostArray, layout: Layout) -> Buffer:
        buffer = self.pool.take(layout, data.dtype)
        self.loop.write(buffer.handle, data.reshape(-1).view(UINT8), _layer_bytes(buffer))
        return buffer

    def paste(self, target: Buffer, rows: Buffer, layer: int, first_texel: int) -> None:
        offset = 4 * target.shelf.storage.lane_bytes * first_texel
        self.loop.paste(target.handle, rows.handle, layer, offset, _layer_bytes(rows))

    def download(self, *parts: Part) -> list[HostArray]:
        arrays = [np.empty(size, dtype) for _, size, dtype in parts]
        return self._received(arrays, wait_for("a read", lambda: self._read(parts, arrays)))

    async def download_async(self, *parts: Part) -> list[HostArray]:
        arrays = [np.empty(size, dtype) for _, size, dtype in parts]
        return self._received(arrays, await self._read(parts, arrays))

    async def work_done(self) -> None:
        await self.loop.done()

    def timer(self, *, may_wait: bool) -> Timer:
        return TimestampTimer(self.loop) if self.info.timer_queries else WaitingTimer(self)

    @contextlib.contextmanager
    def pixels_of(self, image: Any, height: int, width: int) -> Iterator[Any]:
        if self._is_software and is_video(image):  # which such an adapter cannot copy from
            image = through_webgl(image)  # a 2D canvas would darken translucent pixels
        buffer = self._picture(width, height)
        self.loop.copyImage(image, buffer.handle, width, height, _pitch(buffer, height))
        yield buffer.handle

    def draw_bitmap(self, record: Any, operands: list[Any], width: int, height: int) -> Any:
        self._raise_for(self.loop.failure())
        buffer = self._picture(width, height)
        self.loop.draw(record, buffer.handle, *operands)
        picture = (buffer.handle, width, height, _pitch(buffer, height))
        if not self._is_software:
            return self.loop.present(*picture)
        # On a software adapter, using a canvas ends the device.
        bitmap = wait_for("showing a picture", lambda: self.loop.presentByReading(*picture))
        self._raise_for(self.loop.failure())
        return bitmap

    def _picture(self, width: int, height: int) -> Buffer:
        return self.pool.take(picture_layout(width, height, self.info), UINT8)

    def _read(self, parts: Sequence[Part], arrays: Sequence[HostArray]) -> Any:
        requests: list[Any] = []
        for (buffer, _, _), data in zip(parts, arrays, strict=True):
            requests += buffer.handle, data.view(UINT8), _layer_bytes(buffer)
        return self.loop.read(*requests)

    def _received(self, arrays: list[HostArray], failure: Any) -> list[HostArray]:
        self._raise_for(failure)
        self.stats.downloads += len(arrays)
        return arrays

    def _raise_for(self, failure: Any) -> None:
        if failure:
            self._give_up(failure.cause, is_out_of_memory=failure.isOutOfMemory)

    def _create(self, storage: Storage) -> Any:
        request = (storage.nbytes // storage.layers, storage.layers)
        if storage.nbytes < _CHECKED_BYTES or not can_wait():
            return self.loop.create(*request)
        self.check_health()  # which also frees the memory of what was destroyed
        return wait_for("an allocation", lambda: self.loop.createChecked(*request))

    def _compile(self, source: ShaderSource) -> Shader:
        return Shader(self.loop, source, self.info, self.stats)


def _layer_bytes(buffer: Buffer) -> int:
    return 4 * buffer.shelf.storage.lane_bytes * buffer.layout.layer_texels


def _pitch(picture: Buffer, height: int) -> int:
    return _layer_bytes(picture) // height
