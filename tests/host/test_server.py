import http.client
import io
import json
import socket
import zipfile
from urllib.parse import urlsplit

import pytest

from pykernels.host import site
from pykernels.host.cache import HostError, cached_folder, holds_sound_archives
from pykernels.host.server import serving


@pytest.fixture(scope="module")
def address():
    with serving(site.Site()) as url:
        yield urlsplit(url).netloc


def get(address, path, **headers):
    connection = http.client.HTTPConnection(address)
    connection.request("GET", path, headers=headers)
    return connection.getresponse()


def test_the_page_is_isolated_and_on_loopback(address):
    response = get(address, "/")
    assert address.startswith("127.0.0.1:")
    assert response.status == 200
    assert response.headers["Cross-Origin-Opener-Policy"] == "same-origin"
    assert response.headers["Cross-Origin-Embedder-Policy"] == "require-corp"


@pytest.mark.parametrize(
    "path",
    [
        "/.git/config",
        "/serve.py",
        "/../main/serve.py",
        "/webapp/../serve.py",
        "/webapp/%2e%2e/LICENSE",
        "/webapp/",
        "/%00",
    ],
)
def test_nothing_outside_the_site_is_served(address, path):
    assert get(address, path).status == 404


def test_a_foreign_host_name_is_refused(address):
    assert get(address, "/", Host="example.test").status == 403


def test_a_reload_shows_edits_to_the_package(address, tmp_path, monkeypatch):
    package = tmp_path / "pykernels"
    package.mkdir()
    (tmp_path / "secret").write_text("not part of the package")
    (package / "link").symlink_to(tmp_path / "secret")
    monkeypatch.setattr(site, "_PACKAGE", package)
    for text in ("first = 1", "second = 2"):
        (package / "edited.py").write_text(text)
        archive = zipfile.ZipFile(io.BytesIO(get(address, "/pykernels.zip").read()))
        assert archive.namelist() == ["pykernels/edited.py"]
        assert archive.read("pykernels/edited.py").decode() == text


def test_a_filled_cache_needs_neither_npm_nor_pip(address, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("sys.executable", "missing-python")
    assert json.loads(site.Site().read("site.json"))["pyodide"] == "runtime/"


def test_an_interrupted_download_leaves_nothing_behind(tmp_path, monkeypatch):
    def fail(folder):
        (folder / "half").write_text("half")
        raise HostError("cut off")

    monkeypatch.setattr("pykernels.host.cache.CACHE", tmp_path)
    with pytest.raises(HostError):
        cached_folder("download", fail)
    assert list(tmp_path.iterdir()) == []


def test_a_download_that_arrives_damaged_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("pykernels.host.cache.CACHE", tmp_path)
    with pytest.raises(HostError, match="arrived damaged"):
        cached_folder("wheels", lambda folder: (folder / "a.whl").touch(), holds_sound_archives)
    assert list(tmp_path.iterdir()) == []


def test_a_busy_port_is_explained(command):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = command("--no-open", "--port", str(busy.getsockname()[1]))
    assert result.returncode == 2
    assert "pick one with --port" in result.stderr
