"""Draws on the context's own canvas, so that a picture reaches the page with no read-back."""

import functools
from collections.abc import Sequence
from typing import Any

from .device import Device
from .draws import ShaderSource, prepare_draw
from .layout import Layout
from .shaders import Shader


def draw_bitmap(
    device: Device, source: ShaderSource, operands: Sequence[Any], width: int, height: int
) -> Any:
    """Run a shader over the canvas, and return the result as an ImageBitmap."""
    canvas = device.gl.canvas
    if (canvas.width, canvas.height) != (width, height):
        canvas.width, canvas.height = width, height
    if device.gl.isContextLost():
        device.check_health()
    record, _ = _prepare(device, source, width, height)
    device.replay.draw(record, *operands)
    return canvas.transferToImageBitmap()


@functools.lru_cache(maxsize=64)
def _prepare(device: Device, source: ShaderSource, width: int, height: int) -> tuple[Any, Shader]:
    """The shader is returned too, so that it outlives its place in the shader cache."""
    shader = device.shaders.start(source.text)
    return prepare_draw(shader, source, Layout(width, width * height, 1), 0, 1), shader
