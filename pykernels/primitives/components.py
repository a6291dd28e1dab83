"""Connected components."""

from ..dtypes import INT32
from ..graph.node import Node
from .batching import define_batching
from .core import Result, primitive


@primitive()
def distance_to_root(
    mask: Node, steps: Node, *, has_runs: bool, pitch: int = 0, has_diagonals: bool = False
) -> Result:
    """How far each true element lies after the first one of its component. The others give 0.

    Each line along the last axis is a flattened picture. Two true elements touch if they are one
    of the positive `steps` apart, or next to each other where it `has_runs`. Enough false elements
    end each of the picture's axes that no step leads round an edge or into the next line.

    A picture in two dimensions, with four neighbours or eight, also gives its rows' `pitch`.
    """
    return mask.shape, INT32


define_batching(lambda call, mask, steps, **_: call.again(mask, steps), distance_to_root)
