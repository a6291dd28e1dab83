"""Union-find by atomics. A root only ever joins a lesser one, so their order changes no result."""

from ...dtypes import BOOL, INT32, UINT32
from ...glsl.program import Program
from ...graph.node import Node
from ...primitives.binary import subtract
from ...primitives.gather import take
from ...primitives.unary import cast
from ..build import launch, specialize
from . import THREADS


class Unite(Program):
    """Each start of a run gets the distance back to its parent. It begins as 0, and only grows."""

    variable_names = ("Mask", "Starts", "Steps")
    input_dtypes = {"Mask": BOOL, "Starts": INT32, "Steps": INT32}
    output_dtype = UINT32
    _is_atomic = True
    user_code = f"""
        int parentOf(int place) {{
          return place - int(atomicLoad(atomicOutput[place]));
        }}

        // On the way, each element is pointed at its grandparent, which keeps paths short.
        int rootOf(int place) {{
          int parent = parentOf(place);
          while (parent != place) {{
            int above = parentOf(parent);
            if (above != parent) atomicMax(atomicOutput[place], uint(place - above));
            place = parent;
            parent = above;
          }}
          return place;
        }}

        void unite(int a, int b) {{
          while (a != b) {{
            a = rootOf(a);
            b = rootOf(b);
            if (a == b) break;
            int later = max(a, b), earlier = min(a, b);
            int before = int(atomicMax(atomicOutput[later], uint(later - earlier)));
            // If another thread gave it a parent first, that one must join instead.
            a = before == 0 ? earlier : later - before;
            b = earlier;
          }}
        }}

        void main() {{
          int index = getGroupIndex() * {THREADS} + int(gl_LocalInvocationID.x);
          if (index >= outSize || !getMaskFlat(index)) return;
          int start = getStartsFlat(index);
          for (int k = 0; k < StepsSize; k++) {{
            int other = index - getStepsFlat(k);
            if (other < 0 || !getMaskFlat(other)) continue;
            // Two runs are joined only where they first touch.
            int otherStart = getStartsFlat(other);
            if (start == index || otherStart == other) unite(start, otherStart);
          }}
        }}
    """

    def __init__(self, size: int, steps: int) -> None:
        self.output_shape, self.steps_per_element = (size,), 4 * steps
        self._workgroups = -(-size // THREADS), THREADS


def united(mask: Node, starts: Node, steps: Node) -> Node:
    """Each element's parent."""
    distances = launch(specialize(Unite, mask.size, steps.size), [mask, starts, steps])
    return subtract(starts, take(cast(distances, INT32), starts, 0))
