"""Turns a shader and its uniforms into the record that the loop draws."""

from collections.abc import Sequence
from typing import Any

from ...browser import to_javascript
from ..source import PASS_UNIFORM, Launch, ShaderSource, Uniform
from .shaders import Shader

_SETTER_SUFFIXES = {"f": "fv", "v": "fv", "i": "iv", "u": "uiv", "b": "iv"}


def prepare_draw(shader: Shader, source: ShaderSource, launch: Launch) -> Any:
    def describe(uniform: Uniform, values: Sequence[int] = ()) -> dict[str, object]:
        described = {"setter": _setter(uniform), "kind": uniform.kind, "count": uniform.numbers}
        return described | {"location": shader.locate(uniform.name), "values": values}

    shader.wait()
    layout = launch.layout
    units = [(Uniform(name, "int", 1), (unit,)) for unit, name in enumerate(source.samplers)]
    return to_javascript(
        {
            "shader": shader.record,
            "width": 0 if launch.free_extent else layout.columns,
            "height": 0 if launch.free_extent else layout.rows,
            "bands": launch.bands,
            "outputs": launch.outputs,
            "inputs": len(source.samplers),
            "tiles": launch.tiles,
            "passes": layout.layers // launch.tiles,
            "passLocation": shader.locate(PASS_UNIFORM),
            "fixed": [describe(*binding) for binding in (*units, *source.fixed)],
            "varying": [describe(uniform) for uniform in source.varying],
        }
    )


def _setter(uniform: Uniform) -> str:
    size = int(uniform.type[-1]) if uniform.type[-1].isdigit() else 1
    if uniform.kind == "m":
        return f"uniformMatrix{size}fv"
    if uniform.kind in "dl":
        return f"uniform{2 * size}uiv"
    return f"uniform{size}{_SETTER_SUFFIXES[uniform.kind]}"
