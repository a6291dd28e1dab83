"""Where an array's texels lie in its texture or its buffers."""

import functools
from typing import NamedTuple

from ..dtypes import DType
from ..errors import OutOfMemoryError
from ..symbols.sizes import computed, varies
from .info import DeviceInfo

# Nearly every texture has this width, so that shaders can bake it in and still be shared.
USUAL_WIDTH = 256
_LEAST_FITTED_SIDE = 16
PIXEL_ROW_STEP = 64  # WebGPU copies a picture's rows in multiples of 256 bytes
_LAYER_STEP = 256  # texels; a buffer holds whole workgroups' results
_SMALL_TEXELS = 2**14


class Layout(NamedTuple):
    """Texels fill rows of `width`, and `layer_texels` of them fill each layer.

    On WebGPU there are no rows, so the width is 0, and each layer is a buffer. The memory of an
    array that grows `is_roomy`, so that it serves for the next few sizes too.
    """

    width: int
    layer_texels: int
    layers: int
    is_roomy: bool = False

    @property
    def is_fitted(self) -> bool:
        """Whether the width is no power of two. It is then a uniform, and an address divides."""
        return self.width & (self.width - 1) != 0

    @property
    def columns(self) -> int:
        return computed(min, self.width, self.layer_texels)

    @property
    def rows(self) -> int:
        return -(-self.layer_texels // self.width)


def lanes_of(dtype: DType) -> int:
    """How many elements share a texel."""
    return min(16 // dtype.itemsize, 4)


def count_texels(size: int, dtype: DType) -> int:
    return -(-size // lanes_of(dtype))


@functools.lru_cache(maxsize=1024)
def choose_layout(
    size: int,
    dtype: DType,
    device: DeviceInfo,
    texture_limit: int | None,
    tiles: int = 1,
    row_lanes: int = 0,
) -> Layout:
    """The layout for `size` elements. Each of several `tiles` takes a layer of its own.

    Rows of `row_lanes` are laid under one another, to within two lanes, where that is possible.
    """
    if device.max_buffer_bytes is not None:
        return _in_buffers(size, dtype, device.max_buffer_bytes, device.max_texture_layers)
    limit = min(device.max_texture_size, texture_limit or device.max_texture_size)
    texels = count_texels(size, dtype) // tiles
    fitted = (row_lanes + 2) // 4
    if (
        _LEAST_FITTED_SIDE <= fitted <= limit
        and USUAL_WIDTH * 4 % row_lanes
        and (_LEAST_FITTED_SIDE * fitted <= texels <= limit * fitted)
    ):
        return Layout(fitted, texels, tiles)
    for width in (min(USUAL_WIDTH, limit), limit):
        if texels <= width * limit:
            return Layout(width, texels, tiles, varies(texels))
    rows = -(-texels // limit)
    layers = -(-rows // limit)
    if tiles > 1 or layers > device.max_texture_layers:
        raise OutOfMemoryError(
            f"{size} elements of {dtype} do not fit in {device.max_texture_layers} texture layers "
            f"of {limit} by {limit}"
        )
    return Layout(limit, -(-rows // layers) * limit, layers)


def _in_buffers(size: int, dtype: DType, most_bytes: int, most_buffers: int) -> Layout:
    texels = count_texels(size, dtype)
    most_texels = most_bytes // (lanes_of(dtype) * dtype.itemsize) // _LAYER_STEP * _LAYER_STEP
    if texels <= most_texels:
        return Layout(0, texels, 1, varies(texels) and 2 * texels <= most_texels)
    layers = -(-texels // most_texels)
    if layers > most_buffers:
        raise OutOfMemoryError(
            f"{size} elements of {dtype} do not fit in {most_buffers} buffers of {most_bytes:,} "
            "bytes"
        )
    return Layout(0, -(-texels // (layers * _LAYER_STEP)) * _LAYER_STEP, layers)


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
    lane_bytes, texels = min(dtype.itemsize, 4), layout.layer_texels
    if layout.is_roomy:
        texels = _with_room(texels)
    if texels <= (layout.width or USUAL_WIDTH):
        return Storage(lane_bytes, 1 << (texels - 1).bit_length(), 1, layout.layers)
    if not layout.width:
        return Storage(lane_bytes, texels + -texels % _LAYER_STEP, 1, layout.layers)
    return Storage(lane_bytes, layout.width, -(-texels // layout.width), layout.layers)


def _with_room(texels: int) -> int:
    """A power of two while it is small, and then at most a quarter more."""
    bits = (texels - 1).bit_length()
    return texels + -texels % (1 << (bits if texels <= _SMALL_TEXELS else bits - 3))


def picture_layout(width: int, height: int, device: DeviceInfo) -> Layout:
    """A texel for each pixel."""
    if device.max_buffer_bytes is None:
        return Layout(width, width * height, 1)
    return Layout(0, (width + -width % PIXEL_ROW_STEP) * height, 1)
