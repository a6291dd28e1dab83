"""Connected components, in a number of draws that depends on the size alone.

An element points to the start of its run. One of three methods then points each start at an earlier
element of its component, unless it is the first, and those pointers are followed to their ends.
"""

from ...graph.node import Node
from ...primitives.binary import bitwise_and, subtract
from ...primitives.comparison import select
from ...primitives.components import distance_to_root
from ...primitives.core import constant
from ...primitives.pad import pad_with_constant
from ...primitives.reduction import MAX, scan
from ...primitives.sequences import integer_sequence
from ...primitives.views import reshape
from ..build import lowers
from ..tuned import can_cooperate
from ..tuned.components import united
from .contours import linked_by_contours
from .forests import hooked, roots_of


@lowers(distance_to_root)
def _distance_to_root(
    mask: Node, steps: Node, *, has_runs: bool, pitch: int, has_diagonals: bool
) -> Node:
    line = reshape(mask, shape=(mask.size,))
    parents = own = integer_sequence(size=mask.size)
    if has_runs:
        before = pad_with_constant(line, constant(False, (), line.dtype), paddings=((1, -1),))
        starts = select(bitwise_and(line, before), 0, own)
        parents = scan(starts, reducer=MAX, axis=0)
    if steps.size and can_cooperate(mask.size):
        parents = roots_of(united(line, parents, steps))
    elif pitch:
        parents = roots_of(linked_by_contours(line, parents, pitch, has_diagonals))
    elif steps.size:
        parents = hooked(line, parents, steps)
    return reshape(subtract(own, parents), shape=mask.shape)
