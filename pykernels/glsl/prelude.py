"""Safe maths: each case that GLSL leaves undefined or imprecise is wrapped once, here.

A shader holds only the definitions that it mentions. Users' programs may call them too.
"""

PRELUDE = {
    "NAN": "#define NAN uintBitsToFloat(0x7fc00000u)",
    "INFINITY": "#define INFINITY uintBitsToFloat(0x7f800000u)",
    "splitOff": """
        // Divides a non-negative index by a size, and returns the remainder. Integer division is
        // slow, so a float estimate that is never too high is finished exactly in a second step.
        int splitOff(inout int index, int size) {
          float inverse = 0.999998 / float(size);
          int quotient = int(float(index) * inverse);
          int rest = index - quotient * size;
          int more = size > 8192 ? int(rest >= size) : int((float(rest) + 0.5) * inverse);
          index = quotient + more;
          return rest - more * size;
        }
    """,
    "pk_zero": "uniform int pk_zero; // never set",
    "opaque": """
        // The same value, hidden from drivers whose algebra ignores rounding and NaN: they turn
        // (a + b) - a into b, and a == a into true.
        #define opaque(x) intBitsToFloat(floatBitsToInt(x) + pk_zero)
    """,
    "signBit": """
        bool signBit(float x) {
          return floatBitsToInt(x) < 0;
        }
    """,
    "withSignOf": """
        float withSignOf(float magnitude, float x) {
          uint sign = floatBitsToUint(x) & 0x80000000u;
          return uintBitsToFloat((floatBitsToUint(magnitude) & 0x7fffffffu) | sign);
        }
    """,
    "safeMax": """
        // The built-in max and min may drop a NaN.
        float safeMax(float a, float b) {
          return a > b || isnan(a) ? a : b;
        }
    """,
    "safeMin": """
        float safeMin(float a, float b) {
          return a < b || isnan(a) ? a : b;
        }
    """,
    "safeDivide": """
        // GPUs multiply by a reciprocal, which can leave 21 / 7 just under 3.
        float safeDivide(float a, float b) {
          float rough = opaque(a / b);
          float residual = a - rough * b;
          float refined = opaque(rough + residual / b);
          return abs(a - refined * b) < abs(residual) ? refined : rough;
        }
    """,
    "safeSqrt": """
        // Refined as in safeDivide, so that the root of a perfect square is whole.
        float safeSqrt(float x) {
          float rough = opaque(sqrt(x));
          float residual = x - rough * rough;
          float refined = opaque(rough + 0.5 * residual / rough);
          return x < 0.0 ? NAN : abs(x - refined * refined) < abs(residual) ? refined : rough;
        }
    """,
    "safeExp": """
        float safeExp(float x) {
          return isnan(x) ? x : x > 88.72284 ? INFINITY : exp(max(x, -104.0));
        }
    """,
    "safeExpm1": """
        float safeExpm1(float x) {
          float tail = 1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0 + x * (1.0 / 5040.0)));
          float series = x + x * x * (0.5 + x * (1.0 / 6.0 + x * tail));
          return abs(x) < 0.35 ? series : safeExp(x) - 1.0;
        }
    """,
    "safeLog": """
        float safeLog(float x) {
          float special = x == 0.0 ? -INFINITY : x < 0.0 ? NAN : x;
          return x > 0.0 && !isinf(x) ? log(x) : special;
        }
    """,
    "safeTanh": """
        // The built-in overflows to NaN on some GPUs, and cancels near 0.
        float safeTanh(float x) {
          float square = x * x;
          float series = x + x * square * (-1.0 / 3.0 + square * (2.0 / 15.0 - square * 0.052));
          float decay = exp(-2.0 * min(abs(x), 10.0));
          return abs(x) >= 0.2 ? withSignOf((1.0 - decay) / (1.0 + decay), x) : series;
        }
    """,
    "safePow": """
        float safePow(float base, float exponent) {
          float size = abs(base);
          bool isWhole = exponent == floor(exponent);
          float power = safeExp(exponent * safeLog(size));
          if (isWhole && abs(exponent) <= 32.0) {
            // Repeated squaring keeps small powers, such as 10 ** 3, exact.
            float factor = exponent < 0.0 ? safeDivide(1.0, size) : size;
            power = 1.0;
            for (int bits = int(abs(exponent)); bits > 0; bits >>= 1) {
              power = (bits & 1) == 1 ? power * factor : power;
              factor *= factor;
            }
          }
          if (base == 1.0 || (size == 1.0 && isinf(exponent))) return 1.0;
          if (base < 0.0 && !isWhole && !isinf(base)) return NAN;
          return isWhole && fract(0.5 * exponent) == 0.5 ? withSignOf(power, base) : power;
        }
    """,
    "wrappingPow": """
        uint wrappingPow(uint base, uint exponent) {
          uint power = 1u;
          for (; exponent > 0u; exponent >>= 1) {
            power = (exponent & 1u) == 1u ? power * base : power;
            base *= base;
          }
          return power;
        }
    """,
    "floorDivide": """
        // As NumPy, with 0 for a zero divisor. GLSL leaves negative operands undefined.
        int floorDivide(int a, int b) {
          uint dividend = a < 0 ? 0u - uint(a) : uint(a);
          uint divisor = b < 0 ? 0u - uint(b) : uint(b);
          uint quotient = dividend / max(divisor, 1u);
          uint roundedUp = quotient + uint(quotient * divisor != dividend);
          return b == 0 ? 0 : int((a < 0) == (b < 0) ? quotient : 0u - roundedUp);
        }
    """,
    "floorMod": """
        int floorMod(int a, int b) {
          return b == 0 ? 0 : a - floorDivide(a, b) * b;
        }
    """,
    "safeFmod": """
        // The exact remainder, with the sign of a, by long division of the significands.
        float safeFmod(float a, float b) {
          if (isnan(a) || isnan(b) || isinf(a) || abs(b) < 1.17549435e-38) return NAN;
          if (abs(a) < abs(b)) return a;
          uint bitsA = floatBitsToUint(abs(a)), bitsB = floatBitsToUint(abs(b));
          uint divisor = (bitsB & 0x7fffffu) | 0x800000u;
          uint rest = ((bitsA & 0x7fffffu) | 0x800000u) % divisor;
          for (int gap = int(bitsA >> 23) - int(bitsB >> 23); gap > 0; gap -= 8) {
            rest = (rest << min(gap, 8)) % divisor;
          }
          float fraction = float(rest) * (1.0 / 8388608.0);
          return withSignOf(fraction * uintBitsToFloat(bitsB & 0x7f800000u), a);
        }
    """,
    "complexMultiply": """
        vec2 complexMultiply(vec2 a, vec2 b) {
          return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
        }
    """,
    "safeHypot": """
        float safeHypot(float a, float b) {
          float large = max(abs(a), abs(b));
          // Scaling by a power of two is exact, and keeps the squares in range.
          float scale = large > 1e18 ? exp2(-70.0) : large < 1e-18 ? exp2(70.0) : 1.0;
          vec2 scaled = vec2(a, b) * scale;
          return isinf(a) || isinf(b) ? INFINITY : safeSqrt(dot(scaled, scaled)) / scale;
        }
    """,
}
