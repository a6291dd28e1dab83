import re

import pytest
from playwright.sync_api import expect

from .visitor import on

CHAIN = "x = pk.asarray(np.arange(64, dtype='f4').reshape(8, 8))\npk.eval(pk.clip(x.T * 2, 0, 999))"
KERNEL = """
@pk.kernel
def halve(x):
    i = pk.index()
    half = x[i] * 0.5
    return half + 3.25
pk.eval(halve(np.ones(8, np.float32)))
"""


def inspect(visitor, code):
    visitor.run(code)
    visitor.after(visitor.page.get_by_role("tab", name="Inspector").click)
    return visitor.page.get_by_role("list", name="Draws").get_by_role("button")


@on("webgl", "webgpu", "hardware")
def test_each_draw_is_listed_and_the_switches_change_them(visitor):
    draws, glsl = inspect(visitor, CHAIN), visitor.page.get_by_label("Generated GLSL")
    expect(draws).to_have_text(
        [re.compile(r".*multiply, clip[\d.]+ ms\(8, 8\) float32 → \(8, 8\) float32256 B in, 256 B")]
    )
    corners = draws.locator("canvas").evaluate(
        """thumbnail => {
          const pen = new OffscreenCanvas(8, 8).getContext("2d");
          pen.drawImage(thumbnail, 0, 0, 8, 8);
          return [0, 7].map((at) => [...pen.getImageData(at, at, 1, 1).data]);
        }"""
    )
    assert corners == [[0x44, 0x01, 0x54, 255], [0xFD, 0xE7, 0x25, 255]]

    for name, count in (("Fusion", 2), ("Packing", 1), ("Shape uniforms", 1)):
        source, switch = glsl.text_content(), visitor.page.get_by_role("switch", name=name)
        visitor.after(switch.uncheck)
        expect(draws).to_have_count(count)
        expect(visitor.page.locator("#totals")).to_contain_text("Before the switch: 1 draw in")
        assert glsl.text_content() != source
        visitor.after(switch.check)


@pytest.mark.slow
def test_an_animation_goes_on_and_its_present_frame_is_listed(visitor):
    code = (
        "x = pk.asarray(np.ones((2, 2, 3), 'f4'))\n"
        "print('begun', np.random.rand())\n"
        "step = pk.jit(lambda x, f: f(x) * 0.5)\n"
        "pk.animate(lambda now: step(x, pk.menu('f', [pk.negative, pk.floor])))"
    )
    printed, page = visitor.run(code, "animating"), visitor.page
    draws, totals = page.get_by_role("list", name="Draws"), page.locator("#totals")
    page.get_by_role("tab", name="Inspector").click()
    expect(draws).to_contain_text("negative, multiply")
    page.get_by_role("tab", name="Result").click()
    visitor.press("Pause")
    page.get_by_role("combobox", name="f", exact=True).select_option("floor")
    page.get_by_role("tab", name="Inspector").click()
    expect(draws).to_contain_text("floor, multiply")
    assert visitor.output.text_content() == printed

    page.get_by_role("switch", name="Fusion").uncheck()
    expect(totals).to_contain_text(re.compile("One frame: 2 draws.* Before the switch: 1 draw"))

    page.get_by_role("tab", name="Result").click()
    printed = visitor.run(code, "animating")
    visitor.after(visitor.press, "Stop", states=["stopped"])
    page.get_by_role("tab", name="Inspector").click()
    expect(totals).to_contain_text("not recorded")
    expect(draws).to_be_empty()
    expect(visitor.status).to_have_text("Stopped")


@on("webgl", "webgpu")
def test_float64_work_is_marked_and_readable(visitor):
    draws = inspect(visitor, "pk.eval(-pk.asarray(np.eye(4)))")
    expect(draws.locator("mark")).to_have_text(["float64"])
    expect(visitor.page.locator("#totals")).to_contain_text("dtype=pk.float32")
    expect(visitor.page.get_by_label("Generated GLSL")).to_contain_text("dvec2")


@on("webgl", "webgpu")
def test_glsl_and_python_lines_point_at_each_other(visitor):
    inspect(visitor, KERNEL)
    glsl = visitor.page.get_by_label("Generated GLSL")
    glsl.locator("div", has_text="3.25").hover()
    expect(visitor.editor.locator(".linked")).to_have_text("return half + 3.25")
    visitor.editor.locator(".cm-line", has_text="half = ").click()
    expect(glsl.locator(".linked").last).to_contain_text("0.5")
    expect(glsl.locator(".linked", has_text="3.25")).to_have_count(0)


@on("webgpu")
def test_wgsl_is_beside_glsl_and_points_at_python_too(visitor):
    inspect(visitor, KERNEL)
    glsl, wgsl = (visitor.page.get_by_label(f"Generated {name}") for name in ("GLSL", "WGSL"))
    visitor.page.get_by_role("radio", name="WGSL").check()
    expect(glsl).to_be_hidden()
    expect(wgsl).to_contain_text("@compute")
    wgsl.locator("div", has_text="3.25").first.hover()
    expect(visitor.editor.locator(".linked")).to_have_text("return half + 3.25")

    visitor.page.set_viewport_size({"width": 1920, "height": 800})
    visitor.editor.locator(".cm-line", has_text="half = ").click()
    for listing in (glsl, wgsl):
        expect(listing.locator(".linked").last).to_contain_text("0.5")
        expect(listing.locator(".linked").first).to_be_in_viewport()
    visitor.page.set_viewport_size({"width": 1280, "height": 800})
    visitor.page.get_by_role("radio", name="GLSL").check()
