"""Forests in which each element holds its parent's index, and a root its own."""

import math

from ...dtypes import BOOL, INT32
from ...glsl.program import Program
from ...graph.node import Node
from ...primitives.binary import bitwise_and, bitwise_or
from ...primitives.comparison import equal, less, select
from ...primitives.core import constant
from ...primitives.gather import take
from ...primitives.scatter import scatter
from ...primitives.sequences import integer_sequence
from ...primitives.views import reshape
from ..build import launch, specialize

_CLIMB = 64


class Climb(Program):
    """Goes some way towards the root, which divides every depth by as much."""

    variable_names = ("Parents",)
    input_dtypes = {"Parents": INT32}
    output_dtype = INT32
    steps_per_element = _CLIMB
    user_code = f"""
        void main() {{
          int place = getOutputIndex();
          for (int climbed = 0; climbed < {_CLIMB}; climbed++) {{
            int parent = getParentsFlat(place);
            if (parent == place) break;
            place = parent;
          }}
          setOutput(place);
        }}
    """

    def __init__(self, size: int) -> None:
        self.output_shape = (size,)


def roots_of(parents: Node) -> Node:
    for _ in range(math.ceil(math.log(parents.size, _CLIMB))):
        parents = launch(specialize(Climb, parents.size), [parents])
    return parents


class LeastOtherRoot(Program):
    """Among an element's neighbours, the least root that is not its own; or else the size."""

    variable_names = ("Mask", "Roots", "Steps")
    input_dtypes = {"Mask": BOOL, "Roots": INT32, "Steps": INT32}
    output_dtype = INT32
    user_code = """
        void main() {
          int index = getOutputIndex(), own = getRootsFlat(index), least = outSize;
          int neighbours = getMaskFlat(index) ? 2 * StepsSize : 0;
          for (int k = 0; k < neighbours; k++) {
            int other = index + getStepsFlat(k >> 1) * (2 * (k & 1) - 1);
            if (other < 0 || !getMaskFlat(other)) continue;
            int root = getRootsFlat(other);
            if (root != own) least = min(least, root);
          }
          setOutput(least);
        }
    """

    def __init__(self, size: int, steps: int) -> None:
        self.output_shape, self.steps_per_element = (size,), 2 * steps


def hooked(mask: Node, roots: Node, steps: Node) -> Node:
    """Boruvka's method: each tree hooks on to the least one that it touches, so their count halves.

    Where two choose each other, the lesser stays a root. A component's first element always does.
    """
    size = mask.size
    own, nothing = integer_sequence(size=size), constant(size, (size, 1), INT32)
    for _ in range(size.bit_length() - 1):
        offers = launch(specialize(LeastOtherRoot, size, steps.size), [mask, roots, steps])
        chosen = scatter(nothing, roots, reshape(offers, shape=(size, 1)), combine="min")
        chosen = reshape(chosen, shape=(size,))
        leads_pair = bitwise_and(equal(take(chosen, chosen, 0), own), less(own, chosen))
        roots = roots_of(select(bitwise_or(equal(chosen, size), leads_pair), roots, chosen))
    return roots
