"""Where an array's texels lie in its texture."""

import functools
from typing import NamedTuple

from ..dtypes import COMPLEX64, DType
from ..errors import OutOfMemoryError
from .capabilities import DeviceInfo

# Nearly every texture has this width, so that shaders can bake it in and still be shared.
_USUAL_WIDTH = 256
_LEAST_FITTED_SIDE = 16


class Layout(NamedTuple):
    """Texels fill rows of `width`, and `layer_texels` of them fill each layer."""

    width: int
    layer_texels: int
    layers: int

    @property
    def is_fitted(self) -> bool:
        """Whether the width is no power of two. It is then a uniform, and an address divides."""
        return self.width & (self.width - 1) != 0

    @property
    def columns(self) -> int:
        return min(self.width, self.layer_texels)

    @property
    def rows(self) -> int:
        return -(-self.layer_texels // self.width)


def lanes_of(dtype: DType) -> int:
    """How many elements share a texel."""
    return 2 if dtype == COMPLEX64 else 4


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
    limit = min(device.max_texture_size, texture_limit or device.max_texture_size)
    texels = -(-size // lanes_of(dtype)) // tiles
    fitted = (row_lanes + 2) // 4
    if (
        _LEAST_FITTED_SIDE <= fitted <= limit
        and _USUAL_WIDTH * 4 % row_lanes
        and (_LEAST_FITTED_SIDE * fitted <= texels <= limit * fitted)
    ):
        return Layout(fitted, texels, tiles)
    for width in (min(_USUAL_WIDTH, limit), limit):
        if texels <= width * limit:
            return Layout(width, texels, tiles)
    rows = -(-texels // limit)
    layers = -(-rows // limit)
    if tiles > 1 or layers > device.max_texture_layers:
        raise OutOfMemoryError(
            f"{size} elements of {dtype} do not fit in {device.max_texture_layers} texture layers "
            f"of {limit} by {limit}"
        )
    return Layout(limit, -(-rows // layers) * limit, layers)
