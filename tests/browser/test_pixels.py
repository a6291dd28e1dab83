import js
import numpy as np
import pytest
from pyodide.ffi import run_sync, to_js
from support import assert_identical, sample

import pykernels as pk

RGBA = sample((5, 7, 4), np.uint8)
OPAQUE = RGBA | np.uint8([0, 0, 0, 255])  # a canvas premultiplies, which rounds other colours


def image_data(rgba):
    result = js.ImageData.new(rgba.shape[1], rgba.shape[0])
    result.data.assign(rgba.ravel())
    return result


def canvas_of(rgba):
    canvas = js.OffscreenCanvas.new(rgba.shape[1], rgba.shape[0])
    canvas.getContext("2d").putImageData(image_data(rgba), 0, 0)
    return canvas


def bytes_of(data):
    return np.asarray(data.data.to_memoryview()).reshape(data.height, data.width, 4)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_channels(channels):
    assert_identical(pk.image.from_pixels(image_data(RGBA), channels), RGBA[..., :channels])


def options(**fields):
    return to_js(fields, dict_converter=js.Object.fromEntries)


def bitmap_of(rgba, alpha):
    return run_sync(js.createImageBitmap(image_data(rgba), options(premultiplyAlpha=alpha)))


def frame_of(pixels, format="RGBA"):
    layout = options(format=format, codedWidth=7, codedHeight=5, timestamp=0)
    return js.VideoFrame.new(image_data(pixels).data, layout)


def frame_of_a_webgl_canvas():
    gl = js.OffscreenCanvas.new(1, 1).getContext("webgl2")
    gl.clearColor(0.4, 0.2, 0.1, 0.5)
    gl.clear(gl.COLOR_BUFFER_BIT)
    frame = js.VideoFrame.new(gl.canvas, options(timestamp=0))
    gl.getExtension("WEBGL_lose_context").loseContext()
    return frame


def test_a_frame_is_premultiplied_if_a_canvas_made_it_and_not_if_bytes_did():
    dark = np.minimum(RGBA, RGBA[..., 3:]) | np.uint8([0, 0, 0, 128])  # it could be either
    for frame, expected in [
        (frame_of(dark), dark),
        (frame_of_a_webgl_canvas(), [204, 102, 51, 128]),
    ]:
        assert abs(pk.image.from_pixels(frame, 4).numpy() - np.int32(expected)).max() <= 2
        frame.close()


@pytest.mark.parametrize(
    "make",
    [
        lambda: bitmap_of(RGBA, "default"),
        lambda: bitmap_of(RGBA, "premultiply"),
        lambda: canvas_of(RGBA).transferToImageBitmap(),
        lambda: js.VideoFrame.new(canvas_of(RGBA), options(timestamp=0)),
        lambda: js.VideoFrame.new(bitmap_of(RGBA, "none"), options(timestamp=0)),
        lambda: frame_of(RGBA),
        lambda: frame_of(RGBA[..., [2, 1, 0, 3]], "BGRA"),
        lambda: run_sync(js.createImageBitmap(frame_of(RGBA))),
    ],
    ids=["default", "premultiplied", "transferred", "frame", "straight", "RGBA", "BGRA", "of RGBA"],
)
def test_translucent_pixels_keep_their_colours(make):
    pixels = pk.image.from_pixels(source := make(), 4).numpy().astype(int)
    source.close()
    np.testing.assert_array_equal(pixels[..., 3], RGBA[..., 3])
    # Premultiplying rounds a colour to steps of 255 / alpha, and dividing rounds it again.
    assert (abs(pixels - RGBA) * RGBA[..., 3:] <= 2 * 255).all()


def test_a_bitmap_that_is_not_premultiplied_keeps_every_byte():
    assert_identical(pk.image.from_pixels(bitmap_of(RGBA, "none"), 4), RGBA)


def test_each_source_is_taken_as_it_is_at_the_call():
    canvas = canvas_of(OPAQUE)
    frame = js.VideoFrame.new(canvas, options(timestamp=0))
    bitmap = canvas_of(OPAQUE).transferToImageBitmap()
    images = [pk.image.from_pixels(source) for source in (canvas, frame, bitmap)]
    canvas.getContext("2d").clearRect(0, 0, 7, 5)
    frame.close()
    bitmap.close()
    for image in images:
        assert_identical(image, OPAQUE[..., :3])


def test_an_image_of_several_layers():
    rgba = sample((90, 101, 4), np.uint8)
    with pk.flags.override(WEBGL_MAX_TEXTURE_SIZE=64):
        assert_identical(pk.image.from_pixels(image_data(rgba)), rgba[..., :3])


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        (RGBA, RGBA),
        (RGBA[..., :3] / 255, OPAQUE),
        ([[-1, 0.5, 2, np.nan]], [[[level] * 3 + [255] for level in (0, 128, 255, 0)]]),
        ([[[-5, 7, 300]]], [[[0, 7, 255, 255]]]),
        ([[True]], [[[255] * 4]]),
    ],
)
def test_to_pixels(image, expected):
    np.testing.assert_array_equal(bytes_of(pk.image.to_pixels(image)), expected)


def test_to_pixels_sizes_and_paints_a_canvas():
    canvas = js.OffscreenCanvas.new(1, 1)
    pk.image.to_pixels(OPAQUE, canvas)
    painted = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
    np.testing.assert_array_equal(bytes_of(painted), OPAQUE)


def closed_bitmap():
    bitmap = canvas_of(OPAQUE).transferToImageBitmap()
    bitmap.close()
    return bitmap


def taken_canvas():
    canvas = js.OffscreenCanvas.new(1, 1)
    canvas.getContext("bitmaprenderer")
    return canvas


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pk.image.from_pixels(RGBA), TypeError, "ImageBitmap.* not ndarray"),
        (lambda: pk.image.from_pixels(js.DOMRect.new(0, 0, 2, 2)), TypeError, "cannot read"),
        (lambda: pk.image.from_pixels(closed_bitmap()), ValueError, "closed"),
        (lambda: pk.image.from_pixels(image_data(RGBA), 5), ValueError, "1 to 4, not 5"),
        (lambda: pk.image.from_pixels(js.ImageData.new(70_000, 1)), ValueError, "pixels a side"),
        (pk.jit(lambda: pk.image.from_pixels(image_data(RGBA))), pk.TracedValueError, "outside"),
        (lambda: pk.image.to_pixels(RGBA[..., :2]), ValueError, "1, 3 or 4 channels"),
        (lambda: pk.image.to_pixels(RGBA, "screen"), TypeError, "expected a canvas"),
        (lambda: pk.image.to_pixels(RGBA, taken_canvas()), ValueError, "not 2d"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(("rotation", "flip"), [(90, False), (180, False), (0, True)])
def test_a_turned_frame_and_its_bitmap_arrive_as_the_browser_draws_them(rotation, flip):
    frame = js.VideoFrame.new(canvas_of(OPAQUE), options(timestamp=0, rotation=rotation, flip=flip))
    expected = OPAQUE
    if hasattr(frame, "rotation"):  # Firefox has no such option
        expected = np.rot90(OPAQUE, -rotation // 90)[:, :: -1 if flip else 1]
    for source in (frame, run_sync(js.createImageBitmap(frame))):
        assert_identical(pk.image.from_pixels(source, 4), expected)
        source.close()
