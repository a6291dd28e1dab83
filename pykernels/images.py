"""The browser's own images and canvases."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from .browser import to_javascript
from .dtypes import HostArray, Shape

# A source is known by the first of these that it has: a video's `width` is only its layout.
_SIZE_PROPERTIES = (
    ("videoHeight", "videoWidth"),
    ("naturalHeight", "naturalWidth"),
    ("displayHeight", "displayWidth"),
    ("height", "width"),
)
_SOURCES = "an ImageBitmap, ImageData, VideoFrame, canvas, or image or video element"


def source_size(source: Any) -> Shape:
    """The height and width of a JavaScript image source."""
    if hasattr(source, "js_id"):
        for height, width in _SIZE_PROPERTIES:
            if hasattr(source, height) and hasattr(source, width):
                return getattr(source, height), getattr(source, width)
    raise TypeError(f"pixels come from {_SOURCES}, not {type(source).__name__}")


def at_layout_size(source: Any) -> Any:
    """An image element drawn at its `width` and `height`. Other sources stay as they are."""
    if not hasattr(source, "naturalWidth") or source_size(source) == (source.height, source.width):
        return source
    return on_a_canvas(source, source.height, source.width)


def is_video(source: Any) -> bool:
    return hasattr(source, "videoWidth") or hasattr(source, "displayWidth")


def on_a_canvas(source: Any, height: int, width: int) -> Any:
    import js

    canvas = js.OffscreenCanvas.new(width, height)
    canvas.getContext("2d").drawImage(source, 0, 0, width, height)
    return canvas


def as_uploadable(source: Any) -> Any:
    """TensorFlow.js also takes a plain {data, width, height}."""
    import js

    if not hasattr(source, "data") or (hasattr(source, "colorSpace") and source.data.length):
        return source
    data = source.data
    clamped = js.Uint8ClampedArray.new(data.buffer, data.byteOffset, data.byteLength)
    return js.ImageData.new(clamped, source.width, source.height)


def to_image_data(rgba: HostArray) -> Any:
    import js

    height, width, _ = rgba.shape
    image_data = js.ImageData.new(width, height)
    image_data.data.assign(rgba.reshape(-1))
    return image_data


def paint(canvas: Any, image_data: Any, attributes: Mapping[str, Any] = {}) -> None:
    """Give a canvas the size and the content of an ImageData."""
    if not hasattr(canvas, "getContext"):
        raise TypeError(f"expected a canvas or an OffscreenCanvas, not {canvas!r}")
    context = canvas.getContext("2d", to_javascript(dict(attributes)))
    if not context:
        raise ValueError("this canvas already has a context that is not 2d; use another canvas")
    if (canvas.width, canvas.height) != (image_data.width, image_data.height):
        canvas.width, canvas.height = image_data.width, image_data.height
    context.putImageData(image_data, 0, 0)


@contextlib.contextmanager
def reading_pixels() -> Iterator[None]:
    """Restates what the browser says of an image that it cannot read."""
    from pyodide.ffi import JsException

    try:
        yield
    except JsException as error:
        kind = TypeError if error.name == "TypeError" else ValueError
        raise kind(f"the browser cannot read these pixels as {_SOURCES}: {error}") from None
