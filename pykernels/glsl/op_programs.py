"""Programs that apply a user's GLSL snippet to each element, as TensorFlow.js's do."""

from collections.abc import Sequence

from ..primitives.strides import broadcast_shapes
from .program import Program
from .source import function, sections


class UnaryOpProgram(Program):
    """Applies a GLSL snippet, such as `return x * x;`, to each element `x`, a float."""

    variable_names = ("A",)
    reads_per_element = 1

    def __init__(self, shape: Sequence[int], snippet: str) -> None:
        value = "vec4" if self.packed_output else "float"
        self.output_shape = shape
        self.user_code = sections(
            function(f"{value} unaryOperation({value} x)", snippet),
            function("void main()", "setOutput(unaryOperation(getAAtOutCoords()));"),
        )


class UnaryOpPackedProgram(UnaryOpProgram):
    """Applies a GLSL snippet to four elements at a time: `x` and the result are `vec4`s."""

    packed_inputs = True
    packed_output = True


class BinaryOpProgram(Program):
    """Applies a GLSL snippet, such as `return a + b;`, to floats from arrays that broadcast."""

    variable_names = ("A", "B")

    def __init__(self, snippet: str, a_shape: Sequence[int], b_shape: Sequence[int]) -> None:
        value = "vec4" if self.packed_output else "float"
        self.output_shape = broadcast_shapes(type(self).__name__, tuple(a_shape), tuple(b_shape))
        self.reads_per_element = 1 if tuple(a_shape) == tuple(b_shape) else 4
        main = "setOutput(binaryOperation(getAAtOutCoords(), getBAtOutCoords()));"
        self.user_code = sections(
            function(f"{value} binaryOperation({value} a, {value} b)", snippet),
            function("void main()", main),
        )


class BinaryOpPackedProgram(BinaryOpProgram):
    """Applies a GLSL snippet to four pairs at a time: `a`, `b` and the result are `vec4`s."""

    packed_inputs = True
    packed_output = True
