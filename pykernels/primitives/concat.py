"""Joining arrays along an axis."""

from ..graph.node import Node
from .batching import along_new_axis, define_batching
from .core import Result, define_gradient_by_position, primitive
from .strides import with_size
from .views import narrow


@primitive()
def concatenate(*parts: Node, axis: int) -> Result:
    """The parts share a dtype."""
    return with_size(parts[0].shape, axis, sum([x.shape[axis] for x in parts])), parts[0].dtype


def _part_gradient(position: int, dy: Node, y: Node, *parts: Node, axis: int) -> Node:
    start = sum(part.shape[axis] for part in parts[:position])
    return narrow(dy, axis, start, parts[position].shape[axis])


define_gradient_by_position(concatenate, _part_gradient)
define_batching(along_new_axis, concatenate)
