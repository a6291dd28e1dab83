"""Makes a node from a browser's image."""

import functools
import math
from typing import Any

from ..dtypes import UINT8, Shape
from ..errors import TracedValueError
from ..flags import current_settings
from ..glsl.pixels import pixel_copy_source
from ..webgl.device import Device, get_live_device
from ..webgl.draws import prepare_draw
from ..webgl.layout import Layout, choose_layout
from ..webgl.pixels import source_texture
from ..webgl.shaders import Shader
from ..webgl.textures import storage_for
from . import recording
from .node import Node


def from_image_source(source: Any, shape: Shape) -> Node:
    """Bytes of (height, width, channels), drawn at once, as the source may change or close."""
    if recording.active:
        raise TracedValueError(
            "from_pixels cannot be replayed by pk.jit; call it outside, and pass its result in"
        )
    device, limit = get_live_device(), current_settings().WEBGL_MAX_TEXTURE_SIZE
    layout = choose_layout(math.prod(shape), UINT8, device.info, limit)
    _, record = _prepare(device, shape[2], layout)
    buffer = device.pool.take(layout, storage_for(layout, UINT8))
    with source_texture(device, source) as texture:
        device.replay.draw(record, buffer.texture, texture)
    device.stats.draws += 1
    node = Node(layout, (), shape, UINT8)
    node.store((buffer,))
    return node


@functools.lru_cache(maxsize=16)
def _prepare(device: Device, channels: int, layout: Layout) -> tuple[Shader, Any]:
    """The shader is held, so that it outlives its place in the shader cache."""
    source = pixel_copy_source(channels, layout)
    shader = device.shaders.start(source.text)
    return shader, prepare_draw(shader, source, layout, outputs=1, tiles=1)
