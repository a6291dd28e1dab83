"""The circular functions. GLSL lets its own be wrong in the fourth decimal place."""

DEFINITIONS = {
    "pk_reduceLargeAngle": """
        // What is left of x, from 4096 up, after whole quarter turns. Its significand is multiplied
        // by the 96 bits of 1 / (2 pi) that decide the fraction of a turn (Payne and Hanek).
        float pk_reduceLargeAngle(float x, out int quarters) {
          uint bits = floatBitsToUint(x);
          uint significand = (bits & 0x7fffffu) | 0x800000u, skip = (bits >> 23) - 139u;
          uvec4 words = uvec4(0x000517ccu, 0x1b727220u, 0xa94fe13au, 0xbe8fa9a6u);
          words = skip >= 32u ? uvec4(words.yzw, 0xee06db14u) : words;
          words = skip >= 64u ? uvec4(words.yzw, 0xacc9e21cu) : words;
          words = skip >= 96u ? uvec4(words.yzw, 0x820ff28bu) : words;
          uvec3 window = (words.xyz << (skip & 31u)) | (words.yzw >> 1 >> (~skip & 31u));
          uint carried = uint(float(significand) * float(window.z >> 8) * exp2(-24.0));
          uint low = significand * window.y + carried;
          uint high = significand * window.x + pk_multiplyHigh(significand, window.y);
          high += uint(low < carried) + (low >> 31);
          quarters = int((high + 0x20000000u) >> 30);
          float turns = float(int(high) - (quarters << 30)) + float(int(low)) * exp2(-32.0);
          return isinf(x) || isnan(x) ? pk_nan : opaque(turns) * (6.28318531 * exp2(-32.0));
        }
    """,
    "pk_sinCosOfParts": """
        // The sine and cosine of some quarter turns plus a rest of at most pi / 4.
        vec2 pk_sinCosOfParts(int quarters, float rest) {
          float z = rest * rest;
          float sine = 1.0 / 120.0 + z * (-1.0 / 5040.0 + z * (1.0 / 362880.0));
          float cosine = 1.0 / 24.0 + z * (-1.0 / 720.0 + z * (1.0 / 40320.0));
          sine = rest + rest * z * (-1.0 / 6.0 + z * sine);
          vec2 near = vec2(sine, 1.0 + z * (-0.5 + z * cosine));
          near = (quarters & 1) == 0 ? near : near.yx;
          ivec2 signs = (ivec2(quarters, quarters + 1) & 2) << 30;
          return intBitsToFloat(floatBitsToInt(near) ^ signs);
        }
    """,
    "safeSinCos": """
        vec2 safeSinCos(float x) {
          float size = abs(x);
          int quarters = int(size * 0.636619772 + 0.5);
          // Pi / 2 is taken away in parts that are short enough for their multiples to be exact.
          float count = float(quarters);
          float rest = opaque(size - count * 1.57080078125);
          rest = opaque(rest + count * 4.453584551811218e-6);
          rest = opaque(rest + count * 8.706138032721356e-10) - count * 6.22337217e-14;
          if (size >= 4096.0) rest = pk_reduceLargeAngle(size, quarters);
          vec2 both = pk_sinCosOfParts(quarters, rest);
          return vec2(pk_timesSignOf(both.x, x), both.y);
        }
    """,
    "safeSin": """
        float safeSin(float x) {
          return safeSinCos(x).x;
        }
    """,
    "safeCos": """
        float safeCos(float x) {
          return safeSinCos(x).y;
        }
    """,
    "safeTan": """
        float safeTan(float x) {
          vec2 both = safeSinCos(x);
          return both.x / both.y;
        }
    """,
    "pk_sinc": """
        float pk_sinc(float x) {
          // Whole periods are taken away first, which is exact.
          float phase = opaque(x - 2.0 * roundEven(0.5 * x)), quarters = roundEven(2.0 * phase);
          float rest = 3.14159265 * opaque(phase - 0.5 * quarters);
          float sine = pk_sinCosOfParts(int(quarters), rest).x;
          return pk_isLess(abs(x), 1e-5) ? 1.0 : isinf(x) ? pk_nan : sine * 0.318309886 / x;
        }
    """,
    "pk_atanToOne": """
        // A minimax fit, for t from 0 to 1.
        float pk_atanToOne(float t) {
          float z = t * t;
          float fit = -0.0755218928 + z * (0.0432115632 + z * (-0.0163677439 + z * 0.00292064605));
          fit = -0.333331527 + z * (0.199937725 + z * (-0.142110524 + z * (0.10665993 + z * fit)));
          return t + t * z * fit;
        }
    """,
    "safeAtan": """
        float safeAtan(float x) {
          float size = abs(x);
          float angle = pk_atanToOne(size > 1.0 ? 1.0 / size : size);
          return withSignOf(size > 1.0 ? 1.57079633 - angle : angle, x);
        }
    """,
    "safeAtan2": """
        float safeAtan2(float y, float x) {
          bool isSteep = pk_isLess(abs(x), abs(y));
          vec2 sides = abs(isSteep ? vec2(x, y) : vec2(y, x));
          sides = opaque(sides * (sides.y > 1e37 ? 0.0625 : 1.0));
          // Two zeros and two infinities have angles too.
          float ratio = pk_isEqual(sides.x, sides.y) ? float(sides.y > 0.0) : sides.x / sides.y;
          float angle = pk_atanToOne(ratio);
          angle = isSteep ? 1.57079633 - angle : angle;
          return withSignOf(signBit(x) ? 3.14159265 - angle : angle, y);
        }
    """,
    "pk_otherLeg": """
        // sqrt(1 - x * x), without its cancellation near 1.
        float pk_otherLeg(float x) {
          return abs(x) <= 1.0 ? sqrt(opaque(1.0 - x) * opaque(1.0 + x)) : pk_nan;
        }
    """,
    "safeAsin": """
        float safeAsin(float x) {
          return safeAtan2(x, pk_otherLeg(x));
        }
    """,
    "safeAcos": """
        float safeAcos(float x) {
          return safeAtan2(pk_otherLeg(x), x);
        }
    """,
}
