"""Equal bins between two float32s on the GPU, with the very roundings of NumPy's edges, and the
bin that each element falls in.

An edge that is one bit off moves every element that lies on it, and measured data often does.
"""

from ..dtypes import INT32, Shape
from ..glsl.movement import Movement
from ..glsl.program import Program
from ..graph.node import Node
from ..primitives.counting import bin_numbers, equal_bins
from .build import lowers, move, specialize
from .stacks import launch_over
from .tiling import stored


class FloatEdges(Program):
    """All edges are NaN unless the range is finite."""

    variable_names = ("Low", "High")
    user_code = """
        // Correctly rounded, which a GPU's own division is not. Both numbers are positive.
        float longDivide(float a, float b) {
          uvec2 bits = floatBitsToUint(vec2(a, b));
          uvec2 scale = bits & 0x7f800000u, digits = (bits & 0x7fffffu) | 0x800000u;
          uint quotient = 0u;
          for (int i = 0; i < 28; i++) {
            uint digit = uint(digits.x >= digits.y);
            quotient = 2u * quotient + digit;
            digits.x = 2u * (digits.x - digit * digits.y);
          }
          float ratio = opaque(float(quotient | uint(digits.x != 0u)) * (1.0 / 134217728.0));
          return opaque(ratio * uintBitsToFloat(0x7f000000u - scale.y)) * uintBitsToFloat(scale.x);
        }

        void main() {
          int edge = getOutputIndex(), bins = outSize - 1;
          vec2 ends = vec2(getLowFlat(0), getHighFlat(0));
          ends = opaque(ends.x == ends.y ? ends + vec2(-0.5, 0.5) : ends);
          float span = ends.y - ends.x, width = opaque(longDivide(span, float(bins)));
          float value = edge == bins ? ends.y : opaque(float(edge) * width) + ends.x;
          setOutput(isnan(span) || isinf(span) ? pk_nan : value);
        }
    """

    def __init__(self, bins: int) -> None:
        self.output_shape = (bins + 1,)


@lowers(equal_bins)
def _equal_bins(low: Node, high: Node, *, bins: int) -> Node:
    return launch_over(low.shape, specialize(FloatEdges, bins), [low, high])[0]


class BinNumbers(Movement):
    """It guesses the bin by proportion, and searches only if the edges say otherwise."""

    name = "bin_numbers"
    variable_names = ("Edges", "X")
    cost = 30
    code = """
        float x = getXFlat(index), low = getEdgesFlat(0), high = getEdgesFlat(bins);
        int guess = clamp(int((x - low) / (high - low) * float(bins)), 0, bins - 1);
        bool isReached = getEdgesFlat(guess) <= x;
        int first = isReached ? guess : 0, last = isReached ? bins - 1 : guess - 1;
        last = getEdgesFlat(guess + 1) > x ? min(last, guess) : last;
        while (first < last) {
          int middle = (first + last + 1) >> 1;
          isReached = getEdgesFlat(middle) <= x;
          first = isReached ? middle : first;
          last = isReached ? last : middle - 1;
        }
        return isnan(x) || x < low || x > high ? bins : first;
    """

    def __init__(self, shape: Shape, bins: int) -> None:
        self.output_shape, self.shape_uniforms = shape, {"bins": bins}


@lowers(bin_numbers)
def _bin_numbers(edges: Node, x: Node) -> Node:
    return move(specialize(BinNumbers, x.shape, edges.size - 1), [stored(edges), x], dtype=INT32)
