"""Makes the browser's real context stand for a modest device, or for one that fails."""

import contextlib
from pathlib import Path

from pyodide.code import run_js

from pykernels.backends.current import get_device
from pykernels.browser import to_javascript

# The least that WebGL2 promises, with no extensions. Apple's phones overstate their targets.
_MINIMUMS = {"textureSize": 2048, "layers": 256, "samplers": 16, "uniformVectors": 224}
MODEST = {
    "4-targets": _MINIMUMS | {"advertisedTargets": 4, "targets": 4},
    "2-targets": _MINIMUMS | {"advertisedTargets": 8, "targets": 2},
    "default-limits": {"hasDefaultLimits": True},  # on WebGPU, with no optional features
}


@contextlib.contextmanager
def wrapped(traits=None):
    """A fresh context with those limits. Without any, it yields the controls of its faults."""
    script = Path(__file__).with_name(f"devices_{get_device().info.backend}.js")
    get_device().retire()
    state = run_js(script.read_text())(to_javascript(traits or {}))
    try:
        yield state
    finally:
        state.unwrap()
        get_device().retire()
