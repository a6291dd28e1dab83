"""The page's side of the exercises. tests/pure/test_courses.py judges every answer."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from .visitor import on

STORED = json.loads(Path(__file__).with_name("formats.json").read_text("utf-8"))["exercises"]


@pytest.mark.slow
@on("webgl", "webgpu")
def test_help_leads_to_a_solved_exercise(visitor, request):
    page, verdict = visitor.page, visitor.page.locator("#verdict")
    page.evaluate("items => Object.assign(localStorage, items)", STORED["items"])
    visitor.choose("exercises/06_stencil")
    visitor.write(STORED["stencil"])
    visitor.after(visitor.press, "Run")
    expect(visitor.output).to_have_text("Solved!")  # an earlier release's file checks itself
    expect(verdict).to_contain_text("Solved.")

    visitor.choose("threads/05_halo")
    expect(verdict.get_by_role("columnheader")).to_have_text(["Element", "Expected", "Got"])
    expect(verdict.get_by_title("heights[9]: read by thread 9", exact=True)).to_have_text("9")
    assert "solution" not in verdict.text_content()
    visitor.press("Show a hint")
    visitor.press("Show a solution")
    body = verdict.locator(".help pre").text_content()
    visitor.write(
        f"from pykernels import cuda\n@cuda.jit\ndef taller_ahead(counts, heights):\n{body}"
    )
    visitor.after(visitor.press, "Run")
    on_gpu = " and on the GPU" * (request.node.callspec.params["visitor"] == "webgpu")
    expect(verdict).to_contain_text(f"Solved. Right in simulate{on_gpu}, with no race.")
    expect(verdict.get_by_title("heights[9]: read by threads 1, 9")).to_have_text("×2")  # noqa: RUF001
    solved = visitor.menu.locator("option", has_text="✓")
    expect(solved).to_have_text(["2. Zip ✓", "6. Stencil ✓", "5. Halo ✓"])

    visitor.after(visitor.press, "Next exercise")
    expect(verdict).to_contain_text("16 shared reads")
