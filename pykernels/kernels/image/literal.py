"""A few floats from the host, such as a matrix or a filter, held in uniforms and not a texture."""

from ...dtypes import FLOAT32, HostArray, Shape
from ...glsl.movement import Movement
from ...graph.build import lazy, specialize
from ...graph.node import Node

CAPACITIES = (12, 52)  # few, since each is its own shader; they hold 3 by 3 and 7 by 7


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


def literal(data: HostArray) -> Node:
    """`data` is float32, and fits the largest capacity."""
    capacity = next(each for each in CAPACITIES if each >= data.size)
    values = (*data.ravel().tolist(), *(0.0,) * (capacity - data.size))
    return lazy(specialize(Literal, data.shape, capacity // 4), (), data.shape, FLOAT32, values)
