"""The back end under `run`, and in the `in_browser` fixture."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from pykernels.host.cache import PROJECT_ROOT

REPORT = "import pykernels as pk\nprint(pk.device_info().backend, pk.arange(3).tolist())\n"
CANNOT_SUSPEND = """
from pyodide.code import run_js
x = pk.arange(3) * 2
def read():
    try:
        x.tolist()
    except pk.WebGPUUnavailableError as error:
        print(error)
run_js("f => f()")(read)
print(x.tolist())
pk.animate(lambda now: pk.full((2, 3), now.index, pk.uint8), frames=4)
"""
SUITE = """
import pykernels as pk

def work():
    return pk.device_info().backend, pk.arange(3).sum().item(), pk.arange(3) * 2

def test_work(in_browser):
    backend, total, doubled = in_browser(work)
    assert (backend, total, doubled.tolist()) == ("webgpu", 3, [0, 2, 4])
"""


@pytest.fixture
def run(command, tmp_path):
    def run(script, *options):
        (tmp_path / "main.py").write_text(script)
        return command("run", *options, "main.py")

    return run


def test_the_option_outranks_the_variable_and_a_read_needs_to_suspend(run, monkeypatch, tmp_path):
    monkeypatch.setenv("PYKERNELS_BACKEND", "webgl")
    result = run(REPORT + CANNOT_SUSPEND, "--backend", "webgpu")
    assert result.returncode == 0, result.stderr
    report, refusal, later = result.stdout.splitlines()
    assert (report, later) == ("webgpu [0, 1, 2]", "[0, 2, 4]")
    assert all(way in refusal for way in ("runPythonAsync", "numpy_async", "BACKEND = 'webgl'"))
    assert np.asarray(Image.open(tmp_path / "main-1.png")).tolist() == [[[3, 3, 3, 255]] * 3] * 2


@pytest.mark.slow
def test_the_variable_chooses_and_a_timeout_reaches_a_loop_of_reads(run, monkeypatch):
    monkeypatch.setenv("PYKERNELS_BACKEND", "webgpu")
    loop = "try:\n    while True: pk.ones(2).sum().item()\nexcept KeyboardInterrupt: print('told')"
    result = run(REPORT + loop, "--timeout", "4")
    assert (result.returncode, result.stdout) == (124, "webgpu [0, 1, 2]\ntold\n")


def test_a_wrong_name_is_refused(run, monkeypatch):
    assert "invalid choice" in run("", "--backend", "metal").stderr
    monkeypatch.setenv("PYKERNELS_BACKEND", "metal")
    result = run("")
    assert (result.returncode, "PYKERNELS_BACKEND is one of" in result.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize(("own", "other"), [("webgl", "webgpu"), ("webgpu", "webgl")])
def test_a_script_may_choose_until_its_first_work(run, own, other):
    script = f"import pykernels as pk\npk.flags.BACKEND = {own!r}\n{REPORT}"
    result = run(f"{script}pk.flags.BACKEND = {other!r}", "--backend", other)
    assert (result.returncode, result.stdout) == (1, f"{own} [0, 1, 2]\n")
    assert f"the back end is already {own!r}" in result.stderr


@pytest.mark.slow
def test_the_fixture_follows_the_variable(tmp_path, monkeypatch):
    (tmp_path / "test_work.py").write_text(SUITE)
    monkeypatch.setenv("PYKERNELS_BACKEND", "webgpu")
    monkeypatch.setenv("PYTHONPATH", str(PROJECT_ROOT))
    words = [sys.executable, "-m", "pytest", "-p", "pykernels.host.pytest_plugin"]
    result = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert "1 passed" in result.stdout, result.stdout
