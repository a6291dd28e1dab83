"""Convolutions in float64, where arithmetic in software takes longer than any fetch."""

import math

from ..dtypes import FLOAT64, Shape
from ..glsl.addressing import ravel
from ..glsl.program import Program
from ..glsl.source import function
from ..graph.node import Node
from ..primitives.windows import Slides, shape_after
from . import windows
from .build import launch, specialize
from .partial_sums import add_parts, count_parts, locate_part, steps_per_term

_TERMS_WORTH_A_PART = 64


class DoubleConvolution(Program):
    """One term at a time, with no padded channels. Each part takes a share of the input channels.

    The result is (part, batch, *axes, channel).
    """

    variable_names = ("X", "W")
    input_dtypes = dict.fromkeys(variable_names, FLOAT64)
    output_dtype = FLOAT64
    uniforms = {"groupOutputs": "int"}

    def __init__(self, shape: Shape, slides: Slides, is_transposed: bool) -> None:
        self.output_shape = shape
        rank = len(slides)
        self.user_code = function(
            "void main()",
            windows.locate_output(rank, first_axis=2),
            f"""
            int part = image, inputs = WShape[{rank}], outputs = WShape[{rank + 1}];
            image = splitOff(part, outShape[1]);
            int firstInput = channel / groupOutputs * inputs;
            double sum = 0.0lf;
            """,
            locate_part("inputs", "outShape[0]"),
            windows.walk(
                slides,
                is_transposed,
                f"""
                bool isInside = {windows.is_inside(range(rank), "XShape")};
                int source = {ravel([*windows.pixel_reached(rank), "firstInput"], "XShape")};
                int weight = {windows.tap_number(slides)} * inputs * outputs + channel;
                for (int k = first; k < last; k++) {{
                  double x = mix(0.0lf, getXFlat(source + k), isInside);
                  sum += x * getWFlat(weight + k * outputs);
                }}
                """,
            ),
            "setOutput(sum);",
        )


def convolve_doubles(
    x: Node, filters: Node, slides: Slides, groups: int, is_transposed: bool
) -> Node:
    inputs, outputs = filters.shape[-2:]
    shape = shape_after(x.shape[0], slides, outputs, is_transposed)
    terms = inputs * math.prod(slide.steps(is_transposed) for slide in slides)
    parts = min(count_parts(math.prod(shape), terms, _TERMS_WORTH_A_PART), inputs)
    program = specialize(DoubleConvolution, (parts, *shape), slides, is_transposed)
    program = program._replace(steps_per_element=terms / parts * steps_per_term(FLOAT64))
    return add_parts(launch(program, [x, filters], {"groupOutputs": outputs // groups}), axis=0)
