"""A figure as the bytes of a PNG file. Browsers only encode asynchronously, and `show` cannot."""

import struct
import zlib
from typing import Any

import numpy as np

from ..dtypes import HostArray
from .figures import Figure, Legend, RasterFigure
from .plots import FONT, INK

_LEGEND_HEIGHT = 36
_SMALLEST_HEAT_MAP = 256


def to_png(figure: Figure, zoom: tuple[int, int] = (1, 1)) -> bytes:
    """`zoom` is how often each pixel is repeated, across and down."""
    pixels = _painted(figure.bitmap(), figure.legend)
    if isinstance(figure, RasterFigure) and figure.kind == "translucent":
        # A canvas premultiplies, which rounds the colours, so they are drawn again without alpha.
        colours = _painted(figure.bitmap(is_opaque=True), figure.legend)
        np.copyto(pixels[..., :3], colours[..., :3], where=pixels[..., 3:] < 255)
    return _encode(pixels.repeat(zoom[0], 1).repeat(zoom[1], 0))


def _painted(bitmap: Any, legend: Legend | None) -> HostArray:
    import js

    zoom = -(-_SMALLEST_HEAT_MAP // max(bitmap.width, bitmap.height)) if legend else 1
    width, height = bitmap.width * zoom, bitmap.height * zoom
    size = (max(width, _SMALLEST_HEAT_MAP), height + _LEGEND_HEIGHT) if legend else (width, height)
    pen = js.OffscreenCanvas.new(*size).getContext("2d")
    pen.imageSmoothingEnabled = False
    pen.drawImage(bitmap, 0, 0, width, height)
    bitmap.close()
    if legend:
        _paint_legend(pen, legend, size[0], height)
    return np.asarray(pen.getImageData(0, 0, *size).data.to_memoryview()).reshape(*size[::-1], 4)


def _paint_legend(pen: Any, legend: Legend, width: int, top: int) -> None:
    gradient = pen.createLinearGradient(0, 0, width, 0)
    colours = legend.palette.hex(" ", 3).split()
    for number, colour in enumerate(colours):
        gradient.addColorStop(number / (len(colours) - 1), f"#{colour}")
    pen.fillStyle = gradient
    pen.fillRect(0, top + 6, width, 12)
    pen.fillStyle, pen.font = INK, FONT
    pen.fillText(legend.low, 2, top + 32)
    pen.textAlign = "right"
    pen.fillText(legend.high, width - 2, top + 32)


def _encode(pixels: HostArray) -> bytes:
    def chunk(content: bytes) -> bytes:
        return struct.pack(">I", len(content) - 4) + content + zlib.crc32(content).to_bytes(4)

    height, width, _ = pixels.shape
    # Each row starts with its filter type, and type 0 is none.
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))
    header = struct.pack(">4sIIBBBBB", b"IHDR", width, height, 8, 6, 0, 0, 0)
    parts = (header, b"IDAT" + zlib.compress(rows.data, 3), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts))
