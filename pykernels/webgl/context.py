"""Makes the WebGL2 context, and binds its methods once."""

import sys
from importlib import resources
from typing import Any

from ..errors import WebGLUnavailableError
from . import constants as gl_enum

_ATTRIBUTES = {
    "antialias": False,
    "depth": False,
    "stencil": False,
    "powerPreference": "high-performance",
}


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


def responds(gl: BoundMethods) -> bool:
    """Whether the GPU process answers a question.

    When Chromium's dies, calls do nothing and report no error until the event loop next runs.
    """
    shader = gl.createShader(gl_enum.VERTEX_SHADER)
    answer = shader and gl.getShaderParameter(shader, gl_enum.SHADER_TYPE)
    gl.deleteShader(shader)
    return bool(answer == gl_enum.VERTEX_SHADER)


def create_context() -> tuple[BoundMethods, BoundMethods]:
    """Return a new context, and the replay loop that draws on it."""
    if sys.platform != "emscripten":
        raise WebGLUnavailableError(
            "pykernels computes on a browser's GPU, and this Python is not in a browser. "
            "Run the script with `pykernels run FILE.py` (in a clone, `python serve.py run "
            "FILE.py`), or load it in Pyodide."
        )
    import js
    from pyodide.code import run_js

    context = None
    if hasattr(js, "OffscreenCanvas"):
        context = js.OffscreenCanvas.new(1, 1).getContext("webgl2", to_javascript(_ATTRIBUTES))
    if not context:
        raise WebGLUnavailableError(
            "this browser gave no WebGL2 context. Turn on its hardware acceleration, or use a "
            "current Chrome, Edge, Firefox or Safari (17 or later). After repeated GPU crashes, "
            "a browser may also refuse until it is restarted."
        )
    context.disable(gl_enum.DITHER)
    replay = run_js(resources.files(__package__).joinpath("replay.js").read_text("utf-8"))
    return BoundMethods(context), BoundMethods(replay(context))
