"""Crossing into JavaScript."""

import sys
from importlib import resources
from typing import Any

from .errors import WebGLUnavailableError


class BoundMethods:
    """A JavaScript object whose methods cross the bridge once, not at each call."""

    def __init__(self, target: Any) -> None:
        self._target = target

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._target, name)
        setattr(self, name, method)
        return method


def to_javascript(value: object) -> Any:
    """Copy nested lists and dicts into JavaScript arrays and objects."""
    import js
    from pyodide.ffi import to_js

    return to_js(value, dict_converter=js.Object.fromEntries)


def load_script(package: str, name: str) -> Any:
    """The value of a JavaScript file that is one expression."""
    from pyodide.code import run_js

    return run_js(resources.files(package).joinpath(name).read_text("utf-8"))


def check_is_browser() -> None:
    if sys.platform != "emscripten":
        raise WebGLUnavailableError(
            "pykernels computes on a browser's GPU, and this Python is not in a browser. "
            "Run the script with `pykernels run FILE.py` (in a clone, `python serve.py run "
            "FILE.py`), or load it in Pyodide."
        )
