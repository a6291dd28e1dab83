"""The matrix product in 64 bits, where arithmetic in software takes longer than any fetch."""

import math

from ...dtypes import DType, Shape
from ...glsl.addressing import unravel
from ...glsl.program import Program
from ...glsl.source import function
from ...glsl.types import SCALAR_TYPE
from ...graph.node import Node
from ..build import launch, specialize
from ..partial_sums import add_parts, count_parts, locate_part, steps_per_term
from .direct import matrix_number

_TERMS_WORTH_A_PART = 32


class WideMatMul(Program):
    """One term at a time, so that none is padding and the shader holds one product and one sum.

    The result is (part, *batch, row, column).
    """

    variable_names = ("A", "B")
    # Each pair is the step to the next row or column, and the step along the inner axis.
    uniforms = {"depth": "int", "aSteps": "ivec2", "bSteps": "ivec2"}

    def __init__(self, shape: Shape, dtype: DType) -> None:
        self.output_shape = shape
        self.input_dtypes = {"A": dtype, "B": dtype}
        self.output_dtype = dtype
        axis, scalar = len(shape) - 3, SCALAR_TYPE[dtype]
        term = "complexMultiply(left, right)" if dtype.kind == "c" else "left * right"
        self.user_code = function(
            "void main()",
            unravel("getOutputIndex()", "outShape", axis + 3),
            "int part = c0;",
            locate_part("depth", "outShape[0]"),
            f"""
            int a = {matrix_number("AShape", axis)} * outShape[{axis + 1}] * depth;
            int b = {matrix_number("BShape", axis)} * outShape[{axis + 2}] * depth;
            a += c{axis + 1} * aSteps.x;
            b += c{axis + 2} * bSteps.x;
            {scalar} sum = {scalar}(0);
            for (int k = first; k < last; k++) {{
              {scalar} left = getAFlat(a + k * aSteps.y), right = getBFlat(b + k * bSteps.y);
              sum += {term};
            }}
            setOutput(sum);
            """,
        )


def multiply_wide(a: Node, b: Node, sizes: Shape, transpose_a: bool, transpose_b: bool) -> Node:
    """`sizes` is (matrices, rows, depth, columns). The operands have equal ranks."""
    _, rows, depth, columns = sizes
    shape = (*map(max, a.shape[:-2], b.shape[:-2]), rows, columns)
    parts = count_parts(math.prod(shape), depth, _TERMS_WORTH_A_PART)
    program = specialize(WideMatMul, (parts, *shape), a.dtype)
    program = program._replace(steps_per_element=depth / parts * steps_per_term(a.dtype))
    uniforms = {
        "depth": depth,
        "aSteps": (1, rows) if transpose_a else (depth, 1),
        "bSteps": (depth, 1) if transpose_b else (1, columns),
    }
    return add_parts(launch(program, [a, b], uniforms), axis=0)
