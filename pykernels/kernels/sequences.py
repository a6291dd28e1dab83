"""Arrays that are functions of their own index. They have no inputs, and fuse into any reader."""

import math

from ..dtypes import FLOAT32, INT32, UINT8, DType, Shape
from ..glsl.movement import Movement
from ..graph.node import Node
from ..primitives.sequences import (
    MAX_LITERAL_SIZE,
    diagonals,
    float_sequence,
    integer_sequence,
    literal,
)
from ..symbols.sizes import is_multiple
from .build import lowers, move, specialize
from .varying import derive

_LANES = "(index + ivec4(0, 1, 2, 3))"
_LITERAL_CAPACITIES = (12, MAX_LITERAL_SIZE)  # few, since each is its own shader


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
        if is_multiple(shape[-1], 4):
            self.packed_code = locate + "return column - row + ivec4(0, 1, 2, 3);"


class Literal(Movement):
    name = "literal"
    variable_names = ()
    is_view = True
    cost = 0  # less than a fetch, however often it is read

    def __init__(self, shape: Shape, texels: int) -> None:
        self.output_shape = shape
        self.uniforms = {"values": f"vec4[{texels}]"}
        self.code = f"return values[clamp(index >> 2, 0, {texels - 1})][index & 3];"
        self.packed_code = f"return values[clamp(texel, 0, {texels - 1})];"


@lowers(integer_sequence)
def _integer_sequence(*, size: int, start: int, step: int, dtype: DType) -> Node:
    uniforms = {"first": start % 2**32, "increment": step % 2**32}
    return move(specialize(IntegerSequence, size, dtype), (), uniforms, dtype)


@lowers(float_sequence)
def _float_sequence(*, size: int, start: float, step: float, last: float) -> Node:
    parts = derive(_split_sequence, size, start, step, last)
    uniforms = {
        "origin": parts[0],
        "anchor": (parts[1], parts[2]),
        "increment": (parts[3], parts[4]),
        "last": last,
    }
    return move(specialize(FloatSequence, size), (), uniforms, FLOAT32)


def _split_sequence(size: int, start: float, step: float, last: float) -> tuple[float, ...]:
    origin, quantum = 0, math.nan
    if step and math.isfinite(start) and math.isfinite(step):
        # Counting from the element nearest to zero, nothing cancels.
        origin = round(min(max(-start / step, 0), size - 1))
        quantum = math.ldexp(1, max(math.frexp(max(abs(start), abs(last)))[1] - 23, -126))

    def split(value: float) -> tuple[float, float]:
        coarse = value if math.isnan(quantum) else value - math.fmod(value, quantum)
        return coarse, (0.0 if coarse == value else value - coarse)

    return origin, *split(start + origin * step), *split(step)


@lowers(diagonals)
def _diagonals(*, shape: Shape) -> Node:
    return move(specialize(Diagonals, shape), (), {}, INT32)


@lowers(literal)
def _literal(*, numbers: tuple[float, ...], shape: Shape) -> Node:
    capacity = next(each for each in _LITERAL_CAPACITIES if each >= len(numbers))
    uniforms = {"values": numbers + (0.0,) * (capacity - len(numbers))}
    return move(specialize(Literal, shape, capacity // 4), (), uniforms, FLOAT32)
