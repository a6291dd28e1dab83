import re

import pytest
from disguises import NO_WEBGPU
from playwright.sync_api import expect

from pykernels.host.server import serving

from .accessibility import violations
from .visitor import disguised

PAGE = "webapp/benchmark/index.html"
TIME = r"[\d.,]+ m?s"
SPEED = r"(?!1\u00d7)([\d.,]+\u00d7 (faster|slower)|About as fast)"
GPU = rf"{SPEED} \({TIME}; with copies {TIME}\)"


@pytest.mark.slow
def test_both_back_ends_are_measured_and_the_result_is_copied(newcomer, url):
    visitor = newcomer(permissions=["clipboard-read", "clipboard-write"])
    page = visitor.page
    page.goto(url + PAGE)
    page.get_by_label("Size").select_option("Small arrays")
    visitor.press("Measure")
    expect(visitor.status).to_have_text("Done")
    visitor.press("Copy result")
    expect(visitor.status).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    row = rf"^\| .*, (32|64) . \1 \| {TIME} \| {GPU} \| {GPU} \| {SPEED} \|$"
    assert len(re.findall(row, copied, re.MULTILINE)) == 9, copied
    for name in ("WebGL2", "WebGPU"):
        is_software = "SwiftShader" in re.search(f"^- {name}: .+", copied, re.MULTILINE)[0]
        for text in (copied, page.get_by_role("alert").text_content()):
            assert (f"{name} runs on a software renderer" in text) == is_software
    assert violations(page) == []


@pytest.mark.slow
def test_a_missing_back_end_is_explained(newcomer):
    visitor = newcomer()
    with serving(disguised(NO_WEBGPU)) as url:
        visitor.page.goto(url + PAGE)
        reason = "WebGPU is not measured, because this browser has no WebGPU"
        expect(visitor.page.get_by_role("alert")).to_contain_text(reason)
        assert len(visitor.page.workers) == 1
        visitor.page.close()
