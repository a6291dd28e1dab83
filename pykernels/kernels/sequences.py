"""Arrays that are functions of their own index. They have no inputs, and fuse into any reader."""

import math

from ..dtypes import FLOAT32, INT32, UINT8, DType, Shape
from ..glsl.movement import Movement
from ..graph.build import move, specialize
from ..graph.node import Node
from ..graph.primitive import primitive

_LANES = "(index + ivec4(0, 1, 2, 3))"


class IntegerSequence(Movement):
    name = "arange"
    variable_names = ()
    uniforms = {"first": "uint", "increment": "uint"}
    cost = 1

    def __init__(self, size: int, dtype: DType) -> None:
        self.output_shape = (size,)
        mask = " & 255u" if dtype == UINT8 else ""
        self.code = f"return T(first + uint(index) * increment{mask});"
        self.packed_code = f"return T4(first + uvec4{_LANES} * increment{mask});"


class FloatSequence(Movement):
    """Each pair holds a coarse part, whose sums and products are exact, and the rest."""

    name = "linspace"
    variable_names = ()
    uniforms = {"origin": "int", "anchor": "vec2", "increment": "vec2", "last": "float"}
    cost = 4
    code = """
        vec2 parts = opaque(anchor + float(index - origin) * increment);
        return index == lastIndex ? last : parts.x + parts.y;
    """

    def __init__(self, size: int) -> None:
        self.output_shape = (size,)
        self.shape_uniforms = {"lastIndex": size - 1}


class Diagonals(Movement):
    name = "diagonals"
    variable_names = ()
    cost = 4

    def __init__(self, shape: Shape) -> None:
        self.output_shape = shape
        self.shape_uniforms = {"sizes": shape[-2:]}
        locate = "int column = splitOff(index, sizes[1]);\nint row = splitOff(index, sizes[0]);\n"
        self.code = locate + "return column - row;"
        if shape[-1] % 4 == 0:
            self.packed_code = locate + "return column - row + ivec4(0, 1, 2, 3);"


@primitive
def integer_sequence(*, size: int, start: int = 0, step: int = 1, dtype: DType = INT32) -> Node:
    uniforms = {"first": start % 2**32, "increment": step % 2**32}
    return move(specialize(IntegerSequence, size, dtype), (), uniforms, dtype)


@primitive
def float_sequence(*, size: int, start: float, step: float, last: float) -> Node:
    """start + i * step, as if computed in float64 and then rounded; it ends with `last`."""
    origin, quantum = 0, math.nan
    if step and math.isfinite(start) and math.isfinite(step):
        # Counting from the element nearest to zero, nothing cancels.
        origin = round(min(max(-start / step, 0), size - 1))
        quantum = math.ldexp(1, max(math.frexp(max(abs(start), abs(last)))[1] - 23, -126))

    def split(value: float) -> tuple[float, float]:
        coarse = value if math.isnan(quantum) else value - math.fmod(value, quantum)
        return coarse, (0.0 if coarse == value else value - coarse)

    anchor = split(start + origin * step)
    uniforms = {"origin": origin, "anchor": anchor, "increment": split(step), "last": last}
    return move(specialize(FloatSequence, size), (), uniforms, FLOAT32)


@primitive
def diagonals(*, shape: Shape) -> Node:
    """For each element of a stack of matrices, its column less its row."""
    return move(specialize(Diagonals, shape), (), {}, INT32)
