"""WebGL2: arrays are integer textures, and a kernel is a fragment shader."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ...browser import to_javascript
from ...dtypes import HostArray
from ...images import with_straight_alpha
from ..device import Device, Part
from ..layout import Layout, Storage
from ..pool import Buffer
from ..source import Launch, ShaderSource
from ..timing import Timer, WaitingTimer
from . import constants as gl_enum
from . import transfers
from .capabilities import probe_device
from .context import create_context, responds
from .draws import prepare_draw
from .shaders import Shader, compile_vertex_shader
from .timing import QueryTimer

_FORMATS = {1: gl_enum.RGBA8UI, 2: gl_enum.RGBA16UI, 4: gl_enum.RGBA32UI}  # by a lane's bytes


class WebGLDevice(Device):
    def __init__(self, reason: str) -> None:
        self.gl, loop = create_context()
        super().__init__(loop, probe_device(self.gl, reason))
        self._vertex = compile_vertex_shader(self.gl)
        self.gl.bindFramebuffer(gl_enum.READ_FRAMEBUFFER, self.gl.createFramebuffer())
        self.check_health(is_suspect=True)  # a context that went meanwhile gave null for its limits

    def check_health(self, *, is_suspect: bool = False) -> None:
        code = self.gl.getError()
        is_lost = self.gl.isContextLost() or (is_suspect and not responds(self.gl))
        if code or is_lost:
            cause = "was lost" if is_lost else f"failed with WebGL error {code:#x}"
            self._give_up(cause, is_out_of_memory=code == gl_enum.OUT_OF_MEMORY)

    def prepare(self, shader: Shader, source: ShaderSource, launch: Launch) -> Any:
        return prepare_draw(shader, source, launch)

    def upload(self, data: HostArray, layout: Layout) -> Buffer:
        return transfers.upload(self, data, layout)

    def paste(self, target: Buffer, rows: Buffer, layer: int, first_texel: int) -> None:
        width, count = rows.layout.width, rows.layout.rows
        self.loop.attach(gl_enum.READ_FRAMEBUFFER, 0, rows.handle, 0)
        self.loop.bindTexture(0, target.handle)
        step = count if target.layout.width == width else 1
        for row in range(0, count, step):
            y, x = divmod(first_texel + row * width, target.layout.width)
            if target.layout.layers == 1:
                self.gl.copyTexSubImage2D(gl_enum.TEXTURE_2D, 0, x, y, 0, row, width, step)
            else:
                self.gl.copyTexSubImage3D(
                    gl_enum.TEXTURE_2D_ARRAY, 0, x, y, layer, 0, row, width, step
                )

    def download(self, *parts: Part) -> list[HostArray]:
        return [transfers.download(self, *part) for part in parts]

    async def download_async(self, *parts: Part) -> list[HostArray]:
        return await transfers.download_async(self, parts)

    async def work_done(self) -> None:
        await transfers.work_done(self)

    def timer(self, *, may_wait: bool) -> Timer:
        return QueryTimer(self.gl) if may_wait and self.info.timer_queries else WaitingTimer(self)

    @contextlib.contextmanager
    def pixels_of(self, image: Any, height: int, width: int) -> Iterator[Any]:
        """An RGBA8 texture: browsers fill that format without leaving the GPU."""
        texture = self._new_texture(gl_enum.TEXTURE_2D)
        try:
            formats = (gl_enum.RGBA, gl_enum.RGBA, gl_enum.UNSIGNED_BYTE)
            with with_straight_alpha(image) as source:
                self.gl.texImage2D(gl_enum.TEXTURE_2D, 0, *formats, source)
            yield texture
        finally:
            self.loop.destroy(texture)

    def draw_bitmap(self, record: Any, operands: list[Any], width: int, height: int) -> Any:
        canvas = self.gl.canvas
        if (canvas.width, canvas.height) != (width, height):
            canvas.width, canvas.height = width, height
        if self.gl.isContextLost():
            self.check_health()
        self.loop.draw(record, *operands)
        return canvas.transferToImageBitmap()

    def _create(self, storage: Storage) -> Any:
        self.check_health()  # or an earlier call's failure would be taken for this one's
        gl = self.gl
        target = gl_enum.TEXTURE_2D if storage.layers == 1 else gl_enum.TEXTURE_2D_ARRAY
        texture = self._new_texture(target)
        format_ = _FORMATS[storage.lane_bytes]
        if storage.layers == 1:
            gl.texStorage2D(target, 1, format_, storage.columns, storage.rows)
        else:
            gl.texStorage3D(target, 1, format_, storage.columns, storage.rows, storage.layers)
        if gl.getError():
            self.loop.destroy(texture)
            self.check_health()
            return None
        return texture

    def _new_texture(self, target: int) -> Any:
        texture = to_javascript({"handle": self.gl.createTexture(), "target": target})
        self.loop.bindTexture(0, texture)
        self.gl.texParameteri(target, gl_enum.TEXTURE_MIN_FILTER, gl_enum.NEAREST)
        self.gl.texParameteri(target, gl_enum.TEXTURE_MAG_FILTER, gl_enum.NEAREST)
        return texture

    def _compile(self, source: ShaderSource) -> Shader:
        return Shader(self.gl, self._vertex, source.text, self.info.renderer, self.stats)
