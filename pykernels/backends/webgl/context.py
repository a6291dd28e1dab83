"""Makes the WebGL2 context."""

from ...browser import BoundMethods, load_script, to_javascript
from ...errors import WebGLUnavailableError
from ..device import load_plans
from . import constants as gl_enum

_ATTRIBUTES = {
    "antialias": False,
    "depth": False,
    "stencil": False,
    "powerPreference": "high-performance",
}


def responds(gl: BoundMethods) -> bool:
    """Whether the GPU process answers a question.

    When Chromium's dies, calls do nothing and report no error until the event loop next runs.
    """
    shader = gl.createShader(gl_enum.VERTEX_SHADER)
    answer = shader and gl.getShaderParameter(shader, gl_enum.SHADER_TYPE)
    gl.deleteShader(shader)
    return bool(answer == gl_enum.VERTEX_SHADER)


def create_context() -> tuple[BoundMethods, BoundMethods]:
    """Return a new context, and the loop that draws on it."""
    import js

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
    loop = load_script(__package__, "loop.js")
    return BoundMethods(context), BoundMethods(loop(context, load_plans()))
