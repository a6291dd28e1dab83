"""The GPU process of the test's own browser dies while Python is busy and cannot be told."""

import time

import pytest

from pykernels.host.browser import headless_browser
from pykernels.host.server import serving
from pykernels.host.site import Site, zip_files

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
    "expression", ["x + step", pytest.param(COMPILING, marks=pytest.mark.slow)]
)
def test_a_crash_raises_and_new_work_goes_on(expression, tmp_path):
    (script := tmp_path / "busy.py").write_text(SCRIPT.format(expression=expression))
    site = Site()
    site.extras["inputs.zip"] = zip_files({script.name: script})
    with serving(site) as url, headless_browser() as browser:
        page, messages, deadline = browser.new_page(), [], time.monotonic() + 180
        page.goto(f"{url}webapp/headless/index.html")
        page.evaluate("job => start(job)", {"argv": [script.name], "frames": None})
        while not any(message["type"] in ("exited", "failed") for message in messages):
            assert time.monotonic() < deadline, messages
            page.wait_for_timeout(50)
            messages += (news := page.evaluate("takeMessages()"))
            if any("running" in message.get("text", "") for message in news):
                browser.new_browser_cdp_session().send("Browser.crashGpuProcess")
    assert "".join(message.get("text", "") for message in messages) == "running\nrecovered\n"
