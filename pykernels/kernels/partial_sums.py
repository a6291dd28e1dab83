"""Cuts a long sum of products into parts that separate fragments compute, and joins them again."""

import math

from ..dtypes import WIDE, DType, Shape
from ..glsl.movement import Movement
from ..glsl.source import tidy
from ..graph.node import Node
from ..primitives.reduction import SUM, reduce
from ..primitives.views import reshape
from ..symbols.sizes import is_always, largest, typical
from .build import device_info, move, specialize

BUSY_FRAGMENTS = {"webgl": 6000, "webgpu": 2**16}  # fewer leave some of a GPU idle
_LONGEST_LOOP = 2048
_MOST_ASSEMBLED_PARTS = 32
_MOST_FRAGMENTS = 2**22  # bounds the memory that the parts take


def count_parts(fragments: int, steps: int, shortest: int) -> int:
    """How many parts to cut `steps` into. A loop under `shortest` is not worth a second pass."""
    fragments, steps = typical(fragments), largest(steps)
    to_fill = min(BUSY_FRAGMENTS[device_info().backend] // fragments, steps // shortest)
    to_bound = min(-(-steps // _LONGEST_LOOP), _MOST_FRAGMENTS // fragments)
    return max(to_fill, to_bound, 1)


def steps_per_term(dtype: DType) -> int:
    """The time of a product and a sum, in ordinary passes of a loop. Doubles are in software."""
    return {"f": 16, "c": 64}.get(dtype.kind, 2) if dtype in WIDE else 1


def locate_part(steps: str, parts: str) -> str:
    """GLSL that declares the steps from `first` to `last`, which fall to number `part`."""
    return f"""
        int share = ({steps} + {parts} - 1) / {parts};
        int first = part * share, last = min(first + share, {steps});
    """


def add_parts(parts: Node, axis: int) -> Node:
    if parts.shape[axis] == 1:
        return reshape(parts, shape=parts.shape[:axis] + parts.shape[axis + 1 :])
    return reduce(parts, reducer=SUM, axes=(axis,))


class Assemble(Movement):
    """Adds up the parts of (tile, part, row, ...), and gives each row a block of each tile in turn.

    Blocks are whole texels. Every size is a uniform, so a network's layers share one shader.
    """

    name = "assemble"

    def __init__(self, planes: Shape, rows: int, row_length: int, block: int) -> None:
        tiles, parts, plane = planes[0], planes[1], math.prod(planes[2:])
        self.output_shape = (rows, row_length)
        self.shape_uniforms = {
            "sizes": (row_length, block, tiles, parts),
            "strides": (plane // rows, plane),
        }
        self.cost = 40  # never worth repeating
        template = tidy("""
            int place = splitOff(index, sizes[0]);
            int within = splitOff(place, sizes[1]), tile = splitOff(place, sizes[2]);
            int source = index * strides[0] + place * sizes[1] + within;
            source += tile * sizes[3] * strides[1];
            {type} sum = {read};
            for (int part = 1; part < sizes[3]; part++) {{
              source += strides[1];
              sum += {read};
            }}
            return sum;
        """)
        self.code = template.format(type="T", read="getXFlat(source)")
        self.packed_code = template.format(type="T4", read="getXTexel(source >> 2)")


def assemble(planes: Node, rows: int, row_length: int, block: int) -> Node:
    """The result of `Assemble`, in any shape. What lies past `row_length` is dropped."""
    if planes.shape[1] > _MOST_ASSEMBLED_PARTS:
        planes = reduce(planes, reducer=SUM, axes=(1,), keepdims=True)
    if planes.shape[0] == 1 and is_always(planes.size, rows * row_length):
        return planes
    return move(specialize(Assemble, planes.shape, rows, row_length, block), [planes])
