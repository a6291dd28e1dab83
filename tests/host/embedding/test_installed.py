"""The wheel in a new environment outside the clone, with an empty cache and spaces in paths."""

import os
import re
import shlex
import subprocess
import sys
import urllib.request
import venv
import zipfile

import pytest
from playground.visitor import Visitor, decode
from static_host import serving_folder

from .recipes import RECIPES

pytestmark = pytest.mark.slow

MORE_TESTS = """
import asyncio
import numpy as np
import pytest
import pykernels as pk

async def halves(x):
    print("from the browser")
    return {"lazy": pk.asarray(x) / 2, "read": await (pk.asarray(x) / 2).numpy_async()}

def clash():
    return pk.ones(2) + pk.ones(3)

def test_results_and_output(in_browser, capsys):
    for result in in_browser(halves, np.arange(3)).values():
        assert type(result) is np.ndarray and result.tolist() == [0, 0.5, 1]
    assert capsys.readouterr().out == "from the browser\\n"
    asyncio.run(asyncio.sleep(0))

def test_a_local_function_is_refused(in_browser):
    with pytest.raises(TypeError, match="top level"):
        in_browser(lambda: 1)

def test_that_fails(in_browser):
    in_browser(clash)
"""


class Desktop:
    def __init__(self, home):
        self.home = home
        self.asked_of_index = []
        self.tools = home / "my env" / ("Scripts" if os.name == "nt" else "bin")
        self.environment = os.environ | {"XDG_CACHE_HOME": str(home / "my cache")}
        for name in ("PYKERNELS_CACHE", "PYTHONPATH"):
            self.environment.pop(name, None)

    def start(self, tool, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [self.tools / tool, *arguments]
        return subprocess.Popen(command, cwd=self.home, env=self.environment, **pipes)

    def run(self, tool, *arguments, status=0):
        with self.start(tool, *arguments) as process:
            output, _ = process.communicate()
        assert process.returncode == status, output
        return output


@pytest.fixture(scope="module")
def desktop(tmp_path_factory, wheel):
    desktop = Desktop(tmp_path_factory.mktemp("my home"))
    venv.create(desktop.tools.parent, symlinks=os.name != "nt")  # with no pip, as uv and pipx do
    install = [sys.executable, "-m", "pip", "--python", desktop.tools.parent, "install", "-q"]
    recipe = shlex.split(RECIPES["install.sh"].removeprefix("pip install"))
    with serving_folder(desktop.home, desktop.asked_of_index) as empty_index:
        more = ["--no-compile", "--extra-index-url", empty_index, f"pytest=={pytest.__version__}"]
        subprocess.run([*install, *recipe, *more], cwd=wheel.parent, check=True)
    return desktop


def test_the_wheel_is_pure_and_needs_only_numpy_in_pyodide(wheel):
    assert wheel.name.endswith("-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        (metadata,) = (archive.read(n) for n in archive.namelist() if n.endswith("/METADATA"))
    required = re.findall("Requires-Dist: (.*)", metadata.decode())
    optional = re.compile("!= 'emscripten'|extra == ")
    assert [each for each in required if not optional.search(each)] == ["numpy>=2"]


def test_pip_asks_no_index_for_our_name(desktop):
    assert "/numpy/" in desktop.asked_of_index
    assert "/pykernels/" not in desktop.asked_of_index


def test_a_type_checker_sees_the_names(desktop):
    code = "import pykernels as pk\nx: int = pk.nn.relu(pk.asarray([1]) + pk.ones(1))\npk.nothing"
    python = f"--python-executable={desktop.tools / 'python'}"
    command = [sys.executable, "-m", "mypy", "--strict", python, "-c", code]
    found = subprocess.run(command, cwd=desktop.home, capture_output=True, text=True).stdout
    assert re.findall(r":(\d): error: .*\[(.*)\]", found) == [
        ("2", "assignment"),
        ("3", "attr-defined"),
    ]
    assert 'expression has type "Array"' in found


def test_run_fills_the_users_cache_and_mends_it(desktop):
    (desktop.home / "my script.py").write_text("import pykernels as pk\npk.show(pk.eye(2) > 0)")
    assert "fetching pyodide@" in desktop.run("pykernels", "run", "my script.py")
    picture = desktop.home / "my script-1.png"
    assert decode(picture.read_bytes())[..., 0].tolist() == [[255, 0], [0, 255]]

    for pattern in ("pyodide-*/*.wasm", "numpy-*/*.whl"):
        (file,) = (desktop.home / "my cache" / "pykernels" / "runtime").glob(pattern)
        file.write_bytes(file.read_bytes()[:100_000])
    picture.unlink()
    assert desktop.run("pykernels", "run", "my script.py").count("is damaged") == 2
    assert picture.is_file()


def test_the_playground_is_served_and_built(desktop, browser):
    desktop.run("pykernels", "build", "my site")
    with desktop.start("pykernels", "--no-open", "--port", "0") as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            for path in ("index.html", "examples.json", "webapp/editor/codemirror.js"):
                served = urllib.request.urlopen(url + path).read()
                assert served == (desktop.home / "my site" / path).read_bytes()
            with browser.new_context() as context:
                visitor = Visitor(context).arrive(url)
                assert visitor.run("print(pk.arange(3).tolist())") == "[0, 1, 2]\n"
                assert visitor.problems == []
        finally:
            server.terminate()


def test_a_users_suite_runs_kernels_through_the_fixture(desktop):
    (project := desktop.home / "my project").mkdir()
    for name in ("conftest.py", "kernels.py", "test_kernels.py"):
        (project / name).write_text(RECIPES[name])
    (project / "test_more.py").write_text(MORE_TESTS)
    output = desktop.run("pytest", "my project", status=1)
    assert "1 failed, 3 passed" in output
    assert "ValueError: add: shapes (2,) and (3,) do not broadcast" in output
    assert 'test_more.py", line 12, in clash' in output
