"""The one device, made at first use and again after its context is lost."""

import dataclasses

from ..errors import ContextLostError, OutOfMemoryError
from . import constants as gl_enum
from .capabilities import probe_device
from .context import create_context, responds
from .shaders import ShaderCache
from .stats import Stats
from .textures import TexturePool

_AFTERMATH = "every array that it held is gone, and new arrays will use a fresh context"


class Device:
    def __init__(self) -> None:
        self.gl, self.replay = create_context()
        self.info = probe_device(self.gl)
        self.stats = Stats()
        self.pool = TexturePool(self.gl, self.replay, self.stats, self.check_health)
        self.shaders = ShaderCache(self.gl, self.stats, self.info.renderer)
        self.gl.bindFramebuffer(gl_enum.READ_FRAMEBUFFER, self.gl.createFramebuffer())
        self.check_health(is_suspect=True)  # a context that went meanwhile gave null for its limits

    def snapshot(self) -> Stats:
        count, nbytes = self.pool.idle_totals()
        return dataclasses.replace(self.stats, idle_textures=count, idle_texture_bytes=nbytes)

    def check_health(self, *, is_suspect: bool = False) -> None:
        """Raise if any earlier call failed. This waits for the GPU process, so call it sparingly.

        WebGL skips a failed call without saying which, so no array can be trusted afterwards.
        """
        code = self.gl.getError()
        is_lost = self.gl.isContextLost() or (is_suspect and not responds(self.gl))
        if not code and not is_lost:
            return
        self.retire()
        if code == gl_enum.OUT_OF_MEMORY:
            held = f"{self.stats.texture_bytes:,} bytes in textures"
            raise OutOfMemoryError(f"the GPU ran out of memory with {held}; {_AFTERMATH}")
        cause = "was lost" if is_lost else f"failed with WebGL error {code:#x}"
        raise ContextLostError(f"the GPU context {cause}; {_AFTERMATH}")

    def retire(self) -> None:
        global _device
        if _device is self:
            _device = None
        if extension := self.gl.getExtension("WEBGL_lose_context"):
            extension.loseContext()  # frees its memory now, not at the next collection


_device: Device | None = None


def get_device() -> Device:
    global _device
    if _device is None:
        _device = Device()
    return _device


def get_live_device() -> Device:
    """For work that needs no earlier array, and so need not fail with a context that is lost."""
    if (device := get_device()).gl.isContextLost():
        device.retire()
    return get_device()
