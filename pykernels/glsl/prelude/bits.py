"""Special values, signs and other things that are read from a number's bits."""

DEFINITIONS = {
    "NAN": "#define NAN uintBitsToFloat(0x7fc00000u)",
    "INFINITY": "#define INFINITY uintBitsToFloat(0x7f800000u)",
    # The same, but not constants, which a compiler that assumes there are none may drop.
    "pk_nan": "#define pk_nan intBitsToFloat(0x7fc00000 + pk_zero)",
    "pk_inf": "#define pk_inf intBitsToFloat(0x7f800000 + pk_zero)",
    # Firefox reads a literal below 1e-37 as 0.
    "LEAST_NORMAL": "#define LEAST_NORMAL uintBitsToFloat(0x00800000u)",
    "pk_zero": "uniform int pk_zero; // never set",
    "opaque": """
        // The same value, hidden from drivers whose algebra ignores rounding and NaN: they turn
        // (a + b) - a into b, and a == a into true.
        #define opaque(x) intBitsToFloat(floatBitsToInt(x) + pk_zero)
    """,
    "opaqueTruth": """
        // The same for a comparison of floats, since they also turn !(a < b) into a >= b.
        #define opaqueTruth(condition) (int(condition) != pk_zero)
    """,
    "pk_isLess": """
        // False for NaN, whatever the compiler makes of the comparison. && would branch.
        bool pk_isLess(float a, float b) {
          return all(bvec3(a < b, !isnan(a), !isnan(b)));
        }
    """,
    "pk_isAtMost": """
        bool pk_isAtMost(float a, float b) {
          return all(bvec3(a <= b, !isnan(a), !isnan(b)));
        }
    """,
    "pk_isEqual": """
        bool pk_isEqual(float a, float b) {
          return all(bvec3(a == b, !isnan(a), !isnan(b)));
        }
    """,
    "pk_isZero": """
        bool pk_isZero(float x) {
          return all(bvec2(x == 0.0, !isnan(x)));
        }

        bool pk_isZero(vec2 z) {
          return all(bvec2(pk_isZero(z.x), pk_isZero(z.y)));
        }
    """,
    "pk_keepNan": """
        float pk_keepNan(float value, float x) {
          return isnan(x) ? x : value;
        }
    """,
    "signBit": """
        bool signBit(float x) {
          return floatBitsToInt(x) < 0;
        }
    """,
    "withSignOf": """
        // The mask is hidden, since llvmpipe can miscompile a plain choice of bits.
        float withSignOf(float magnitude, float x) {
          uint sign = floatBitsToUint(x) & 0x80000000u;
          return uintBitsToFloat(uint(floatBitsToInt(magnitude) & (0x7fffffff + pk_zero)) | sign);
        }
    """,
    "pk_timesSignOf": """
        float pk_timesSignOf(float value, float x) {
          return uintBitsToFloat(floatBitsToUint(value) ^ (floatBitsToUint(x) & 0x80000000u));
        }
    """,
    "pk_multiplyHigh": """
        // The upper word of a 64-bit product.
        uint pk_multiplyHigh(uint a, uint b) {
          uint aLow = a & 0xffffu, aHigh = a >> 16, bLow = b & 0xffffu, bHigh = b >> 16;
          uint middle = aHigh * bLow + ((aLow * bLow) >> 16);
          return aHigh * bHigh + (middle >> 16) + ((aLow * bHigh + (middle & 0xffffu)) >> 16);
        }
    """,
    "pk_upperHalf": """
        // The leading 12 bits. The product of two such numbers is exact.
        float pk_upperHalf(float x) {
          return uintBitsToFloat(floatBitsToUint(x) & 0xfffff000u);
        }
    """,
    "pk_scaleByPowerOfTwo": """
        // x * 2 ** power, in two steps: that factor may be out of range when the result is not.
        float pk_scaleByPowerOfTwo(float x, int power) {
          power = clamp(power, -252, 254);
          int first = power >> 1;
          float partly = opaque(x * intBitsToFloat((first + 127) << 23));
          return partly * intBitsToFloat((power - first + 127) << 23);
        }
    """,
}
