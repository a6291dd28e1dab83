import re
import shutil
import subprocess
import sys

import pytest
from disguises import launch_with_canvases
from playground.visitor import PATIENCE, encode
from static_host import serving_folder

from pykernels.host.cache import PROJECT_ROOT

from .distribution import disguise, write_distribution, write_index
from .hosting import LOCAL_COPIES, PHOTO, SETTINGS, TELL_BACKEND, USE_LOCAL_INDEX

_SOURCES = ("LICENSE", "README.md", "index.html", "package*.json", "pykernels", "pyproject.toml")
# JupyterLite's console logs the first of its own plugin, and marimo the second of a slow start.
_NOT_OURS = re.compile("INotebookTracker|RPC request timed out")


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built from a git URL, of a repository that holds the working tree."""
    folder = tmp_path_factory.mktemp("wheel")
    (repository := folder / "repository").mkdir()
    for pattern in (*_SOURCES, "webapp", ".gitignore"):
        for path in PROJECT_ROOT.glob(pattern):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, repository / path.name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.test"]
    for step in (["init"], ["add", "."], ["commit", "--message=test"]):
        subprocess.run([*git, *step], cwd=repository, check=True, capture_output=True)
    build = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation"]
    subprocess.run([*build, f"git+{repository.as_uri()}"], cwd=folder, check=True)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def folder(tmp_path_factory, wheel):
    folder = tmp_path_factory.mktemp("pages")
    shutil.copy(wheel, folder)
    write_distribution(folder / "pyodide")
    write_index(folder / "simple", wheel)  # so that asking it for pykernels fails only a test
    shutil.copytree(PROJECT_ROOT / "node_modules/@pyscript/core/dist", folder / "pyscript")
    (folder / "photo.png").write_bytes(encode(PHOTO))
    (folder / "favicon.ico").touch()
    return folder


@pytest.fixture(scope="module")
def requests():
    return []


@pytest.fixture(scope="module")
def url(folder, requests):
    with serving_folder(folder, requests) as address:
        yield address


@pytest.fixture
def asked_of_index(requests):
    """Gives the names that the index has been asked for during this test."""
    requests.clear()
    return lambda: {path.split("/")[2] for path in requests if path.startswith("/simple/")}


@pytest.fixture(scope="module")
def capable_browser(browser):
    with launch_with_canvases(browser) as launched:
        yield launched


@pytest.fixture
def recipes(setting, folder, url):
    recipes, script, _ = SETTINGS[setting]
    for distribution in folder.glob("pyodide*"):
        disguise(distribution, script + TELL_BACKEND + USE_LOCAL_INDEX)
    for name, text in recipes.items():
        for remote, local in LOCAL_COPIES.items():
            text = text.replace(remote, local.replace("./", url))
        assert "https://" not in text
        (folder / name).write_text(text, "utf-8")
    return recipes


@pytest.fixture
def page(browser, capable_browser, setting, recipes, asked_of_index):
    problems, logged = [], set()
    needs_canvases = SETTINGS[setting][2] == "webgpu"
    with (capable_browser if needs_canvases else browser).new_context() as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda event: problems.append(event.error))
        context.on("console", lambda line: line.type == "error" and problems.append(line.text))
        context.on("console", lambda line: logged.add(line.text))
        yield context.new_page()
    assert [each for each in problems if not _NOT_OURS.search(str(each))] == []
    used = [text.split()[-1] for text in logged if text.startswith("compiled for")]
    assert used == [SETTINGS[setting][2]]
