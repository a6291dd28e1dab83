"""The recipes for pages, with the built wheel, on a plain web host."""

import itertools

import numpy as np
import pytest
from playwright.sync_api import expect

from .hosting import PHOTO, assert_gradient, pixels_of

pytestmark = pytest.mark.slow

ANIMATED = ["page.html", "worker.html", "pyscript.html"]


@pytest.mark.parametrize(
    ("recipe", "setting"),
    [("page.html", "no init"), *itertools.product(ANIMATED, ["hardware", "no init or JSPI"])],
)
def test_a_slider_drives_an_animation(page, url, recipe, asked_of_index):
    page.goto(url + recipe)
    canvas = page.locator("figure canvas")
    assert_gradient(canvas.evaluate("canvas => canvas.toDataURL()"), 51)
    assert not page.evaluate("crossOriginIsolated")

    page.get_by_role("slider", name="blue").fill("0.8")
    canvas.hover()
    expect(page.locator("figcaption")).to_contain_text(", 0.8")
    assert_gradient(canvas.evaluate("canvas => canvas.toDataURL()"), 204)
    assert asked_of_index() == set()


@pytest.mark.parametrize("setting", ["hardware", "no JSPI", "no init"])
def test_javascript_hands_in_and_gets_back(page, url, asked_of_index):
    page.goto(f"{url}exchange.html")
    expect(page.locator("output")).to_have_text("Float32Array 1,3,6")
    drawn = page.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    np.testing.assert_array_equal(pixels_of(drawn), 255 - PHOTO)
    assert asked_of_index() == set()
