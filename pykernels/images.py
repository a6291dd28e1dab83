"""The browser's own images and canvases."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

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


def upright(source: Any) -> Any:
    return on_a_canvas(source, *source_size(source)) if _is_turned(source) else source


def is_video(source: Any) -> bool:
    return hasattr(source, "videoWidth") or hasattr(source, "displayWidth")


def on_a_canvas(source: Any, height: int, width: int) -> Any:
    import js

    canvas = js.OffscreenCanvas.new(width, height)
    canvas.getContext("2d").drawImage(source, 0, 0, width, height)
    return canvas


@contextlib.contextmanager
def with_straight_alpha(source: Any) -> Iterator[Any]:
    """WebGL takes an ImageBitmap as it is stored, and nothing says if that is premultiplied."""
    import js

    is_bitmap = source.constructor.name == "ImageBitmap"
    if is_bitmap and _frames_know_their_alpha():
        frame = js.VideoFrame.new(source, to_javascript({"timestamp": 0}))
        with contextlib.closing(frame):
            yield _straightened(source) if _is_turned(frame) else frame
    elif is_bitmap or (_format_of(source) in ("RGBA", "BGRA") and not _frames_know_their_alpha()):
        yield _straightened(source)
    else:
        yield source


def _straightened(source: Any) -> Any:
    """Tells from a bitmap's or a frame's bytes whether it is premultiplied."""
    height, width = source_size(source)
    canvas = on_a_canvas(source, height, width)
    if _pixels_of(canvas.getContext("2d").getImageData(0, 0, width, height))[:, 3].min() == 255:
        return source
    stored = through_webgl(source, premultiplied=True)
    pixels = _pixels_of(stored)
    if _format_of(source) == "RGBA" or (pixels > pixels[:, 3:]).any():
        return stored
    # A canvas premultiplies what was not, which changes and rounds it.
    drawn = _pixels_of(through_webgl(canvas, premultiplied=True))
    return canvas if np.array_equal(drawn, pixels) else stored


def _format_of(source: Any) -> str | None:
    """In Firefox, a frame of a canvas is BGRA, so one that is RGBA was made from straight bytes."""
    return getattr(source, "format", None)


def _is_turned(source: Any) -> bool:
    """Uploads ignore a VideoFrame's orientation, which it may have from a photograph's EXIF."""
    return bool(getattr(source, "rotation", 0) or getattr(source, "flip", False))


@functools.cache
def _frames_know_their_alpha() -> bool:
    """Firefox takes every VideoFrame to be premultiplied."""
    import js

    if not hasattr(js, "VideoFrame"):
        return False
    layout = to_javascript({"format": "RGBA", "codedWidth": 1, "codedHeight": 1, "timestamp": 0})
    with contextlib.closing(js.VideoFrame.new(js.Uint8Array.of(100, 0, 0, 128), layout)) as frame:
        return bool(abs(through_webgl(frame).data[0] - 100) <= 2)


def through_webgl(source: Any, *, premultiplied: bool = False) -> Any:
    """An ImageData of what WebGL makes of a source, or where there is no WebGL, a 2D canvas."""
    import js

    height, width = source_size(source)
    if not (gl := js.OffscreenCanvas.new(1, 1).getContext("webgl2")):
        return on_a_canvas(source, height, width).getContext("2d").getImageData(0, 0, width, height)
    try:
        gl.bindTexture(gl.TEXTURE_2D, texture := gl.createTexture())
        gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, premultiplied)
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, source)
        gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer())
        gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0)
        pixels = js.ImageData.new(width, height)
        gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels.data)
        if code := gl.getError():
            raise ValueError(f"the browser cannot read these pixels: WebGL error {code:#x}")
        return pixels
    finally:
        if extension := gl.getExtension("WEBGL_lose_context"):  # a worker may hold only four
            extension.loseContext()


def _pixels_of(image_data: Any) -> HostArray:
    return np.asarray(image_data.data.to_memoryview()).reshape(-1, 4)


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
