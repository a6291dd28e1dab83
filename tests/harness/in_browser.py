"""Runs one share of tests/browser under pytest, inside Pyodide, and writes down the outcomes."""

import contextlib
import json
import sys
from collections import Counter
from pathlib import Path

import pytest

import pykernels as pk

device, share, shares, *arguments = sys.argv[1:]
outcomes, seconds = Counter(), Counter()


# These test what each back end does in its own way.
ON_BOTH = {
    "test_accuracy",
    "test_compiler",
    "test_faults",
    "test_in_place",
    "test_pixels",
    "test_programs",
    "test_tasks",
    "test_transfers",
}
# Tests, or whole files.
SLOW_ON_SOFTWARE_WEBGPU = {
    "test_transform_rules",
    "test_decompositions_keep_the_precision_of_their_data",
    "test_polyfit_keeps_its_digits_far_from_zero",
    "test_the_example_reaches_97_percent",
}


def backend_of(lot):
    """SwiftShader compiles for WebGPU at half the speed."""
    return "webgl" if lot % 4 else "webgpu"


def deal_sweeps(items):
    """Gives each slow test to one back end, by twos, since many come in pairs."""
    node_cases = [each for each in items if each.originalname == "test_node"]
    for number, item in enumerate(node_cases):  # neighbours share an operator, and so shaders
        item.add_marker(backend_of(number // 4))
    for item in items:
        if {item.name, item.path.stem} & SLOW_ON_SOFTWARE_WEBGPU:
            item.add_marker("webgl")
    for name in {item.path.stem for item in items} - ON_BOTH:
        slow = [
            each for each in items if each.path.stem == name and each.get_closest_marker("slow")
        ]
        for number, item in enumerate(slow):
            if not any(map(item.get_closest_marker, ("webgl", "webgpu"))):
                item.add_marker(backend_of((number + 1) // 2))


def own_share(items):
    """Compiling takes most of the time, and neighbouring tests tend to share shaders."""
    files = {path: number for number, path in enumerate(sorted({item.path for item in items}))}
    by_file = len(files) >= 4 * int(shares)
    lots = [files[item.path] if by_file else n // 8 for n, item in enumerate(items)]
    return [item for item, lot in zip(items, lots, strict=True) if lot % int(shares) == int(share)]


class Share:
    def pytest_addoption(self, parser):
        parser.addoption("--deal-sweeps", action="store_true")

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        if config.getoption("--deal-sweeps"):
            deal_sweeps(items)
        other = {"webgl": "webgpu", "webgpu": "webgl"}[pk.device_info().backend]
        items[:] = [item for item in items if not item.get_closest_marker(other)]
        items[:] = own_share(items)

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            outcomes[report.outcome] += 1
        seconds[Path(report.fspath).stem.removeprefix("test_")] += report.duration

    def pytest_terminal_summary(self, terminalreporter, config):
        if config.getoption("--durations"):
            files = ", ".join(f"{name} {each:.0f}" for name, each in seconds.most_common(15))
            terminalreporter.line(f"Seconds by file on {info.backend}: {files}")


options = ["-q", "--tb=short", "--capture=sys", "-p", "no:faulthandler", "-o", "testpaths=browser"]
# A plugin that pytest finds for itself has the assertions of its whole package rewritten.
options += ["--disable-plugin-autoload", "-p", "_hypothesis_pytestplugin"]
with contextlib.ExitStack() as stack:
    if device:
        from browser import devices

        stack.enter_context(devices.wrapped(devices.MODEST[device]))
    info = pk.device_info()
    print(f"{info.backend} on {info.renderer}" + (f", imitating {device}" if device else ""))
    status = pytest.main([*options, *arguments], [Share()])
Path("outcomes.json").write_text(json.dumps(outcomes))
sys.exit(0 if status == pytest.ExitCode.NO_TESTS_COLLECTED else int(status))
