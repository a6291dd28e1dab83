"""The lowest parabola never moves back as its place moves on. So it is found for a few places of a
line first, and those between search only between their neighbours' answers."""

import math

from ..dtypes import INT32, DType, Shape
from ..glsl.program import Program
from ..glsl.types import SCALAR_TYPE
from ..graph.node import Node
from ..primitives.core import constant
from ..primitives.envelope import lowest_parabola
from ..primitives.views import reshape
from .build import launch, lowers, specialize

_RATIO = 8  # of the places in one level to those in the level before


class LowestParabola(Program):
    """For every `spacing`-th place. The shapes are (lines before, places, lines after)."""

    variable_names = ("Heights", "Curvature", "Coarse")
    output_dtype = INT32
    uniforms = {"spacing": "int", "known": "int"}

    def __init__(self, shape: Shape, dtype: DType, spacing: int) -> None:
        self.output_shape, self.steps_per_element = shape, _RATIO * spacing
        self.input_dtypes = {"Heights": dtype, "Curvature": dtype, "Coarse": INT32}
        number = SCALAR_TYPE[dtype]
        self.user_code = f"""
            void main() {{
              ivec3 at = getOutputCoords();
              int place = at.y * spacing, before = at.y / {_RATIO}, after = before + 1;
              int low = 0, high = HeightsShape[1] - 1;
              if (before < known) low = getCoarse(at.x, before, at.z);
              if (after < known) high = getCoarse(at.x, after, at.z);
              if (before < known && at.y == before * {_RATIO}) high = low;
              {number} curvature = getCurvatureFlat(0), least = {number}(0);
              int best = low;
              for (int j = low; j <= high; j++) {{
                {number} gap = {number}(place - j);
                {number} height = getHeights(at.x, j, at.z) + curvature * (gap * gap);
                if (j == low || height < least) {{
                  least = height;
                  best = j;
                }}
              }}
              setOutput(best);
            }}
        """


@lowers(lowest_parabola)
def _lowest_parabola(heights: Node, curvature: Node, *, axis: int) -> Node:
    outer, count = math.prod(heights.shape[:axis]), heights.shape[axis]
    inner = heights.size // (outer * count)
    lines = reshape(heights, shape=(outer, count, inner))
    spacings = [1]
    while spacings[-1] * _RATIO < count:
        spacings.append(spacings[-1] * _RATIO)
    found, known = constant(0, (1, 1, 1), INT32), 0
    for spacing in reversed(spacings):
        places = -(-count // spacing)
        program = specialize(LowestParabola, (outer, places, inner), lines.dtype, spacing)
        found = launch(program, [lines, curvature, found], {"spacing": spacing, "known": known})
        known = places
    return reshape(found, shape=heights.shape)
