"""Equal bins between two values on the GPU, with the very roundings of NumPy's edges.

An edge that is one bit off moves every element that lies on it, and measured data often does.
"""

from ..dtypes import FLOAT32, DType
from ..glsl.program import Program
from ..glsl.types import SCALAR_TYPE
from ..graph.node import Node
from ..primitives.counting import equal_bins
from .build import launch, launch_all, lowers, specialize


class FloatEdges(Program):
    """NumPy works in float32 here. All edges are NaN unless the range is finite."""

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


class IntegerEdges(Program):
    """NumPy works in float64 here, so each edge also comes as the first integer that reaches it."""

    variable_names = ("Low", "High")

    def __init__(self, bins: int, dtype: DType) -> None:
        self.output_shape = (bins + 1,)
        self.input_dtypes = {"Low": dtype, "High": dtype}
        self.output_dtype = {"Edge": FLOAT32, "Ceiling": dtype}
        integer = SCALAR_TYPE[dtype]
        self.user_code = f"""
            int exponentOf(float x) {{
              return (floatBitsToInt(abs(x)) >> 23) - 127;
            }}

            // Whether float64's edge * (span / bins) + low comes out above its true, whole value.
            bool overshoots(uint edge, uint span, uint bins, float offset, float value) {{
              int scale = exponentOf(float(span)) - exponentOf(float(bins));
              scale -= int(float(span) < float(bins) * uintBitsToFloat(uint(scale + 127) << 23));
              uint rest = span % bins;
              for (int bit = scale; bit < 52; bit++) rest = 2u * rest % bins;
              float excess = 2u * rest > bins ? float(edge) * float(bins - rest) : 0.0;
              float halfUlp = uintBitsToFloat(uint(exponentOf(offset) - scale + 126) << 23);
              return excess > halfUlp * float(bins) && exponentOf(value) <= exponentOf(offset);
            }}

            void main() {{
              uint edge = uint(getOutputIndex()), bins = uint(outSize - 1);
              uint low = uint(getLowFlat(0)), span = uint(getHighFlat(0)) - low;
              // edge * span = offset * bins + rest, a bit at a time, as it may pass 32 bits.
              uint offset = 0u, rest = 0u;
              for (int bit = 31; bit >= 0; bit--) {{
                rest = 2u * rest + edge * ((span >> bit) & 1u);
                offset = 2u * offset + rest / bins;
                rest %= bins;
              }}
              float whole = float({integer}(low + offset));
              bool isInner = offset > 0u && edge < bins;
              bool isAbove =
                  rest > 0u || (isInner && overshoots(edge, span, bins, float(offset), whole));
              setCeiling({integer}(low + offset + uint(isAbove)));
              float part = span == 0u ? float(edge) - 0.5 * float(bins) : float(rest);
              setEdge(whole + part / float(bins));
            }}
        """


@lowers(equal_bins)
def _equal_bins(low: Node, high: Node, *, bins: int) -> list[Node]:
    if low.dtype == FLOAT32:
        edges = launch(specialize(FloatEdges, bins), [low, high])
        return [edges, edges]
    return launch_all(specialize(IntegerEdges, bins, low.dtype), [low, high])
