"""A write through a view that touches only the view's own elements."""

import math

from ...dtypes import UINT32, Shape
from ...glsl.addressing import unravel
from ...glsl.program import Program, ProgramSpec
from ...glsl.source import function
from ...primitives.strides import merge_axes
from ..build import specialize
from . import THREADS


class WriteThroughView(Program):
    """It moves words as they are. Its output must already hold the other elements."""

    variable_names = ("Value",)
    input_dtypes = {"Value": UINT32}
    output_dtype = UINT32
    reads_per_element = 1

    def __init__(self, shape: Shape, size: int, rank: int) -> None:
        self.output_shape = shape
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
    base: Shape, shape: Shape, strides: Shape, offset: int
) -> tuple[ProgramSpec, Shape]:
    """The program, and its numbers."""
    sizes, steps = merge_axes(shape, strides)
    return specialize(WriteThroughView, base, math.prod(shape), len(sizes)), (
        offset,
        *sizes,
        *steps,
    )
