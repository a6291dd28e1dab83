"""Compiles fragment shaders."""

from typing import Any

from ...browser import BoundMethods, to_javascript
from ...compiler.errors import compile_error
from ...compiler.lexer import has_loop
from ..stats import Stats
from . import constants as gl_enum
from .context import responds

# One triangle that covers the viewport.
_VERTEX_SOURCE = """#version 300 es
void main() {
  gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
"""


class Shader:
    """A program whose compilation has begun. `wait` finishes it, so that several can overlap.

    On a lost context it does nothing, and the loss is reported at the next read.
    """

    _fragment: Any = None
    _program: Any = None

    def __init__(
        self, gl: BoundMethods, vertex: Any, source: str, renderer: str, stats: Stats
    ) -> None:
        self._gl = gl
        self._source = source
        self._stats = stats
        self._is_linked = False
        self._fragment = _compile(gl, gl_enum.FRAGMENT_SHADER, _remedied(source, renderer))
        self._program = gl.createProgram()
        stats.compilations += 1
        stats.programs += 1
        if self._fragment and self._program:
            gl.attachShader(self._program, vertex)
            gl.attachShader(self._program, self._fragment)
            gl.linkProgram(self._program)
        self.record = to_javascript({"handle": self._program})

    def __del__(self) -> None:
        if self._program:  # or an interrupt or a loss cut its making short
            self._gl.deleteShader(self._fragment)
            self._gl.deleteProgram(self._program)
            self._stats.programs -= 1

    def wait(self) -> None:
        gl = self._gl
        if self._is_linked or gl.isContextLost():
            return
        if not gl.getProgramParameter(self._program, gl_enum.LINK_STATUS):
            # A remedy moves lines, so the complaints are taken from the source as it was written.
            written = _compile(gl, gl_enum.FRAGMENT_SHADER, self._source)
            log = (written and gl.getShaderInfoLog(written)) or gl.getProgramInfoLog(self._program)
            gl.deleteShader(written)
            if responds(gl):
                raise compile_error(self._source, str(log).strip("\0\n "))
        self._is_linked = True

    def locate(self, uniform: str) -> Any:
        return self._program and self._gl.getUniformLocation(self._program, uniform)


def compile_vertex_shader(gl: BoundMethods) -> Any:
    return _compile(gl, gl_enum.VERTEX_SHADER, _VERTEX_SOURCE)


def _remedied(source: str, renderer: str) -> str:
    if ("SwiftShader" in renderer or "llvmpipe" in renderer) and has_loop(source):
        from .remedies import remedied

        return remedied(source, renderer)
    return source


def _compile(gl: BoundMethods, stage: int, source: str) -> Any:
    if shader := gl.createShader(stage):
        gl.shaderSource(shader, source)
        gl.compileShader(shader)
    return shader
