"""Copies between NumPy's memory and textures, with no copy in between."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...dtypes import DType, HostArray
from ..device import Part
from ..layout import Layout
from ..pool import Buffer
from . import constants as gl_enum

if TYPE_CHECKING:
    from .device import WebGLDevice

POLL_SECONDS = 0.003  # Pyodide sets no timer for 2 ms or less, and would spin
_VIEW_TYPES = {
    1: ("u8", gl_enum.UNSIGNED_BYTE),
    2: ("u16", gl_enum.UNSIGNED_SHORT),
    4: ("u32", gl_enum.UNSIGNED_INT),
}
# Ends the memory that a read fills. If it is still there after, the read may not have happened.
_UNWRITTEN = b"pykernels unread"


def upload(device: "WebGLDevice", data: HostArray, layout: Layout) -> Buffer:
    """`data` is C-contiguous, and the layout has whole rows in each layer."""
    if not data.flags.aligned:  # as a typed array must be
        data = data.copy()
    buffer = device.pool.take(layout, data.dtype)
    lanes = data.reshape(-1).view(f"u{buffer.shelf.storage.lane_bytes}")
    view_type, gl_type = _VIEW_TYPES[lanes.itemsize]
    device.loop.bindTexture(0, buffer.handle)
    for layer in range(layout.layers):
        start = 4 * layer * layout.layer_texels
        part = lanes[start : start + 4 * layout.layer_texels]
        for row, columns, rows, block in _rectangles(part, layout.width):
            call: tuple[object, ...]
            if layout.layers == 1:
                call = ("texSubImage2D", gl_enum.TEXTURE_2D, 0, 0, row, columns, rows)
            else:
                call = (
                    "texSubImage3D",
                    gl_enum.TEXTURE_2D_ARRAY,
                    0,
                    0,
                    row,
                    layer,
                    columns,
                    rows,
                    1,
                )
            device.loop.callWithView(block, view_type, *call, gl_enum.RGBA_INTEGER, gl_type)
    return buffer


def download(device: "WebGLDevice", buffer: Buffer, size: int, dtype: DType) -> HostArray:
    staging = _staging_for(device, buffer)
    view_type, gl_type = _VIEW_TYPES[staging.itemsize]
    for layer, target in enumerate(staging):
        region = _aim_reads_at(device, buffer, layer)
        device.loop.callWithView(target, view_type, "readPixels", *region, gl_type)
    return _finish(device, staging, buffer, size, dtype)


async def download_async(device: "WebGLDevice", parts: Sequence[Part]) -> list[HostArray]:
    """Read through pixel buffers, and give way to the event loop until a fence signals."""
    gl, target = device.gl, gl_enum.PIXEL_PACK_BUFFER
    stagings = [_staging_for(device, buffer) for buffer, _, _ in parts]
    reads = [(gl.createBuffer(), *each) for each in zip(stagings, parts, strict=True)]
    try:
        for pixels, staging, (buffer, _, _) in reads:
            _, gl_type = _VIEW_TYPES[staging.itemsize]
            gl.bindBuffer(target, pixels)
            gl.bufferData(target, staging.nbytes, gl_enum.STREAM_READ)
            for layer, row in enumerate(staging):
                gl.readPixels(*_aim_reads_at(device, buffer, layer), gl_type, layer * row.nbytes)
        gl.bindBuffer(target, None)
        await work_done(device)
        for pixels, staging, _ in reads:
            view_type, _ = _VIEW_TYPES[staging.itemsize]
            gl.bindBuffer(target, pixels)
            device.loop.callWithView(staging.reshape(-1), view_type, "getBufferSubData", target, 0)
    finally:
        for pixels, _, _ in reads:
            gl.deleteBuffer(pixels)  # which also unbinds it
    return [_finish(device, staging, *part) for _, staging, part in reads]


async def work_done(device: "WebGLDevice") -> None:
    """Give way to the event loop until the GPU has finished what was submitted."""
    gl = device.gl
    fence = gl.fenceSync(gl_enum.SYNC_GPU_COMMANDS_COMPLETE, 0)
    gl.flush()
    try:
        while fence and gl.clientWaitSync(fence, 0, 0) == gl_enum.TIMEOUT_EXPIRED:
            await asyncio.sleep(POLL_SECONDS)
    finally:
        gl.deleteSync(fence)


def _rectangles(lanes: HostArray, width: int) -> Iterator[tuple[int, int, int, HostArray]]:
    """The whole rows in place, then the last part of a row, padded to whole texels."""
    rows, left_over = divmod(lanes.size, 4 * width)
    if rows:
        yield 0, width, rows, lanes[: lanes.size - left_over]
    if left_over:
        tail = np.zeros(left_over + -left_over % 4, lanes.dtype)
        tail[:left_over] = lanes[-left_over:]
        yield rows, tail.size // 4, 1, tail


def _aim_reads_at(device: "WebGLDevice", buffer: Buffer, layer: int) -> tuple[int, ...]:
    device.loop.attach(gl_enum.READ_FRAMEBUFFER, 0, buffer.handle, layer)
    return 0, 0, buffer.layout.columns, buffer.layout.rows, gl_enum.RGBA_INTEGER


def _staging_for(device: "WebGLDevice", buffer: Buffer) -> HostArray:
    """Host memory with one row for each layer. WebGL only promises to read 32-bit lanes."""
    layout, lane = buffer.layout, "u4"
    if buffer.shelf.storage.lane_bytes == 1:
        _aim_reads_at(device, buffer, 0)
        if device.gl.getParameter(gl_enum.IMPLEMENTATION_COLOR_READ_TYPE) == gl_enum.UNSIGNED_BYTE:
            lane = "u1"
    staging = np.empty((layout.layers, 4 * layout.columns * layout.rows), lane)
    _last_texel(staging)[:] = _UNWRITTEN[: 4 * staging.itemsize]
    return staging


def _last_texel(staging: HostArray) -> memoryview:
    return staging.data.cast("B")[-4 * staging.itemsize :]


def _finish(
    device: "WebGLDevice", staging: HostArray, buffer: Buffer, size: int, dtype: DType
) -> HostArray:
    device.check_health(is_suspect=_UNWRITTEN.startswith(_last_texel(staging)))
    device.stats.downloads += 1
    lanes = staging[:, : 4 * buffer.layout.layer_texels].reshape(-1)
    return lanes.astype(f"u{buffer.shelf.storage.lane_bytes}", copy=False).view(dtype)[:size]
