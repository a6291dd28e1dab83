"""Cyclic shifts."""

from ..dtypes import Shape
from ..graph.node import Node
from .batching import define_batching
from .core import Result, define_gradient, primitive


@primitive("shifts")
def roll(x: Node, *, shifts: Shape) -> Result:
    """`shifts` holds one for each axis, from 0 up to its size."""
    return (x.shape, x.dtype) if any(shifts) else x


def _roll_back(dy: Node, y: Node, x: Node, *, shifts: Shape) -> Node:
    return roll(dy, shifts=tuple(-by % size for by, size in zip(shifts, x.shape, strict=True)))


define_gradient(roll, _roll_back)
define_batching(lambda call, x, shifts: roll(x, shifts=(0, *shifts)), roll)
