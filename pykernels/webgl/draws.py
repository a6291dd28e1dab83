"""Turns a shader and its uniforms into the record that the replay loop draws."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from .context import to_javascript
from .layout import Layout
from .shaders import Shader

PASS_UNIFORM = "pk_layer"
# About a second of a slow GPU. Windows resets one that spends two on a draw.
_MOST_WORK_IN_A_DRAW = 2**34


class Uniform(NamedTuple):
    name: str
    setter: str  # the name of a WebGL method, such as uniform2iv
    numbers: int


class ShaderSource(NamedTuple):
    """GLSL, and what must be bound to run it."""

    text: str
    samplers: tuple[str, ...]
    fixed: tuple[tuple[Uniform, tuple[int, ...]], ...]  # the same at each draw
    varying: tuple[Uniform, ...]  # given at each draw


def prepare_draw(
    shader: Shader, source: ShaderSource, layout: Layout, outputs: int, tiles: int, work: float = 0
) -> Any:
    """`work` counts the steps of all its elements, each a fetch or two and a little arithmetic."""

    def describe(uniform: Uniform, values: Sequence[int] = ()) -> dict[str, object]:
        name, setter, count = uniform
        return {"setter": setter, "location": shader.locate(name), "count": count, "values": values}

    shader.wait()
    units = [(Uniform(name, "uniform1iv", 1), (unit,)) for unit, name in enumerate(source.samplers)]
    return to_javascript(
        {
            "shader": shader.record,
            "width": layout.columns,
            "height": layout.rows,
            "bandRows": _band_rows(layout.rows, work * tiles / layout.layers),
            "outputs": outputs,
            "inputs": len(source.samplers),
            "tiles": tiles,
            "passes": layout.layers // tiles,
            "passLocation": shader.locate(PASS_UNIFORM),
            "fixed": [describe(*binding) for binding in (*units, *source.fixed)],
            "varying": [describe(uniform) for uniform in source.varying],
        }
    )


def _band_rows(rows: int, work: float) -> int:
    """How many rows to draw at a time. They come in pairs, since 2 by 2 fragments may cooperate."""
    bands = max(math.ceil(work / _MOST_WORK_IN_A_DRAW), 1)
    return 2 * math.ceil(rows / bands / 2)
