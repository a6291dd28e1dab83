"""Division, remainders and roots."""

DEFINITIONS = {
    "splitOff": """
        // Divides a non-negative index by a size, and returns the remainder. Integer division is
        // slow, so a float estimate that is never too high is finished exactly in a second step.
        int splitOff(inout int index, int size) {
          float inverse = 0.999998 / float(size);
          int quotient = int(float(index) * inverse);
          int rest = index - quotient * size;
          int more = max(int(rest >= size), int((float(rest) + 0.5) * inverse));
          index = quotient + more;
          return rest - more * size;
        }
    """,
    "safeMax": """
        // The built-in max and min may drop a NaN.
        float safeMax(float a, float b) {
          return pk_keepNan(pk_keepNan(max(a, b), a), b);
        }
    """,
    "safeMin": """
        float safeMin(float a, float b) {
          return pk_keepNan(pk_keepNan(min(a, b), a), b);
        }
    """,
    "safeDivide": """
        // GPUs multiply by a reciprocal, which can leave 21 / 7 under 3, and is 0 for a huge b.
        float safeDivide(float a, float b) {
          float scale = abs(b) > 1e37 ? 0.0625 : 1.0;
          a *= scale;
          b = opaque(b * scale);
          float rough = opaque(a / b);
          float residual = a - rough * b;
          float refined = opaque(rough + residual / b);
          return pk_isLess(abs(a - refined * b), abs(residual)) ? refined : rough;
        }
    """,
    "safeSqrt": """
        // Refined by one step of Newton's method, so that a perfect square's root is whole.
        float safeSqrt(float x) {
          float rough = opaque(sqrt(x));
          float residual = x - rough * rough;
          float refined = opaque(rough + 0.5 * residual / rough);
          float root = pk_isLess(abs(x - refined * refined), abs(residual)) ? refined : rough;
          return x < 0.0 ? pk_nan : root;
        }
    """,
    "safeRsqrt": """
        float safeRsqrt(float x) {
          float special = x == 0.0 ? withSignOf(pk_inf, x) : x > 0.0 ? 0.0 : pk_nan;
          return pk_keepNan(x > 0.0 && !isinf(x) ? inversesqrt(x) : special, x);
        }
    """,
    "safeCbrt": """
        float safeCbrt(float x) {
          // Scaled towards 1, the residual of Newton's step neither overflows nor underflows.
          bool isLarge = abs(x) > 1.0;
          float size = abs(x) * (isLarge ? exp2(-30.0) : exp2(30.0));
          float rough = opaque(exp2(log2(size) * (1.0 / 3.0)));
          float root = rough + (size - rough * rough * rough) / (3.0 * rough * rough);
          root = withSignOf(opaque(root) * (isLarge ? 1024.0 : 1.0 / 1024.0), x);
          return size > 0.0 && !isinf(x) ? root : x;
        }
    """,
    "safeHypot": """
        float safeHypot(float a, float b) {
          float large = max(abs(a), abs(b));
          // Scaling by a power of two is exact, and keeps the squares in range.
          float scale = large > 1e12 ? exp2(-70.0) : large < 1e-12 ? exp2(90.0) : 1.0;
          vec2 scaled = opaque(vec2(a, b) * scale);
          return isinf(a) || isinf(b) ? pk_inf : safeSqrt(dot(scaled, scaled)) / scale;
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
          if (isnan(a) || isnan(b) || isinf(a) || abs(b) < LEAST_NORMAL) return pk_nan;
          if (abs(a) < abs(b)) return a;
          uint bitsA = floatBitsToUint(abs(a)), bitsB = floatBitsToUint(abs(b));
          uint divisor = (bitsB & 0x7fffffu) | 0x800000u;
          uint rest = ((bitsA & 0x7fffffu) | 0x800000u) % divisor;
          for (int gap = int(bitsA >> 23) - int(bitsB >> 23); gap > 0; gap -= 8) {
            rest = (rest << min(gap, 8)) % divisor;
          }
          float size = opaque(float(rest) * exp2(-23.0)) * uintBitsToFloat(bitsB & 0x7f800000u);
          // If it underflowed to 0, a floored remainder would be wrong by the whole of b.
          return withSignOf(rest == 0u ? 0.0 : max(size, LEAST_NORMAL), a);
        }
    """,
}
