"""Rewrites shaders for the software renderers. Only they pay for the parser."""

from ...compiler.glsl import print_glsl
from ...compiler.parser import parse
from ...errors import ShaderCompileError
from ..swiftshader import with_bypasses, without_do_loops
from .llvmpipe import with_loop_check


def remedied(source: str, renderer: str) -> str:
    """A shader with loops, in a form that this driver gets right."""
    try:
        shader = parse(source)
    except ShaderCompileError:  # the driver has the last word on what is valid
        return source
    if "llvmpipe" in renderer:
        mended = with_loop_check(shader)
    else:
        mended = with_bypasses(without_do_loops(shader))
    return source if mended.definitions == shader.definitions else print_glsl(mended)
