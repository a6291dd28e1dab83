"""Element-wise steps between the coordinates of an element and its flat index."""

from collections.abc import Sequence

from ..dtypes import Shape
from ..graph.node import Node
from .elementwise import family
from .strides import contiguous_strides

define = family(__name__)
# Each takes the flat index of the axes so far, the next coordinate, and that axis's size.
STEPS = {outside: define("ravel", "int") for outside in ("clamp", "drop", "drop negative")}
digit = define("unravel", "int")  # of a flat index, a stride and a size


def ravel(coordinates: Sequence[Node], shape: Shape, outside: str) -> Node:
    """The flat index of int32 coordinates that broadcast together.

    One that is out of range is clamped ("clamp"), or makes the index out of range too ("drop").
    A negative one first counts from the end, except under "drop negative".
    """
    step = STEPS[outside]
    flat = step(0, coordinates[0], shape[0])
    for coordinate, size in zip(coordinates[1:], shape[1:], strict=True):
        flat = step(flat, coordinate, size)
    return flat


def unravel(flat: Node, shape: Shape) -> list[Node]:
    """The coordinates of flat indices that are in range."""
    if len(shape) == 1:
        return [flat]
    pairs = zip(contiguous_strides(shape), shape, strict=True)
    return [digit(flat, stride, size) for stride, size in pairs]
