"""The recipes for JupyterLite and marimo. A visit is slow, so each one checks many things."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from pykernels.host.cache import CACHE

from .distribution import write_marimo_distribution
from .hosting import assert_gradient
from .recipes import RECIPES

pytestmark = pytest.mark.slow

POINTED_AT = """\
def draw(now):
    if pk.toggle("fail"):
        raise ValueError("asked to fail")
    if now.pointer.down:
        print(f"pressed at {now.pointer.x:.1f}, read {pk.arange(5).sum().item()}")
    return gradient(pk.menu("shade", [0.4, 0.6]), shape=(256, 256))

started = pk.animate(draw)"""
RUN_AGAIN = """\
pk.show(gradient(0.4, shape=(256, 256)), title="still")
level = pk.slider("level", 0, 1, 0.2, step=0.2)
print(f"level is {level:.1f}")
pk.show(gradient(level, shape=(256, 256)), title="following")"""
TWICE = 'f"twice is {2 * level:.1f}"'
AWAITED = """\
try:
    await pk.animate(lambda now: 1 / (not pk.toggle("go on")) and None)
except ZeroDivisionError:
    print("went on")"""


def build(recipe, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "UV_CACHE_DIR": str(CACHE / "uv")}
    environment["MARIMO_SKIP_UPDATE_CHECK"] = "1"
    subprocess.run(["sh", "-ec", RECIPES[recipe]], cwd=folder, env=environment, check=True)


@pytest.fixture(scope="module")
def jupyterlite(url, folder, wheel):
    (project := folder / "for-lite" / "files").mkdir(parents=True)
    sources = [RECIPES["install.py"], RECIPES["cell.py"], POINTED_AT]
    sources += [f"{RUN_AGAIN}\n{TWICE}", AWAITED, ""]
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [blank | {"id": f"cell-{n}", "source": text} for n, text in enumerate(sources)]
    metadata = {"kernelspec": {"name": "python", "display_name": "Python"}}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    (project / "live.ipynb").write_text(json.dumps(notebook))
    kernel = {"pyodideUrl": f"{url}pyodide/pyodide.mjs"}
    plugins = {"@jupyterlite/pyodide-kernel-extension:kernel": kernel}
    settings = {"jupyter-config-data": {"litePluginSettings": plugins}}
    (project.parent / "jupyter-lite.json").write_text(json.dumps(settings))
    shutil.copy(wheel, project.parent)
    build("build_lite.sh", project.parent)
    return f"{url}for-lite/lite/"


@pytest.fixture(scope="module")
def marimo(url, folder, wheel):
    write_marimo_distribution(folder / "pyodide-for-marimo")
    (project := folder / "for-marimo").mkdir()
    shutil.copy(wheel, project)
    more = [POINTED_AT, RUN_AGAIN, TWICE, AWAITED]
    cells = [f"\n\n@app.cell\nasync def _():\n{textwrap.indent(text, '    ')}\n" for text in more]
    (project / "notebook.py").write_text(RECIPES["notebook.py"] + "".join(cells))
    build("build_marimo.sh", project)
    cdn, index = f"{url}pyodide-for-marimo/", project / "marimo" / "index.html"
    sources = f'data-pyodide-index-url="{cdn}" data-pyodide-lockfile-url="{cdn}pyodide-lock.json"'
    text = index.read_text("utf-8").replace("<marimo-wasm", f"<marimo-wasm {sources}")
    index.write_text(text.replace('"auto_instantiate": false', '"auto_instantiate": true'), "utf-8")
    return f"{url}for-marimo/marimo/"


def expect_blue(cell, blue):
    """Waits for that blue in the cell's live figure, and then checks every pixel."""
    canvas = cell.locator("figure canvas")
    until_it_shows = """async (canvas, blue) => {
      const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
      for (const end = Date.now() + 60_000; Date.now() < end; ) {
        pen.drawImage(canvas, 0, 0);
        if (pen.getImageData(0, 0, 1, 1).data[2] === blue) break;
        await new Promise(requestAnimationFrame);
      }
      return canvas.toDataURL();
    }"""
    assert_gradient(canvas.evaluate(until_it_shows, blue), blue)


def check_live_cells(page, recipe, pointed_at, run_again, awaited):
    # The last cell is still running, so the notebook holds back all messages of widgets.
    expect(awaited.get_by_role("switch", name="go on")).to_be_visible()
    expect_blue(recipe, 51)
    recipe.get_by_role("slider", name="blue").fill("0.8")
    expect_blue(recipe, 204)
    recipe.get_by_role("button", name="Pause").click()
    recipe.get_by_role("slider", name="blue").fill("0.4")

    pointed_at.get_by_role("combobox", name="shade").select_option("0.6")
    expect_blue(pointed_at, 153)
    expect_blue(recipe, 204)
    canvas = pointed_at.locator("figure canvas")
    canvas.click(position={"x": canvas.bounding_box()["width"] * 0.8, "y": 40})
    expect(pointed_at.get_by_role("log")).to_contain_text("pressed at 0.8, read 10")
    recipe.get_by_role("button", name="Play").click()
    expect_blue(recipe, 102)
    recipe.get_by_role("button", name="Pause").click()

    awaited.get_by_role("switch", name="go on").click()
    expect(awaited.get_by_text("went on", exact=True)).to_be_visible()

    expect_blue(run_again, 51)
    run_again.get_by_role("slider", name="level").focus()
    for blue in (102, 153):  # the slider outlasts a run, and keeps the focus
        page.keyboard.press("ArrowRight")
        expect_blue(run_again, blue)
        expect(page.get_by_text(f"twice is {2 * blue / 255:.1f}")).to_be_visible()
    expect(run_again.get_by_text("level is 0.6")).to_be_visible()
    expect(page.get_by_text(re.compile(r"level is 0\.2|twice is 0\.4"))).to_have_count(0)
    assert_gradient(run_again.locator("img[src^='data:image/png']").get_attribute("src"), 102)

    pointed_at.get_by_role("switch", name="fail").click()
    expect(pointed_at.get_by_role("log")).to_contain_text("ValueError: asked to fail")
    expect(pointed_at.get_by_role("button", name="Pause")).to_be_hidden()
    expect(page.get_by_text("PyodideTask")).to_have_count(0)

    run(page, pointed_at)
    expect(pointed_at.get_by_role("switch", name="fail")).not_to_be_checked()
    expect_blue(pointed_at, 102)


def run(page, cell, code=None):
    editor = cell.locator(".cm-content").first
    editor.click() if code is None else editor.fill(code)
    page.keyboard.press("Control+Enter")


@pytest.mark.parametrize("setting", ["hardware"])
def test_jupyterlite_is_live(page, jupyterlite, asked_of_index):
    page.set_viewport_size({"width": 640, "height": 2800})
    page.goto(f"{jupyterlite}notebooks/index.html?path=live.ipynb")
    _, recipe, pointed_at, run_again, awaited, spare = map(page.locator(".jp-Cell").nth, range(6))
    expect(page.locator(".jp-Notebook-ExecutionIndicator")).to_have_attribute("data-status", "idle")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_role("menuitem", name="Run All Cells", exact=True).click()
    check_live_cells(page, recipe, pointed_at, run_again, awaited)

    run(page, pointed_at, "print('stopped', started.cancelling())\nstarted = pk.animate(draw)")
    expect(pointed_at.get_by_text("stopped 1")).to_be_visible()
    expect_blue(pointed_at, 102)
    page.get_by_role("menuitem", name="Edit", exact=True).click()
    page.get_by_role("menuitem", name="Clear Cell Output", exact=True).click()
    run(page, spare, "import asyncio\nawait asyncio.wait([started])\nprint(started.cancelled())")
    expect(spare.locator(".jp-OutputArea")).to_contain_text("True")
    assert "anywidget" in asked_of_index() and "pykernels" not in asked_of_index()


@pytest.mark.parametrize("setting", ["no init or JSPI"])
def test_jupyterlite_shows_pngs_without_anywidget(page, jupyterlite, recipes, asked_of_index):
    page.goto(f"{jupyterlite}repl/index.html?kernel=python&code={quote(recipes['cell.py'])}")
    assert_gradient(page.locator(".jp-OutputArea img").get_attribute("src"), 51)
    assert asked_of_index() == {"pykernels"}  # which is why today's recipes name a file

    frame = "lambda now: gradient(now.index * pk.slider('step', 0, 1, 0.2), shape=(256, 256))"
    code = f"await pk.animate({frame}, frames=5)\nprint('ended')"
    page.locator(".jp-CodeConsole-promptCell .cm-content").fill(code)
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-OutputArea").get_by_text("ended")).to_be_visible()
    expect(page.locator(".jp-OutputArea").get_by_text("install anywidget")).to_have_count(1)
    expect(page.locator(".jp-OutputArea img")).to_have_count(2)
    assert_gradient(page.locator(".jp-OutputArea img").last.get_attribute("src"), 204)


@pytest.mark.parametrize("setting", ["software"])
def test_marimo_is_live(marimo, page, asked_of_index):
    page.goto(marimo)
    cells = map(page.locator(".marimo-cell").nth, range(6))
    _, recipe, pointed_at, run_again, dependent, awaited = cells
    check_live_cells(page, recipe, pointed_at, run_again, awaited)

    # It depends on the animation's cell, so it runs after that, and remembers the earlier task.
    run(page, dependent, "print('stopped', vars(pk).setdefault('first', started).cancelling())")
    expect(dependent.get_by_text("stopped 0")).to_be_visible()
    run(page, pointed_at)
    expect(dependent.get_by_text("stopped 1")).to_be_visible()
    assert "anywidget" in asked_of_index() and "pykernels" not in asked_of_index()
