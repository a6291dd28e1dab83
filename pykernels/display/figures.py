"""What `show` hands to a stage, and its kind for images and heat maps."""

import math
from typing import Any, NamedTuple, Protocol

from ..backends.current import get_device
from ..dtypes import HostArray
from ..ops.array import Array
from ..primitives.compact import for_storing
from ..primitives.unary import beneath_widening
from ..schedule.evaluate import evaluate
from .scales import format_ends, format_number, within_float32
from .shading import Raster, shade

_MAX_PIXELS = 2**25  # browsers silently shrink a larger canvas


class Legend(NamedTuple):
    """A colour bar."""

    palette: bytes
    low: str
    high: str


class Figure(Protocol):
    kind: str
    caption: str
    legend: Legend | None

    def bitmap(self) -> Any:
        """A new ImageBitmap of the figure."""

    def probe(self, x: float, y: float) -> str:
        """The value at a point, given as fractions of the width and height from the top left."""

    def values(self) -> HostArray:
        """The data that is shown."""


class RasterFigure:
    """An array of shape (rows, columns) or (rows, columns, channels), a pixel for each place."""

    def __init__(
        self, array: Array, limits: tuple[float, float], palette: bytes, *, has_legend: bool
    ) -> None:
        # A later write to the user's array leaves the figure alone.
        self._array = array._with_node(for_storing(array._node))
        self._drawn, self._limits = within_float32(self._array, limits)
        self._palette = palette
        self.kind = "translucent" if array.shape[2:] == (4,) else "raster"
        self.caption = f"{array.shape} {array.dtype}"
        self.legend = Legend(palette, *format_ends(*limits)) if has_legend else None
        evaluate([self._array._node, self._drawn._node])

    def bitmap(self, *, is_opaque: bool = False) -> Any:
        device, node = get_device(), beneath_widening(self._drawn._node)
        buffer = node.buffer
        buffer.check_usable(device.pool)
        rows, columns, channels = (*node.shape, 1)[:3]
        shown = min(channels, 3) if is_opaque else channels
        raster = Raster(buffer.handle, buffer.layout, node.dtype, rows, columns, shown, channels)
        shrink = min(1, math.sqrt(_MAX_PIXELS / (rows * columns)))
        width, height = (
            max(1, min(int(side * shrink), device.info.max_texture_size))
            for side in (columns, rows)
        )
        return shade(raster, width, height, self._limits, self._palette)

    def probe(self, x: float, y: float) -> str:
        rows, columns = self._array.shape[:2]
        row, column = min(int(y * rows), rows - 1), min(int(x * columns), columns - 1)
        value = self._array[row, column].numpy()
        return f"[{row}, {column}] = {', '.join(map(format_number, value.flat))}"

    def values(self) -> HostArray:
        return self._array.numpy()
