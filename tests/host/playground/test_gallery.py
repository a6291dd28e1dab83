import re

import numpy as np
import onnx.parser
import pytest
from playwright.sync_api import expect
from skimage import data

from pykernels.host.cache import PROJECT_ROOT
from pykernels.host.playground import list_examples

from .visitor import encode, on

EXAMPLES = PROJECT_ROOT / "webapp" / "examples"
IDS = [example["id"] for example in list_examples()]
QUICK = [("webgpu", id) for id in ("glsl_kernel", "life", "tour/5_lrn")]


def is_a_picture(pixels):
    is_nan = (pixels == [255, 0, 255, 255]).all(-1)
    return len(np.unique(pixels.view(np.uint32))) > 2 and is_nan.mean() < 0.3


@on("webgl", "webgpu")
def test_a_dropped_photograph_opens_in_the_photo_pipeline(visitor, assert_stylized):
    visitor.choose("exercises/01_map")
    visitor.after(visitor.give, "drop", {"cat.png": encode(data.chelsea())})
    assert_stylized(visitor.pixels()[..., :3], data.chelsea())


@on("webgl", "webgpu")
def test_a_dropped_model_classifies_a_dropped_picture(visitor):
    model = onnx.parser.parse_model(
        """<ir_version: 10, opset_import: ["": 21]>
        mean_colour (float[N, 3, 8, 8] x) => (float[N, 3, 1, 1] y) { y = GlobalAveragePool(x) }"""
    )
    visitor.choose("exercises/01_map")
    files = {"colour.onnx": model.SerializeToString(), "names.txt": b"red\ngreen\nblue"}
    assert visitor.after(visitor.give, "drop", files) == "done"
    expect(visitor.notice).to_contain_text("a model of x: float32[N, 3, 8, 8]")
    colour = np.uint8([100, 200, 50])
    visitor.after(visitor.give, "drop", {"green.png": encode(np.tile(colour, (30, 40, 1)))})
    powers = np.exp((colour - [123.7, 116.3, 103.5]) / [58.4, 57.1, 57.4])
    red, green, blue = powers / powers.sum()
    expect(visitor.output).to_have_text(f"{green:.1%} green {red:.1%} red {blue:.1%} blue")


@pytest.mark.parametrize(
    ("visitor", "example"),
    [
        pytest.param(kind, id, marks=() if (kind, id) in QUICK else pytest.mark.slow)
        for kind in ("webgl", "webgpu")
        for id in IDS
        if not id.startswith(("exercises/", "threads/"))
    ],
    indirect=["visitor"],
)
def test_an_example_draws_a_picture(visitor, example):
    state = visitor.choose(example)
    assert state != "failed", visitor.output.text_content()
    if state == "animating":
        if example == "photo_filters":
            visitor.page.get_by_role("combobox", name="filter").select_option("sketch")
        canvas = visitor.figures.locator("canvas").first
        before = canvas.evaluate("canvas => canvas.toDataURL()")
        visitor.page.wait_for_function(
            "([canvas, before]) => canvas.toDataURL() !== before",
            arg=[canvas.element_handle(), before],
            polling=200,
        )
        visitor.press("Stop")
        assert visitor.wait_for("stopped", "failed") == "stopped"
    assert is_a_picture(visitor.pixels())


@pytest.mark.slow
@pytest.mark.parametrize("example", ["silk", "life", "reaction_diffusion", "tour/5_lrn"])
@on("webgl", "webgpu")
def test_an_example_matches_numpy(visitor, example):
    visitor.write((EXAMPLES / f"{example}.py").read_text("utf-8").replace("= 512", "= 64"))
    visitor.after(visitor.press, "Check against NumPy")
    expect(visitor.notice).to_contain_text("Matches NumPy")


@pytest.mark.slow
@on("webgl")
def test_the_slime_mould_says_what_it_needs(visitor):
    visitor.choose("slime")
    expect(visitor.output).to_contain_text("needs WebGPU")
    visitor.press("Stop")
    visitor.wait_for("stopped")


@pytest.mark.slow
@on("webgl", "webgpu")
def test_the_manuals_example(visitor):
    manual = (PROJECT_ROOT / "docs" / "playground.md").read_text("utf-8")
    visitor.run(re.search("```python\n(.*?)```", manual, re.DOTALL)[1], "animating")
    expect(visitor.figures).to_have_count(3)
    assert all(is_a_picture(visitor.pixels(figure)) for figure in range(3))
