"""A write through a view that touches only the view's own elements."""

import math

from ...dtypes import DType, Shape
from ...glsl.addressing import unravel
from ...glsl.program import Program, ProgramSpec
from ...glsl.source import function
from ...primitives.strides import merge_axes
from ..build import specialize
from . import THREADS


class WriteThroughView(Program):
    """Its elements have 32 bits. Its output must already hold the other elements."""

    variable_names = ("Value",)
    reads_per_element = 1

    def __init__(self, shape: Shape, size: int, rank: int, dtype: DType) -> None:
        self.output_shape, self.output_dtype = shape, dtype
        self.input_dtypes = {"Value": dtype}
        self.uniforms = {"offset": "int", "sizes": f"int[{rank}]", "strides": f"int[{rank}]"}
        self._workgroups = -(-size // THREADS), THREADS
        self.user_code = function(
            "void main()",
            f"int index = getGroupIndex() * {THREADS} + int(gl_LocalInvocationID.x);",
            "if (index >= ValueSize) return;",
            unravel("index", "sizes", rank),
            "setOutput(getValueFlat(index));",
            f"writeElement(offset{''.join(f' + c{a} * strides[{a}]' for a in range(rank))});",
        )


def write_through_view(
    base: Shape, shape: Shape, strides: Shape, dtype: DType
) -> tuple[ProgramSpec, Shape]:
    """The program, and the numbers that follow its offset."""
    sizes, steps = merge_axes(shape, strides)
    return specialize(WriteThroughView, base, math.prod(shape), len(sizes), dtype), sizes + steps
