"""Where an element's reads of an array can fall: a stencil's window, or some part of the array."""

import math
from typing import NamedTuple

from ...dtypes import Shape
from .reach import Reach, Span

_SPARSEST = 4  # slots in a box, for each in the two that it replaces
_WIDE = 64  # slots


class Side(NamedTuple):
    """`extent` indices from `low` on, counted from the coordinate along `axis` if there is one."""

    low: int
    extent: int
    axis: int | None = None
    period: int = 0


class Box(NamedTuple):
    array: str
    sides: tuple[Side, ...]
    sites: frozenset[int]  # the reads that fall in it

    @property
    def slots(self) -> int:
        return math.prod(side.extent for side in self.sides)

    @property
    def axes(self) -> Shape:
        """Elements that differ only along the grid's other axes share their slots."""
        return tuple(sorted(side.axis for side in self.sides if side.axis is not None))


def boxes_of(array: str, shape: Shape, grid: Shape, reads: dict[int, Reach]) -> list[Box]:
    """Reads that follow the same coordinates share a box, unless it would be mostly empty.

    A stencil's centre stays out of a wide window, since its gradient may need every pass.
    """
    boxes: list[Box] = []
    for site, reach in reads.items():
        sides: list[Side] = []
        for span, size in zip(reach.spans, shape, strict=True):
            sides.append(_side(span, size, grid, [side.axis for side in sides]))
        own = Box(array, tuple(sides), frozenset([site]))
        for k, other in enumerate(boxes):
            if all(a.axis == b.axis for a, b in zip(sides, other.sides, strict=True)):
                both = Box(array, tuple(map(_hull, sides, other.sides)), own.sites | other.sites)
                is_centre = min(own.slots, other.slots) <= 4 and both.slots > _WIDE
                if both.slots <= _SPARSEST * (own.slots + other.slots) and not is_centre:
                    boxes[k] = both
                    break
        else:
            boxes.append(own)
    return boxes


def _side(span: Span, size: int, grid: Shape, taken: list[int | None]) -> Side:
    low = min(max(span.low, 0), size - 1)
    fixed = Side(low, min(max(span.high, low), size - 1) - low + 1)
    if span.offsets is None or span.offsets.axis in taken:
        return fixed
    axis, low, high, period = span.offsets
    is_sound = not period or period == size >= grid[axis]
    return (
        Side(low, max(high - low + 1, 1), axis, period)
        if is_sound and high - low + 1 < fixed.extent
        else fixed
    )


def _hull(*sides: Side) -> Side:
    low, period = min(side.low for side in sides), max(side.period for side in sides)
    extent = max(side.low + side.extent for side in sides) - low
    return Side(low, min(extent, period or extent), sides[0].axis, period)
