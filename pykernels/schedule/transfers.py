"""Makes nodes from the host's data and the browser's images, and reads them back."""

import functools
import math
from typing import Any

import numpy as np

from ..backends.current import get_device, get_live_device
from ..backends.device import Device
from ..backends.layout import Layout, choose_layout
from ..dtypes import (
    INT32,
    INT64,
    INTEGER_RANGES,
    UINT8,
    WIDE,
    HostArray,
    Shape,
    canonical,
    real_part,
)
from ..errors import TracedValueError
from ..flags import current_settings
from ..glsl.pixels import pixel_copy
from ..graph.faults import NO_CHECKS, Check
from ..graph.node import CONSTANT, Node, count_upload, holding
from ..images import as_uploadable, reading_pixels
from ..primitives import tape
from ..primitives.compact import for_storing
from ..primitives.core import constant
from ..primitives.faults import depending_on
from ..primitives.stand_ins import is_stand_in, refuse_to_read
from ..primitives.unary import beneath_widening, cast
from .evaluate import evaluate_one
from .recording import is_tracing
from .verdicts import conclude, joined, open_checks, raise_failures, verdicts


def from_host(data: HostArray) -> Node:
    """Upload data that is C-contiguous and of a GPU dtype."""
    if data.size == 0:
        return constant(0, data.shape, canonical(data.dtype))
    if data.dtype == INT64:
        low, high = int(data.min()), int(data.max())
        is_small = low in INTEGER_RANGES[INT32] and high in INTEGER_RANGES[INT32]
        node = _uploaded(data.astype(INT32) if is_small else data)
        node.bounds = low, high
        return cast(node, INT64)
    return _uploaded(data)


def _uploaded(data: HostArray) -> Node:
    device, limit = get_live_device(), current_settings().WEBGL_MAX_TEXTURE_SIZE
    buffer = device.upload(data, choose_layout(data.size, data.dtype, device.info, limit))
    device.stats.uploads += 1
    count_upload(data.nbytes)
    return holding(buffer, data.shape, canonical(data.dtype))


def from_image(image: Any, shape: Shape) -> Node:
    """Bytes of (height, width, channels), drawn at once, as the image may change or close."""
    if is_tracing():
        raise TracedValueError(
            "from_pixels cannot be replayed by pk.jit; call it outside, and pass its result in"
        )
    device, limit = get_live_device(), current_settings().WEBGL_MAX_TEXTURE_SIZE
    height, width, channels = shape
    if max(height, width) > (most := device.info.max_texture_size):
        raise ValueError(
            f"from_pixels: this device takes images up to {most} pixels a side, not {height} by "
            f"{width}"
        )
    layout = choose_layout(math.prod(shape), UINT8, device.info, limit)
    _, record = _prepare_pixel_copy(device, channels, layout)
    buffer = device.pool.take(layout, UINT8)
    with reading_pixels(), device.pixels_of(as_uploadable(image), height, width) as pixels:
        device.loop.draw(record, buffer.handle, pixels, width)
    device.stats.draws += 1
    return holding(buffer, shape, UINT8)


@functools.lru_cache(maxsize=16)
def _prepare_pixel_copy(device: Device, channels: int, layout: Layout) -> tuple[Any, Any]:
    """The shader is held, so that it outlives its place in the shader cache."""
    source, launch = pixel_copy(channels, layout)
    shader = device.start_compiling(source)
    return shader, device.prepare(shader, source, launch)


def read(node: Node) -> HostArray:
    if node.size == 0:
        return np.empty(node.shape, node.dtype)
    is_number = node.operation is CONSTANT and type(node.values) is tuple  # and not a trace's
    if is_number and node.dtype in WIDE and not node.shape:  # it is Python's own
        return np.array(node.values, real_part(node.dtype)).view(node.dtype).reshape(())
    reading = _Reading(node)
    return reading.finish(reading.device.download(*reading.parts))


async def read_async(node: Node) -> HostArray:
    if node.size == 0:
        return np.empty(node.shape, node.dtype)
    reading = _Reading(node)
    return reading.finish(await reading.device.download_async(*reading.parts))


async def raise_faults(checks: frozenset[Check]) -> None:
    """For values that are used without being read."""
    await read_async(depending_on(checks, from_host(np.zeros((), UINT8))))


class _Reading:
    """A node and the verdict of its checks, which come back in the same wait."""

    def __init__(self, node: Node) -> None:
        if is_stand_in(node):
            refuse_to_read(node)
        if tape.tracking([node]):
            raise TracedValueError(
                "this value is being differentiated, and its gradient cannot follow it to the "
                "host; to read it as a constant, read pk.stop_gradient(x)"
            )
        self._dtype, node = node.dtype, for_storing(beneath_widening(node))
        self._node, self._checks, wanted = node, [], [node]
        evaluate_one(node)
        if node.checks:
            raise_failures(node.checks)
            self._checks = open_checks(node.checks)
        for verdict in filter(is_stand_in, verdicts(self._checks)):
            refuse_to_read(verdict)
        if self._checks:
            self._whole = joined(self._checks)
            wanted += verdicts([self._whole])
            evaluate_one(wanted[-1])
        self.device = get_device()
        for each in wanted:
            each.buffer.check_usable(self.device.pool)
        self.parts = [(each.buffer, each.size, each.dtype) for each in wanted]

    def finish(self, arrays: list[HostArray]) -> HostArray:
        if self._checks:
            conclude(self._checks, self._whole, arrays[1])
        self._node.checks = NO_CHECKS
        return arrays[0].reshape(self._node.shape).astype(self._dtype, copy=False)
