"""Where a quantile lies in a sorted row, whose length may be known only to the GPU."""

import math

from ..dtypes import FLOAT32, INT32, UINT32, Shape
from ..glsl.program import Program
from ..glsl.source import function, tidy
from ..graph.node import Node
from ..primitives.quantile import quantile_places
from .build import lowers, specialize
from .stacks import launch_over

# Both give twice `last * q`, as a whole number and a fraction: methods turn on exact halves.
_LOCATE_FLOAT = """
    uint locate(int quantile, uint last, out float rest) {
      float halves = opaque(2.0 * float(last) * clamp(getQFlat(quantile), 0.0, 1.0));
      rest = halves - floor(halves);
      return uint(halves);
    }
"""
_LOCATE_FIXED_POINT = """
    // The low word of a * b + carry. The high word is left in carry.
    uint multiplyWide(uint a, uint b, inout uint carry) {
      uint low = (a & 0xffffu) * (b & 0xffffu) + (carry & 0xffffu);
      uint middle = (a >> 16) * (b & 0xffffu) + (low >> 16) + (carry >> 16);
      uint other = (a & 0xffffu) * (b >> 16) + (middle & 0xffffu);
      carry = (a >> 16) * (b >> 16) + (middle >> 16) + (other >> 16);
      return (other << 16) | (low & 0xffffu);
    }

    // The product is exact. It then moves to a whole number only if float64 would round it there.
    uint locate(int quantile, uint last, out float rest) {
      uvec4 q = uvec4(getQFlat(4 * quantile), getQFlat(4 * quantile + 1),
                      getQFlat(4 * quantile + 2), getQFlat(4 * quantile + 3));
      uint halves = 0u;
      uvec3 words;
      for (int i = 0; i < 3; i++) words = uvec3(words.yz, multiplyWide(q[i], 2u * last, halves));
      halves += q.w * 2u * last;
      vec3 weights = vec3(1.2621774484e-29, 5.4210108624e-20, 2.3283064365e-10);
      float past = dot(vec3(words), weights), ahead = dot(vec3(~words), weights);
      uint scale = floatBitsToUint(max(float(halves), 0.5)) & 0x7f800000u;
      float halfUlp = uintBitsToFloat(scale - (53u << 23));
      rest = ahead <= halfUlp || (past <= halfUlp && halves > 0u) ? 0.0 : past;
      return halves + uint(ahead <= halfUlp);
    }
"""
_BETWEEN = "below", "below + 1"
_CEILING = "below + int(isBetween)"
_NEAREST = "below + int(isPastHalf && (rest > 0.0 || (below & 1) == 1))"

# The two positions that each method reads, and the weight of the second.
_METHODS = {
    "linear": (*_BETWEEN, "0.5 * (float(isPastHalf) + rest)"),
    "midpoint": (*_BETWEEN, "0.5 * float(isBetween)"),
    "lower": ("below", "below", "0.0"),
    "higher": (_CEILING, _CEILING, "0.0"),
    "nearest": (_NEAREST, _NEAREST, "0.0"),
}


class QuantilePlaces(Program):
    variable_names = ("Counts", "Q")
    output_dtype = {"Lower": INT32, "Upper": INT32, "Weight": FLOAT32}

    def __init__(self, shape: Shape, method: str, is_float: bool) -> None:
        self.output_shape = shape
        self.input_dtypes = {"Counts": INT32, "Q": FLOAT32 if is_float else UINT32}
        lower, upper, weight = _METHODS[method]
        main = f"""
            ivec2 coords = getOutputCoords();
            int last = max(getCountsFlat(coords.x) - 1, 0);
            float rest;
            uint halves = locate(coords.y, uint(last), rest);
            int below = int(halves >> 1);
            bool isPastHalf = (halves & 1u) == 1u, isBetween = isPastHalf || rest > 0.0;
            setLower(min({lower}, last));
            setUpper(min({upper}, last));
            setWeight({weight});
        """
        locate = tidy(_LOCATE_FLOAT if is_float else _LOCATE_FIXED_POINT)
        self.user_code = f"{locate}\n\n{function('void main()', main)}"


@lowers(quantile_places)
def _quantile_places(counts: Node, q: Node, *, method: str) -> list[Node]:
    is_float = q.dtype.kind == "f"
    *stack, columns = q.shape if is_float else q.shape[:-1]
    program = specialize(
        QuantilePlaces, (counts.size // math.prod(stack), columns), method, is_float
    )
    return launch_over(tuple(stack), program, [counts, q])
