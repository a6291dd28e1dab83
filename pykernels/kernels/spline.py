"""B-splines, with their weights from Cox and de Boor's recurrence."""

import math

from ..dtypes import INT32, Shape
from ..glsl.program import Program
from ..glsl.source import function, lines
from ..graph.node import Node
from ..primitives.spline import spline_values
from .build import launch, lowers, specialize


class SplineValues(Program):
    """Terms are formed and added in SciPy's order, so that halves round to the same integers."""

    input_dtypes = {"Corners": INT32}

    def __init__(self, shape: Shape, orders: Shape) -> None:
        axes = range(len(orders))
        self.output_shape = shape
        self.variable_names = ("X", "Corners", *(f"Fractions{axis}" for axis in axes))
        self.uniforms = {"strides": f"int[{len(orders)}]"}
        self.steps_per_element = math.prod(order + 1 for order in orders)
        row = " + ".join(f"tap{axis} * strides[{axis}]" for axis in axes)
        weights = " * ".join(f"weights{axis}[tap{axis}]" for axis in axes)
        loops = f"total += getX(at.x, corner + {row}, at.z) * {weights};"
        for axis in reversed(axes):
            loops = function(
                f"for (int tap{axis} = 0; tap{axis} <= {orders[axis]}; tap{axis}++)", loops
            )
        self.user_code = function(
            "void main()",
            "ivec3 at = getOutputCoords();\nint corner = getCornersFlat(at.y);",
            *map(_find_weights, axes, orders),
            "float total = 0.0;",
            loops,
            "setOutput(total);",
        )


def _find_weights(axis: int, order: int) -> str:
    weights, t = f"weights{axis}", f"t{axis}"
    if order == 0:
        return f"float {weights}[1];\n{weights}[0] = 1.0;"
    linear = f"""
        float {weights}[{order + 1}];
        float {t} = getFractions{axis}Flat(at.y);
        {weights}[0] = 1.0 - {t};
        {weights}[1] = 1.0 - {weights}[0];
    """
    raised = (
        f"""
        {weights}[{degree}] = 0.0;
        for (int k = {degree - 1}; k >= 0; k--) {{
          float share = {weights}[k] * {1 / degree!r};
          {weights}[k + 1] += share * ({t} + float({degree - 1} - k));
          {weights}[k] = share * (float(k + 1) - {t});
        }}
        """
        for degree in range(2, order + 1)
    )
    return lines(linear, *raised)


@lowers(spline_values)
def _spline_values(x: Node, corners: Node, *fractions: Node, orders: Shape, strides: Shape) -> Node:
    program = specialize(SplineValues, (x.shape[0], corners.size, x.shape[2]), orders)
    return launch(program, [x, corners, *fractions], {"strides": strides})
