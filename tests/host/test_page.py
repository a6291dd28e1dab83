import base64
import hashlib
import io
import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from skimage import data

from pykernels.host import runtime
from pykernels.host.server import serving
from pykernels.host.site import Site

PATIENCE = 120_000


@pytest.fixture
def page(browser):
    problems = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("pageerror", problems.append)
        yield page
    assert problems == []


def choose(page, name, content):
    page.get_by_label("Picture", exact=True).set_input_files(
        {"name": name, "mimeType": "image/png", "buffer": content}
    )


def stylize_in_page(page, photo):
    png = io.BytesIO()
    Image.fromarray(photo).save(png, "PNG")
    choose(page, "photo.png", png.getvalue())
    expect(page.get_by_role("status")).to_contain_text("computed on", timeout=PATIENCE)
    url = page.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))))[..., :3]


def test_a_chosen_photograph_is_processed_after_a_bad_file(page, assert_stylized):
    with serving(Site()) as url:
        page.goto(url)
        expect(page.get_by_role("status")).to_contain_text("Ready", timeout=PATIENCE)
        choose(page, "<b>notes.png", b"not a picture")
        expect(page.get_by_role("status")).to_contain_text("<b>notes.png is not a picture")
        assert_stylized(stylize_in_page(page, data.chelsea()), data.chelsea())
        expect(page.locator("pre")).to_contain_text("// LRNPackedProgram")
        assert page.evaluate("crossOriginIsolated")


def test_without_npm_the_page_loads_from_jsdelivr(page, assert_stylized, monkeypatch):
    """The CDN is not contacted: its requests are intercepted, and answered from the cache."""
    files = {file.name: file.read_bytes() for file in runtime.fetch_pyodide().iterdir()}
    (wheel,) = runtime.fetch_wheels(runtime.NUMPY)
    files[wheel.name] = wheel.read_bytes()
    lock = json.loads(files["pyodide-lock.json"])
    digest = hashlib.sha256(files[wheel.name]).hexdigest()
    lock["packages"]["numpy"] |= {"file_name": wheel.name, "sha256": digest}
    files["pyodide-lock.json"] = json.dumps(lock).encode()
    requested = []

    def answer(route):
        requested.append(name := route.request.url.removeprefix(runtime.CDN_URL))
        kind = "application/wasm" if name.endswith(".wasm") else "text/javascript"
        headers = {"Access-Control-Allow-Origin": "*", "Content-Type": kind}
        route.fulfill(body=files[name], headers=headers)

    page.context.route(f"{runtime.CDN_URL}*", answer)
    monkeypatch.setattr(runtime, "can_serve_pyodide", lambda: False)
    photo = data.astronaut()[:60, :75]
    with serving(Site()) as url:
        page.goto(url)
        assert_stylized(stylize_in_page(page, photo), photo)
    assert {"pyodide.mjs", "pyodide.asm.wasm", wheel.name} <= set(requested)
