import re

import numpy as np
import pytest
from playwright.sync_api import expect
from skimage import data

from pykernels.host.cache import PROJECT_ROOT
from pykernels.host.playground import list_examples

from .visitor import encode, on

IDS = [example["id"] for example in list_examples()]
QUICK = [("webgpu", id) for id in ("glsl_kernel", "life", "tour/5_lrn")]
UNCHECKED = {  # what each uses, and NumPy lacks
    "classify": "pk.nn.avg_pool",
    "count_objects": "pk.ndimage",
    "fit_drawing": "pk.optim",
    "glsl_kernel": "pk.Program",
    "learn_picture": "pk.optim",
    "slime": "pk.cuda",
}


def is_a_picture(pixels):
    is_nan = (pixels == [255, 0, 255, 255]).all(-1)
    return len(np.unique(pixels.view(np.uint32))) > 2 and is_nan.mean() < 0.3


@on("webgl", "webgpu")
def test_a_dropped_photograph_opens_in_the_photo_pipeline(visitor, assert_stylized):
    visitor.choose("exercises/01_map")
    visitor.after(visitor.give, "drop", {"cat.png": encode(data.chelsea())})
    assert_stylized(visitor.pixels()[..., :3], data.chelsea())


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
def test_an_example_draws_a_picture_and_matches_numpy(visitor, example, request):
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

    button = visitor.page.get_by_role("button", name="Check against NumPy")
    expect(button).to_have_count(int(example not in UNCHECKED))
    if example in UNCHECKED:
        visitor.press("Why no NumPy check?")
        expect(visitor.notice).to_contain_text(f"NumPy has nothing like {UNCHECKED[example]}")
    elif request.node.callspec.params["visitor"] == "webgl":  # once is enough, as it takes a second
        visitor.after(button.click)
        assert visitor.notice.text_content().startswith("Matches"), visitor.notice.text_content()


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
