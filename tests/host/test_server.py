import http.client
import io
import json
import socket
import types
import zipfile
from urllib.parse import urlsplit

import pytest

from pykernels.host import server, site
from pykernels.host.build import build_site
from pykernels.host.cache import HostError, cached_folder, holds_sound_archives
from pykernels.host.server import serving
from pykernels.host.session import Session
from pykernels.host.written import WrittenFiles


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


def test_files_are_listed_once_for_a_page_and_changes_still_show(tmp_path, monkeypatch):
    served, listings = site.Site(), []
    monkeypatch.setattr(site, "PAGE_ROOT", tmp_path)
    monkeypatch.setattr(
        served, "contents", lambda plain=served.contents: listings.append(1) or plain()
    )
    (tmp_path / "webapp").mkdir()
    for text in (b"new", b"edited"):
        (tmp_path / "webapp" / "a.js").write_bytes(text)
        assert served.read("webapp/a.js") == text
    assert len(listings) == 1
    (tmp_path / "webapp" / "a.js").unlink()
    assert served.read("webapp/a.js") is None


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


@pytest.mark.parametrize(("platform", "is_reused"), [("win32", False), ("linux", True)])
def test_windows_is_not_asked_to_share_a_port(monkeypatch, platform, is_reused):
    def bind(listener, address):
        seen.append(bool(listener.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)))
        raise OSError("busy")

    seen = []
    monkeypatch.setattr(server, "sys", types.SimpleNamespace(platform=platform))
    monkeypatch.setattr(socket.socket, "bind", bind)
    with pytest.raises(HostError, match="--port"), serving(None):
        pass
    assert seen == [is_reused]


def test_only_a_runs_own_page_is_answered(tmp_path):
    (script := tmp_path / "script.py").touch()
    session = Session(script, (), (), (), WrittenFiles(tmp_path))
    secret = urlsplit(session.page).query
    assert session.answer(f"{secret}/module/script", b"") is None  # an input, so not a neighbour
    assert json.loads(session.answer(f"{secret}/job", b""))["argv"] == ["script.py"]
    assert session.answer("guess/job", b"") is None


@pytest.mark.parametrize("manifest", ["{}", "[]", "not JSON", '{"archives": ["pykernels.zip"]}'])
def test_build_leaves_a_strangers_site_alone(tmp_path, manifest):
    files = {"site.json": manifest, "index.html": "mine"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(HostError, match="holds other files"):
        build_site(tmp_path)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == files


def test_build_replaces_only_what_a_build_wrote(tmp_path):
    build_site(tmp_path)
    boot, page = tmp_path / "webapp" / "boot.js", tmp_path / "index.html"
    current = boot.read_bytes()
    (tmp_path / "CNAME").write_text("mine")
    (tmp_path / ".pykernels-build").unlink()  # as the first release left a site
    boot.write_text("an older version")
    build_site(tmp_path)
    assert (boot.read_bytes(), (tmp_path / "CNAME").read_text()) == (current, "mine")

    boot.unlink()
    page.write_text("edited")
    with pytest.raises(HostError, match=r"would overwrite \S*index.html"):
        build_site(tmp_path)
    assert (page.read_text(), boot.exists()) == ("edited", False)
    page.unlink()
    build_site(tmp_path)
    assert boot.read_bytes() == current
