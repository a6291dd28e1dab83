"""The GPU process of the test's own browser dies while Python is busy and cannot be told."""

import time

import pytest

from pykernels.host.browser import headless_browser
from pykernels.host.server import serving
from pykernels.host.session import Session
from pykernels.host.written import WrittenFiles

SCRIPT = """
import itertools
import numpy as np
import pykernels as pk

x = pk.asarray([1.0, 2.0])
try:
    for step in itertools.count():
        assert ({expression}).tolist() == [1 + step, 2 + step]
        if step == 1:
            print("running")
except pk.ContextLostError:
    assert (pk.asarray([3.0]) * 2).tolist() == [6]
    print("recovered")
"""
COMPILING = "pk.run_program(pk.UnaryOpProgram((2,), f'return x + {step}.0;'), [x])"


@pytest.mark.parametrize(
    ("backend", "expression"),
    [
        ("webgl", "x + step"),
        pytest.param("webgl", COMPILING, marks=pytest.mark.slow),
        pytest.param("webgpu", "x + step", marks=pytest.mark.slow),
    ],
)
def test_a_crash_raises_and_new_work_goes_on(backend, expression, tmp_path, capsys):
    (script := tmp_path / "busy.py").write_text(SCRIPT.format(expression=expression))
    session = Session(script, (), (), (), WrittenFiles(tmp_path))
    session.job["backend"] = backend
    with serving(session) as url, headless_browser() as browser:
        printed, deadline = "", time.monotonic() + 180
        browser.new_page().goto(url + session.page)
        while session.status is None:
            assert time.monotonic() < deadline, printed
            session.relay()
            printed += (news := "".join(capsys.readouterr()))
            if "running" in news:
                browser.new_browser_cdp_session().send("Browser.crashGpuProcess")
    assert printed == "running\nrecovered\n"
