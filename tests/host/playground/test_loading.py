import hashlib
import json
import re

import pytest
from disguises import NO_JSPI, NO_WEBGL, NO_WEBGPU
from playwright.sync_api import expect
from skimage import data
from static_host import serving_folder

from pykernels.host import runtime
from pykernels.host.cache import PROJECT_ROOT
from pykernels.host.playground import Playground
from pykernels.host.server import serving
from pykernels.tokenizer import LIBRARY, LIBRARY_FILE

from .visitor import disguised, encode

TOKENIZE = """import json
steps = dict.fromkeys(["normalizer", "pre_tokenizer", "post_processor", "decoder"])
model = {"type": "BPE", "vocab": {"a": 0, "b": 1}, "merges": []}
content = json.dumps({**steps, "model": model, "added_tokens": []}).encode()
print((await pk.load_tokenizer(content)).encode("ba"))"""


def test_a_failed_download_is_explained(newcomer):
    visitor, site = newcomer(), Playground()
    del site.extras["runtime/pyodide.asm.wasm"]
    with serving(site) as url:
        visitor.page.goto(url)
        expect(visitor.notice).to_contain_text("pyodide.asm.wasm could not be downloaded")
        expect(visitor.editor).to_contain_text("Silk")
        visitor.page.close()
    visitor.problems.clear()  # the browser logs the failure too


@pytest.mark.parametrize(
    "lack", [NO_WEBGPU, pytest.param(NO_JSPI, marks=pytest.mark.slow)], ids=["WebGPU", "JSPI"]
)
def test_having_neither_back_end_is_explained(newcomer, lack):
    visitor = newcomer()
    with serving(disguised(NO_WEBGL + lack)) as url:
        visitor.page.goto(url)
        expect(visitor.notice).to_contain_text("hardware acceleration")
        expect(visitor.editor).to_be_visible()
        visitor.press("Run")
        expect(visitor.notice).to_contain_text("hardware acceleration")
        visitor.page.close()


@pytest.mark.slow
def test_a_built_site_works_under_a_sub_path_with_no_headers(newcomer, command, tmp_path):
    assert command("build", "my site/pk").returncode == 0
    visitor, requested = newcomer(reduced_motion="reduce"), []
    visitor.page.context.on("request", lambda request: requested.append(request.url))
    visitor.page.add_init_script(
        """new MutationObserver(() => {
          (window.progress ??= new Set()).add(document.querySelector("progress")?.value);
        }).observe(document, { subtree: true, attributeFilter: ["value"] })"""
    )
    with serving_folder(tmp_path) as url:
        visitor.page.goto(root := f"{url}my%20site/pk/")
        assert visitor.wait_for("animating", "failed") == "animating"
        assert visitor.pixels().std() > 30
        progress = visitor.page.evaluate("[...progress]")
        assert len(progress) > 3
        assert progress[-1] == 1
        assert not visitor.page.evaluate("crossOriginIsolated")

        visitor.give("drop", {"notes.txt": b"kept"})
        expect(visitor.notice).to_contain_text("notes.txt")
        visitor.run("print('begun')\nwhile True: pass", "running")
        expect(visitor.output).to_contain_text("begun")
        visitor.press("Stop")
        expect(visitor.notice).to_contain_text("restarted")
        assert visitor.run("print(open('notes.txt').read())") == "kept\n"
        assert visitor.run(TOKENIZE) == "[1, 0]\n"

        visitor.press("Export as a page")
        folder = visitor.unzip_export(tmp_path / "my site/pk/exports")
        visitor.page.goto(f"{root}exports/{folder.name}/")
        expect(visitor.output).to_have_text("[1, 0]")
    assert [address for address in requested if not address.startswith(root)] == []


def test_build_leaves_a_folder_of_other_files_alone(command, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "holds other files" in command("build", ".").stderr
    assert (tmp_path / "index.html").read_text() == "mine"


@pytest.mark.slow
def test_without_npm_python_loads_from_jsdelivr(newcomer, assert_stylized, monkeypatch, tmp_path):
    """The CDN is not contacted: its requests are intercepted, and answered from the cache."""
    files = {file.name: file.read_bytes() for file in runtime.fetch_pyodide().iterdir()}
    lock = json.loads(files["pyodide-lock.json"])
    for package, requirement in (("protobuf", runtime.PROTOBUF), ("numpy", runtime.NUMPY)):
        (wheel,) = runtime.fetch_wheels(requirement)
        files[wheel.name] = wheel.read_bytes()
        digest = hashlib.sha256(files[wheel.name]).hexdigest()
        lock["packages"][package] |= {"file_name": wheel.name, "sha256": digest}
    files["pyodide-lock.json"] = json.dumps(lock).encode()
    tokenizers = f"https://cdn.jsdelivr.net/npm/{LIBRARY}/dist/{LIBRARY_FILE}"
    files[tokenizers] = runtime.tokenizer_file(LIBRARY_FILE)
    modules, requested = PROJECT_ROOT / "node_modules", []

    def answer(route):
        name = route.request.url.removeprefix(runtime.CDN_URL)
        if name not in files and (module := re.search(r"/npm/(.+)@[\d.]+/(.+)", name)):
            files[name] = (modules / module[1] / module[2]).read_bytes()
        requested.append(name)
        kind = "application/wasm" if name.endswith(".wasm") else "text/javascript"
        headers = {"Access-Control-Allow-Origin": "*", "Content-Type": kind}
        route.fulfill(body=files[name], headers=headers)

    visitor = newcomer()
    visitor.page.context.route(re.compile("^https:"), answer)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("pykernels.host.cache.CACHE", tmp_path)
    photo = data.astronaut()[:60, :75]
    with serving(Playground()) as url:
        visitor.page.goto(f"{url}#example=photo_pipeline")
        visitor.wait_for("done")
        visitor.after(visitor.give, "drop", {"photo.png": encode(photo)})
        assert_stylized(visitor.pixels()[..., :3], photo)
        assert visitor.run(TOKENIZE) == "[1, 0]\n"
    assert {"pyodide.mjs", "pyodide.asm.wasm", wheel.name, tokenizers} <= set(requested)
    assert any("@codemirror/view" in name for name in requested)
