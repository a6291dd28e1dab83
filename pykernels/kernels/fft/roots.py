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

# Taylor's series, from their last terms down, after the 1 of a cosine and the x of a sine.
_TERMS = ",\n      ".join(
    "dvec2({}lf, {}lf)".format(*((-1) ** (n // 2) / math.factorial(k) for k in (n, n + 1)))
    for n in range(16, 0, -2)
)
DOUBLE_ROOT_OF_UNITY = f"""
    const dvec2 TERMS[8] = dvec2[8](
      {_TERMS});

    dvec2 rootOfUnity(int phase, int period) {{
      int quarters = int(floor(4.0 * float(phase) / float(period) + 0.5));
      double x = double(4 * phase - quarters * period) / double(period) * {math.pi / 2}lf;
      double s = x * x;
      dvec2 rests = dvec2(0);
      for (int k = 0; k < 8; k++) rests = (rests + TERMS[k]) * s;
      double cosine = 1.0lf + rests.x, sine = x + x * rests.y;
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
