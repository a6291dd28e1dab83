"""Runs one share of tests/browser under pytest, inside Pyodide, and writes down the outcomes."""

import contextlib
import json
import sys
from collections import Counter
from pathlib import Path

import pytest

import pykernels as pk

device, share, shares, *arguments = sys.argv[1:]
outcomes = Counter()


class Share:
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        other = {"webgl": "webgpu", "webgpu": "webgl"}[pk.device_info().backend]
        items[:] = [item for item in items if not item.get_closest_marker(other)]
        # Neighbouring tests tend to share shaders, so they are dealt out in runs.
        items[:] = [item for n, item in enumerate(items) if n // 8 % int(shares) == int(share)]

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            outcomes[report.outcome] += 1


options = ["-q", "--tb=short", "--capture=sys", "-p", "no:faulthandler", "-o", "testpaths=browser"]
with contextlib.ExitStack() as stack:
    if device:
        from browser import devices

        stack.enter_context(devices.wrapped(devices.MODEST[device]))
    info = pk.device_info()
    print(f"{info.backend} on {info.renderer}" + (f", imitating {device}" if device else ""))
    status = pytest.main([*options, *arguments], [Share()])
Path("outcomes.json").write_text(json.dumps(outcomes))
sys.exit(0 if status == pytest.ExitCode.NO_TESTS_COLLECTED else int(status))
