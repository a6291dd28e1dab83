"""Roots of unity from whole-number phases. GLSL's sin and cos may be off by 1 in 2,000."""

import math

from ...dtypes import COMPLEX128, DType
from ...glsl.program import Program
from ...glsl.source import lines

ROOT_OF_UNITY = """
    // exp(2 pi i phase / period). Whole quarter turns are taken out in integers, which may wrap.
    vec2 rootOfUnity(int phase, int period) {
      float inverse = 1.0 / float(period);
      int quarters = int(floor(4.0 * float(phase) * inverse + 0.5));
      float x = float(4 * phase - quarters * period) * (1.57079633 * inverse);
      float s = x * x;
      float sine = x + x * s * (-1.66666667e-1 + s * (8.33333333e-3
                     + s * (-1.98412698e-4 + s * 2.7557319e-6)));
      float cosine = 1.0 + s * (-0.5 + s * (4.16666667e-2 + s * (-1.38888889e-3
                         + s * (2.48015873e-5 - s * 2.7557319e-7))));
      vec2 root = mix(vec2(cosine, sine), vec2(-sine, cosine), bvec2((quarters & 1) != 0));
      return mix(root, -root, bvec2((quarters & 2) != 0));
    }
"""


def _series(first: int) -> str:
    """Taylor's, in s = x * x, from the term in x ** first on. It serves to an eighth of a turn."""
    *terms, total = (repr((-1) ** (n // 2) / math.factorial(n)) + "lf" for n in range(first, 18, 2))
    for term in reversed(terms):
        total = f"{term} + s * (\n          {total})"
    return total


DOUBLE_ROOT_OF_UNITY = f"""
    dvec2 rootOfUnity(int phase, int period) {{
      int quarters = int(floor(4.0 * float(phase) / float(period) + 0.5));
      double x = double(4 * phase - quarters * period) / double(period) * {math.pi / 2}lf;
      double s = x * x;
      double sine = x + x * s * ({_series(3)});
      double cosine = 1.0lf + s * ({_series(2)});
      dvec2 root = (quarters & 1) != 0 ? dvec2(-sine, cosine) : dvec2(cosine, sine);
      return (quarters & 2) != 0 ? -root : root;
    }}
"""


class Chirp(Program):
    """Element t is exp(2 pi i direction (t - centre)^2 / period)."""

    uniforms = {"centre": "int", "period": "int", "direction": "int"}
    _main = """
        // a * b, less the nearest multiple of the period. The float estimate needs b <= 32768.
        int wrappedProduct(int a, int b) {
          return a * b - int(round(float(a) * float(b) / float(period))) * period;
        }

        void main() {
          int t = abs(getOutputIndex() - centre);
          int phase = wrappedProduct(wrappedProduct(t, t >> 15), 32768);
          phase += wrappedProduct(t, t & 32767);
          setOutput(rootOfUnity(direction * phase, period));
        }
    """

    def __init__(self, size: int, dtype: DType) -> None:
        self.output_shape, self.output_dtype = (size, 1), dtype
        root = DOUBLE_ROOT_OF_UNITY if dtype is COMPLEX128 else ROOT_OF_UNITY
        self.user_code = lines(root, self._main)
