import pytest
from playwright.sync_api import expect

IMPORTS = "import pykernels as gpu\nfrom pykernels import cuda\n"


@pytest.mark.slow
def test_completion_follows_imports_and_offers_keywords(visitor):
    for typed, offered in [
        ("gpu.ndimage.gaussian_f", "gaussian_filter"),
        ("cuda.atomic.ma", "max"),
        ("print(f'{gpu.add.red", "reduceat"),
        ("from pykernels.nn import relu, softm", "softmax"),
        ("from pykernels import (jit,\nvma", "vmap"),
        ("import pykernels.lina", "linalg"),
        ("from pykernels.linalg import *\nchol", "cholesky"),
        ("gpu.sum(gpu.ones((2, 3)), keep", "keepdims="),
    ]:
        visitor.write(IMPORTS + typed[:-1])
        visitor.page.keyboard.type(typed[-1])
        expect(visitor.page.get_by_role("option", name=offered, exact=True), typed).to_be_visible()


@pytest.mark.slow
def test_help_comes_while_typing_by_hovering_and_by_f1(visitor):
    hint, keyboard = visitor.page.locator(".hint"), visitor.page.keyboard
    visitor.write(IMPORTS + "gpu.nn.conv2d")
    keyboard.type("(1, (2, 3)")
    expect(hint.locator(".meant")).to_have_text("filters")
    keyboard.type(", groups=1")
    expect(hint.locator(".meant")).to_have_text("groups=1")
    keyboard.type(")")
    expect(hint).to_have_count(0)

    visitor.editor.get_by_text("conv2d").hover()
    expect(hint).to_contain_text("dilation: The step between a window's taps.")
    visitor.page.mouse.move(0, 0)
    visitor.write(IMPORTS + "cuda.grid ")
    keyboard.press("ArrowLeft")
    keyboard.press("F1")
    expect(hint.locator("code")).to_have_text("cuda.grid(ndim)")
    keyboard.press("Escape")
    expect(hint).to_have_count(0)
