"""`pk.fetch` and `pk.onnx.load_url`, against a server that misbehaves, with the real cache."""

import json
import zlib

import numpy as np
import onnx
import pytest
from model_host import File, hosting, redirect
from onnx.numpy_helper import from_array
from playwright.sync_api import Error

from pykernels.host.bytecode import add_bytecode
from pykernels.host.server import serving
from pykernels.host.site import Site

PRELUDE = """
import json, pathlib, sys, zlib
import js
import pykernels as pk

async def fetch(url):
    reports = []
    path = await pk.fetch(url, progress=lambda *counts: reports.append(counts))
    content = path.read_bytes()
    path.unlink()
    return json.dumps([zlib.crc32(content), reports, path.name])

async def load(url):
    reports = []
    model = await pk.onnx.load_url(url, progress=lambda *counts: reports.append(counts))
    return json.dumps([[y[-1].item() for y in model().values()], reports])
"""
CONTENT = np.random.default_rng(0).bytes(300_000)
WEB_PAGE = File(b"<!DOCTYPE html>" + bytes(2**20), headers={"Content-Type": "text/html"})
COUNT = 200_000


class Visitor:
    def __init__(self, page, url):
        self.page, self.url = page, url

    def arrive(self):
        self.page.goto(f"{self.url}blank.html")
        self.page.evaluate(
            "async () => { window.python = await (await import('/webapp/boot.js')).bootPython() }"
        )
        self.run(PRELUDE)

    def run(self, code):
        return self.page.evaluate("(code) => python.runPythonAsync(code)", code)

    def call(self, function, url):
        return json.loads(self.run(f"await {function}({url!r})"))

    def assert_fetches(self, url, content):
        assert self.call("fetch", url)[0] == zlib.crc32(content)

    def kept(self):
        return self.run("(await (await js.caches.open('pykernels')).keys()).length")


@pytest.fixture(scope="module")
def first_visit(browser):
    site = Site()
    site.extras["blank.html"] = b"<!doctype html>"
    add_bytecode(site)
    with serving(site) as url, browser.new_page() as page:
        visitor = Visitor(page, url)
        visitor.arrive()
        yield visitor


@pytest.fixture
def visitor(first_visit):
    first_visit.run("await js.caches.delete('pykernels')")
    yield first_visit
    assert not first_visit.run("any(f.is_file() for f in pathlib.Path('/dev/shm').rglob('*'))")


@pytest.fixture
def host():
    with hosting() as server:
        yield server


def model_files(folder, *values, inline=(), padding=0):
    """A model whose outputs are its weights. Each of `values` fills an external file."""
    weights = [np.full(COUNT, value, np.float32) for value in values] + list(inline)
    tensors = [from_array(weight, f"w{n}") for n, weight in enumerate(weights)]
    files = {}
    for tensor in tensors[: len(values)]:
        location = f"data/{tensor.name} #1.bin"
        files[f"{folder}/{location}"] = File(tensor.raw_data + bytes(padding))
        onnx.external_data_helper.set_external_data(tensor, location, 0, len(tensor.raw_data))
        tensor.ClearField("raw_data")
    outputs = [onnx.helper.make_tensor_value_info(tensor.name, 1, None) for tensor in tensors]
    graph = onnx.helper.make_graph([], "g", [], outputs, tensors)
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 13)])
    return files | {f"{folder}/model.onnx": File(model.SerializeToString())}


def assert_rises_to(reports, size):
    counts = [received for received, _ in reports]
    fractions = [received / total for received, total in reports if total is not None]
    assert (counts, fractions) == (sorted(counts), sorted(fractions))
    assert reports[-1] == [size, size]


def size_of(files):
    return sum(len(file.content) for file in files.values())


def test_a_second_visit_downloads_nothing(visitor, host):
    host.files = model_files("zoo", 1, 2)
    url = f"{host.url}zoo/model.onnx?download=true"
    assert visitor.call("load", url)[0] == [1, 2]
    assert sorted(host.sent) == sorted(host.files)
    host.sent.clear()
    visitor.arrive()

    visitor.run("sys.modules['google.protobuf'] = None")
    host.files["new.onnx"] = File(CONTENT)
    with pytest.raises(Error, match=r"ImportError: .*micropip\.install\('protobuf'\)"):
        visitor.call("load", f"{host.url}new.onnx")
    visitor.run("del sys.modules['google.protobuf']")
    del host.files["new.onnx"]

    for host.is_down in (False, True):
        values, reports = visitor.call("load", url)
        assert (values, host.sent) == ([1, 2], [])
        assert_rises_to(reports, size_of(host.files))
        assert {total for _, total in reports} == {size_of(host.files)}


@pytest.mark.parametrize("is_compressed", [False, True])
@pytest.mark.parametrize(
    "make",
    [
        lambda: model_files("zoo", 1, 2, padding=2**20),
        lambda: model_files("zoo", inline=[np.ones(2**21, np.float32)]),
        lambda: model_files("zoo", 1, inline=[np.ones(2**21, np.float32)]),
    ],
    ids=["padded", "inline", "both"],
)
def test_progress_never_falls(visitor, host, make, is_compressed):
    host.files = make()
    for file in host.files.values():
        file.is_compressed = is_compressed
    _, reports = visitor.call("load", f"{host.url}zoo/model.onnx")
    assert len(reports) > 1
    assert_rises_to(reports, size_of(host.files))


def test_external_data_lies_beside_the_final_url(visitor, host):
    host.files = model_files("latest", 1) | model_files("v2", 2)
    host.files["latest/model.onnx"] = redirect("/v2/model.onnx")
    assert visitor.call("load", f"{host.url}latest/model.onnx")[0] == [2]
    host.files["v2/data/w0 #1.bin"] = File(status=503)
    visitor.run("await js.caches.delete('pykernels')")
    with pytest.raises(Error, match=r"OSError: .* answered 503"):
        visitor.call("load", f"{host.url}latest/model.onnx")


def test_a_hub_may_redirect_each_file_to_a_store(visitor, host):
    for number, (path, file) in enumerate(model_files("hub", 3).items()):
        host.files |= {path: redirect(f"/store/{number}?signed"), f"store/{number}": file}
    for host.is_down in (False, False, True):
        assert visitor.call("load", f"{host.url}hub/model.onnx")[0] == [3]
    assert len(host.sent) == 2


def test_old_weights_never_stand_in_for_a_new_models(visitor, host):
    host.files = model_files("zoo", 1)
    visitor.call("load", f"{host.url}zoo/model.onnx")
    host.files = model_files("zoo", 2, inline=[np.ones(1, np.float32)])
    host.files["zoo/data/w0 #1.bin"] = File(status=503)
    with pytest.raises(Error, match="answered 503"):
        visitor.call("load", f"{host.url}zoo/model.onnx")


@pytest.mark.parametrize(
    ("path", "file", "cause"),
    [
        ("model.onnx", File(b"version https://git-lfs.github.com/spec/v1"), "LFS pointer"),
        ("model.onnx", File(b"\x08\x09\x3a\x7f", headers={"Content-Length": None}), "cut short"),
        ("data/w0 #1.bin", File(bytes(8)), "cut short"),
        ("data/w0 #1.bin", WEB_PAGE, "web page"),
    ],
)
def test_a_corrupt_model_is_not_kept(visitor, host, path, file, cause):
    host.files = model_files("zoo", 1) | {f"zoo/{path}": file}
    with pytest.raises(Error, match=f"ValueError: .*{cause}"):
        visitor.call("load", f"{host.url}zoo/model.onnx")
    assert visitor.kept() == 0


@pytest.mark.parametrize("is_compressed", [False, True])
def test_fetch_gives_the_file_under_its_name(visitor, host, is_compressed):
    host.files = {"a/tokens 1.json": File(CONTENT * 3, is_compressed=is_compressed)}
    for _ in range(2):
        checksum, reports, name = visitor.call("fetch", f"{host.url}a/tokens%201.json?x=1")
        assert (checksum, name) == (zlib.crc32(CONTENT * 3), "tokens 1.json")
        assert_rises_to(reports, 3 * len(CONTENT))
    assert len(host.sent) == 1


@pytest.mark.parametrize(
    "headers",
    [
        lambda day: {},
        lambda day: {"ETag": None, "Last-Modified": f"0{day} Jan 2024 00:00:00 GMT"},
        lambda day: {"ETag": None},
    ],
    ids=["tag", "date", "neither"],
)
@pytest.mark.parametrize("takes_head", [True, False])
def test_a_changed_file_is_downloaded_again(visitor, host, headers, takes_head):
    for day, content in ((1, CONTENT), (1, CONTENT), (2, CONTENT[::-1])):
        host.files["file"] = File(content, headers=headers(day), takes_head=takes_head)
        visitor.assert_fetches(f"{host.url}file", content)


def test_a_redirect_may_move_to_a_file_with_the_same_tag(visitor, host):
    for path, content in (("one", CONTENT), ("two", CONTENT[::-1])):
        host.files |= {"file": redirect(path), path: File(content, headers={"ETag": '"1"'})}
        visitor.assert_fetches(f"{host.url}file", content)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (File(CONTENT, is_cut=True), "could not be downloaded to its end"),
        (File(CONTENT, headers={"Content-Length": 2**50}), "could not be downloaded to its end"),
        (File(status=404), "answered 404"),
        (File(status=206), "answered 206"),
        (File(CONTENT, headers={"Access-Control-Allow-Origin": None}), "CORS"),
    ],
)
def test_a_failed_download_is_not_kept(visitor, host, file, cause):
    host.files["file"] = file
    with pytest.raises(Error, match=cause):
        visitor.call("fetch", f"{host.url}file")
    assert visitor.kept() == 0


@pytest.mark.parametrize("file", [WEB_PAGE, File(CONTENT, headers={"Cache-Control": "no-store"})])
def test_some_answers_are_passed_on_but_not_kept(visitor, host, file):
    host.files["file"] = file
    visitor.assert_fetches(f"{host.url}file", file.content)
    assert visitor.kept() == 0


def test_an_error_in_progress_stops_the_download(visitor, host):
    host.files["file"] = File(CONTENT)
    with pytest.raises(Error, match="ZeroDivisionError"):
        visitor.run(f"await pk.fetch('{host.url}file', progress=lambda *counts: 1 / 0)")
    visitor.assert_fetches(f"{host.url}file", CONTENT)


def test_a_full_cache_drops_the_old_copy_and_is_no_error(visitor, host):
    host.files["file"] = File(b"old")
    visitor.assert_fetches(f"{host.url}file", b"old")
    host.files["file"] = File(CONTENT * 20)
    tools, site = visitor.page.context.new_cdp_session(visitor.page), {"origin": visitor.url[:-1]}
    tools.send("Storage.overrideQuotaForOrigin", site | {"quotaSize": 2**20})
    try:
        visitor.assert_fetches(f"{host.url}file", CONTENT * 20)
    finally:
        tools.send("Storage.overrideQuotaForOrigin", site)
    assert visitor.kept() == 0


def test_a_page_may_have_no_cache(visitor, host):
    host.files["file"] = File(CONTENT)
    visitor.page.evaluate("window.saved = caches; delete window.caches")  # as on plain HTTP
    try:
        assert not visitor.run("hasattr(js, 'caches')")
        visitor.assert_fetches(f"{host.url}file", CONTENT)
    finally:
        visitor.page.evaluate("window.caches = saved")
