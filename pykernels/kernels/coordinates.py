"""Element-wise steps between the coordinates of an element and its flat index."""

from collections.abc import Sequence

from ..dtypes import Shape
from ..glsl.strided import contiguous_strides
from ..graph.node import Node
from .elementwise import Elementwise

# Out of range for any array, even when it is counted from the end.
_NOWHERE = "int(0x80000000u)"
_FROM_END = "(index < 0 ? index + size : index)"


class _Step(Elementwise):
    """Appends a coordinate to the flat index of the axes before it."""

    parameters = ("outer", "index", "size")
    pack_flag = "WEBGL_PACK_BINARY_OPERATIONS"


def _or_nowhere(place: str) -> str:
    return f"return outer < 0 || uint({place}) >= uint(size) ? {_NOWHERE} : outer * size + {place};"


_STEPS = {
    "clamp": _Step("ravel", int=f"return outer * size + clamp({_FROM_END}, 0, size - 1);"),
    "drop": _Step("ravel", int=_or_nowhere(_FROM_END)),
    "drop negative": _Step("ravel", int=_or_nowhere("index")),
}


class _Digit(Elementwise):
    parameters = ("index", "stride", "size")
    pack_flag = "WEBGL_PACK_BINARY_OPERATIONS"


_digit = _Digit("unravel", cost=8, int="splitOff(index, stride);\nreturn splitOff(index, size);")


def ravel(coordinates: Sequence[Node], shape: Shape, outside: str) -> Node:
    """The flat index of int32 coordinates that broadcast together.

    One that is out of range is clamped ("clamp"), or makes the index out of range too ("drop").
    A negative one first counts from the end, except under "drop negative".
    """
    step = _STEPS[outside]
    flat = step(0, coordinates[0], shape[0])
    for coordinate, size in zip(coordinates[1:], shape[1:], strict=True):
        flat = step(flat, coordinate, size)
    return flat


def unravel(flat: Node, shape: Shape) -> list[Node]:
    """The coordinates of flat indices that are in range."""
    if len(shape) == 1:
        return [flat]
    pairs = zip(contiguous_strides(shape), shape, strict=True)
    return [_digit(flat, stride, size) for stride, size in pairs]
