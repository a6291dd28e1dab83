"""Turns each index into a row that marks it."""

from ..dtypes import Shape
from ..glsl.movement import Movement
from ..graph.build import move, specialize
from ..graph.node import Node


class OneHot(Movement):
    """A last axis that holds `On` at each of the `Places`, and `Off` elsewhere."""

    name = "one_hot"
    variable_names = ("On", "Off", "Places")
    code = """
        int column = splitOff(index, depth);
        return getPlacesFlat(index) == column ? getOnFlat(0) : getOffFlat(0);
    """

    def __init__(self, shape: Shape, depth: int) -> None:
        self.output_shape = (*shape, depth)
        self.shape_uniforms = {"depth": depth}


def one_hot(places: Node, on: Node, off: Node, depth: int) -> Node:
    return move(specialize(OneHot, places.shape, depth), [on, off, places])
