import io

import numpy as np
import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect
from skimage import data

from .visitor import encode, on

PHOTO = data.chelsea()[100:160, 150:240]
SHOW = "x = pk.picture(alpha=True)\nprint(x.shape)\npk.show(x)"


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6  # orientation: a quarter turn
    return encode(PHOTO, "JPEG", exif=exif, subsampling=0)


def saved(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def test_a_picture_arrives_as_pillow_reads_it(visitor):
    visitor.run(SHOW)
    for how, name, content in [
        ("drop", "photo.png", encode(PHOTO)),
        ("paste", "grey.png", encode(PHOTO[..., 0])),
        ("drop", "alpha.png", encode(np.dstack([PHOTO, PHOTO[::-1, :, 0]]))),
        ("drop", "turned.jpg", turned()),
        ("paste", "photo.webp", encode(PHOTO, "WEBP", lossless=True)),
    ]:
        assert visitor.after(visitor.give, how, {name: content}) == "done", name
        expected = ImageOps.exif_transpose(Image.open(io.BytesIO(content))).convert("RGBA")
        actual = np.load(io.BytesIO(visitor.download("Save .npy"))).astype(int)
        np.testing.assert_allclose(actual, expected, atol=2 * name.endswith(".jpg"), err_msg=name)


@on("webgl", "webgpu")
def test_the_default_picture_comes_back(visitor):
    first = visitor.run("x = pk.picture(max_side=32)\nprint(x.shape, x.sum().item())")
    visitor.after(visitor.give, "drop", {"photo.png": encode(PHOTO)})
    assert visitor.output.text_content() != first
    visitor.after(visitor.press, "Default picture")
    assert visitor.output.text_content() == first
    expect(visitor.page.get_by_role("button", name="Default picture")).to_be_hidden()


@pytest.mark.slow
@on("webgl", "webgpu")
def test_a_picture_of_24_megapixels(visitor):
    large = np.zeros((4000, 6000, 3), np.uint8)
    large[-1, -1] = 1, 2, 3
    visitor.run("x = pk.picture()\nprint(x.shape, x[-1, -1].tolist())\npk.show(x)")
    visitor.after(visitor.give, "drop", {"large.png": encode(large, compress_level=1)})
    expect(visitor.output).to_have_text("(4000, 6000, 3) [1, 2, 3]")
    expect(visitor.figures.locator("canvas")).to_have_attribute("width", "6000")


@on("webgl", "hardware")
def test_the_webcam_gives_new_frames(visitor):
    code = (
        "seen = set()\n"
        "def frame(now):\n"
        "    x = pk.picture()\n"
        "    if x.shape == (480, 640, 3): seen.add(x.numpy().tobytes())\n"
        "    if len(seen) == 3: print('three frames')\n"
        "pk.animate(frame)"
    )
    visitor.run(code, "animating")
    visitor.press("Webcam")
    expect(visitor.output).to_contain_text("three frames")
    visitor.press("Stop")
    expect(visitor.page.get_by_role("button", name="Webcam", pressed=False)).to_be_visible()


def test_an_unreadable_file_gets_a_message(visitor):
    for name, content in {
        "cut.jpg": encode(PHOTO, "JPEG")[:100],
        "cut.npy": saved(PHOTO)[:200],
        "pickled.npy": saved(np.array([{}])),
        "noise.onnx": encode(PHOTO),
        "empty.bin": b"",
        "latin.py": "é".encode("latin-1"),
    }.items():
        visitor.give("drop", {name: content})
        expect(visitor.page.locator("#notice.bad")).to_contain_text(name)


def test_an_array_is_opened_by_its_name(visitor):
    with visitor.page.expect_file_chooser() as pending:
        visitor.press("Open file")
    pending.value.set_files({"name": "my cat.npy", "mimeType": "", "buffer": saved(PHOTO)})
    expect(visitor.notice).to_contain_text("uint8 of shape (60, 90, 3)")
    visitor.run("pk.show(np.load('my cat.npy'))")
    np.testing.assert_array_equal(visitor.pixels()[..., :3], PHOTO)
