"""The recipes for pages, with the built wheel, on a plain web host."""

import base64
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from disguises import HARDWARE_ADAPTER, NO_JSPI, launch_with_canvases
from playground.visitor import PATIENCE, decode, encode
from playwright.sync_api import expect
from skimage import data
from static_host import serving_folder

from pykernels.host import runtime
from pykernels.host.cache import PROJECT_ROOT

from .distribution import disguise, write_distribution
from .recipes import RECIPES, WITHOUT_INIT

pytestmark = pytest.mark.slow

ANIMATED = ["page.html", "worker.html", "pyscript.html"]
PHOTO = data.chelsea()[:45, :67]
PINNED = json.loads((PROJECT_ROOT / "package.json").read_bytes())["devDependencies"]
LOCAL_COPIES = {
    runtime.CDN_URL: "./pyodide/",
    f"https://cdn.jsdelivr.net/npm/@pyscript/core@{PINNED['@pyscript/core']}/dist/": "./pyscript/",
}
# The recipes, the browser, and the back end that they should get there.
SETTINGS = {
    "hardware": (RECIPES, HARDWARE_ADAPTER, "webgpu"),
    "no JSPI": (RECIPES, HARDWARE_ADAPTER + NO_JSPI, "webgl"),
    "no init": (WITHOUT_INIT, HARDWARE_ADAPTER, "webgl"),
    "no init or JSPI": (WITHOUT_INIT, NO_JSPI, "webgl"),
}
TELL_BACKEND = """for (const [name, { prototype }, method] of [
  ["webgl", WebGL2RenderingContext, "createProgram"],
  ["webgpu", GPUDevice, "createShaderModule"],
]) {
  const plain = prototype[method];
  prototype[method] = function (...given) {
    console.info(`compiled for ${name}`);
    return plain.apply(this, given);
  };
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, wheel):
    folder = tmp_path_factory.mktemp("pages")
    shutil.copy(wheel, folder)
    write_distribution(folder / "pyodide")
    shutil.copytree(PROJECT_ROOT / "node_modules/@pyscript/core/dist", folder / "pyscript")
    (folder / "photo.png").write_bytes(encode(PHOTO))
    (folder / "favicon.ico").touch()
    return folder


@pytest.fixture(scope="module")
def url(folder):
    with serving_folder(folder) as address:
        yield address


@pytest.fixture(scope="module")
def capable_browser(browser):
    with launch_with_canvases(browser) as launched:
        yield launched


@pytest.fixture
def recipes(setting, folder, url):
    recipes, script, _ = SETTINGS[setting]
    disguise(folder / "pyodide", script + TELL_BACKEND)
    for name, text in recipes.items():
        for remote, local in LOCAL_COPIES.items():
            text = text.replace(remote, local.replace("./", url))
        assert "https://" not in text
        (folder / name).write_text(text, "utf-8")
    return recipes


@pytest.fixture
def page(capable_browser, setting, recipes):
    problems, logged = [], set()
    with capable_browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda event: problems.append(event.error))
        context.on("console", lambda line: line.type == "error" and problems.append(line.text))
        context.on("console", lambda line: logged.add(line.text))
        yield context.new_page()
    # JupyterLite's console logs this of one of its own plugins.
    assert [each for each in problems if "INotebookTracker" not in str(each)] == []
    used = [text.split()[-1] for text in logged if text.startswith("compiled for")]
    assert used == [SETTINGS[setting][2]]


@pytest.fixture(scope="module")
def jupyterlite(url, folder):
    kernel = {"pyodideUrl": f"{url}pyodide/pyodide.mjs", "disablePyPIFallback": True}
    plugins = {"@jupyterlite/pyodide-kernel-extension:kernel": kernel}
    settings = {"jupyter-config-data": {"litePluginSettings": plugins}}
    (folder / "jupyter-lite.json").write_text(json.dumps(settings))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    build = ["sh", "-ec", RECIPES["build_lite.sh"]]
    subprocess.run(build, cwd=folder, env=os.environ | {"PATH": path}, check=True)
    return f"{url}lite/"


def pixels_of(data_url):
    return decode(base64.b64decode(data_url.partition(",")[2]))[..., :3]


def assert_gradient(data_url, blue):
    expected = np.dstack([*np.indices((256, 256)), np.full((256, 256), blue)])
    np.testing.assert_array_equal(pixels_of(data_url), expected)


@pytest.mark.parametrize(
    ("recipe", "setting"),
    [("page.html", "no init"), *itertools.product(ANIMATED, ["hardware", "no init or JSPI"])],
)
def test_a_slider_drives_an_animation(page, url, recipe):
    page.goto(url + recipe)
    canvas = page.locator("figure canvas")
    assert_gradient(canvas.evaluate("canvas => canvas.toDataURL()"), 51)
    assert not page.evaluate("crossOriginIsolated")

    page.get_by_role("slider", name="blue").fill("0.8")
    canvas.hover()
    expect(page.locator("figcaption")).to_contain_text(", 0.8")
    assert_gradient(canvas.evaluate("canvas => canvas.toDataURL()"), 204)


@pytest.mark.parametrize("setting", ["hardware", "no JSPI", "no init"])
def test_javascript_hands_in_and_gets_back(page, url):
    page.goto(f"{url}exchange.html")
    expect(page.locator("output")).to_have_text("Float32Array 1,3,6")
    drawn = page.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    np.testing.assert_array_equal(pixels_of(drawn), 255 - PHOTO)


@pytest.mark.parametrize("setting", ["hardware", "no init or JSPI"])
def test_jupyterlite_shows_a_kernels_picture_inline(page, jupyterlite, recipes):
    page.goto(f"{jupyterlite}repl/index.html?kernel=python&code={quote(recipes['cell.py'])}")
    assert_gradient(page.locator(".jp-OutputArea img").get_attribute("src"), 51)

    animation = "await pk.animate(lambda now: gradient(now.index / 5, shape=(256, 256)), frames=5)"
    page.locator(".jp-CodeConsole-promptCell .cm-content").fill(f"{animation}\nprint('ended')")
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-OutputArea").get_by_text("ended")).to_be_visible()
    expect(page.locator(".jp-OutputArea img")).to_have_count(2)
    assert_gradient(page.locator(".jp-OutputArea img").last.get_attribute("src"), 204)
