"""Components in two dimensions, with no scatter: by following their contours.

Crack `2 * i` is the left side of pixel `i`, and `2 * i + 1` its top. Those between a true pixel and
a false one form closed contours. The least crack of an outer contour is the left side of its
component's first pixel. That of a hole has a pixel of the component on its left, which comes before
every run that starts at that hole.
"""

import math

from ...dtypes import BOOL, INT32
from ...glsl.program import Program
from ...glsl.source import lines
from ...graph.node import Node
from ...primitives.sequences import integer_sequence
from ..build import launch, launch_all, specialize

_JUMPS = 8

_IS_SET = "bool isSet(int pixel) { return pixel >= 0 && getMaskFlat(max(pixel, 0)); }"


class NextCrack(Program):
    """With true pixels on the right hand. A crack that is on no contour gives itself."""

    variable_names = ("Mask",)
    input_dtypes = {"Mask": BOOL}
    output_dtype = INT32
    uniforms = {"pitch": "int", "hasDiagonals": "int"}
    steps_per_element = 4
    user_code = lines(
        _IS_SET,
        """
        void main() {
          int crack = getOutputIndex(), pixel = crack >> 1;
          bool isTop = (crack & 1) == 1, isInside = isSet(pixel);
          int across = isTop ? pitch : 1, along = isTop ? 1 : -pitch;
          if (isInside == isSet(pixel - across)) {
            setOutput(crack);
            return;
          }
          int inner = isInside ? pixel : pixel - across, outer = 2 * pixel - across - inner;
          int ahead = isInside ? along : -along;
          bool mayGoOn = isSet(inner + ahead);
          bool turnsLeft = isSet(outer + ahead) && (mayGoOn || hasDiagonals == 1);
          // The pixels on the two sides of the next crack.
          int right = turnsLeft ? outer + ahead : mayGoOn ? inner + ahead : inner;
          int left = turnsLeft ? outer : mayGoOn ? outer + ahead : inner + ahead;
          setOutput(2 * max(left, right) + int(abs(left - right) > 1));
        }
        """,
    )

    def __init__(self, cracks: int) -> None:
        self.output_shape = (cracks,)


class JoinStretches(Program):
    """A crack knows the least in a stretch of its contour, and where the next stretch begins.

    Two stretches with the same least have gone all the way round. The crack then gives itself.
    """

    variable_names = ("Ends", "Firsts")
    input_dtypes = {"Ends": INT32, "Firsts": INT32}
    output_dtype = {"End": INT32, "First": INT32}
    steps_per_element = _JUMPS
    user_code = f"""
        void main() {{
          int crack = getOutputIndex(), end = getEndsFlat(crack), least = getFirstsFlat(crack);
          for (int joined = 1; joined < {_JUMPS} && end != crack; joined++) {{
            int next = getEndsFlat(end), other = getFirstsFlat(end);
            end = next == end || other == least ? crack : next;
            least = min(least, other);
          }}
          setEnd(end);
          setFirst(least);
        }}
    """

    def __init__(self, cracks: int) -> None:
        self.output_shape = (cracks,)


class LinkToContour(Program):
    """The start of a run points to the pixel beside the least crack of the contour on its left."""

    variable_names = ("Mask", "Starts", "Firsts")
    input_dtypes = {"Mask": BOOL, "Starts": INT32, "Firsts": INT32}
    output_dtype = INT32
    steps_per_element = 4
    user_code = """
        void main() {
          int start = getStartsFlat(getOutputIndex()), pixel = getFirstsFlat(2 * start) >> 1;
          setOutput(getMaskFlat(start) ? pixel - int(!getMaskFlat(pixel)) : start);
        }
    """

    def __init__(self, size: int) -> None:
        self.output_shape = (size,)


def linked_by_contours(mask: Node, starts: Node, pitch: int, has_diagonals: bool) -> Node:
    cracks, uniforms = 2 * mask.size, {"pitch": pitch, "hasDiagonals": int(has_diagonals)}
    ends = launch(specialize(NextCrack, cracks), [mask], uniforms)
    firsts = integer_sequence(size=cracks)
    for _ in range(math.ceil(math.log(cracks, _JUMPS))):
        ends, firsts = launch_all(specialize(JoinStretches, cracks), [ends, firsts])
    return launch(specialize(LinkToContour, mask.size), [mask, starts, firsts])
