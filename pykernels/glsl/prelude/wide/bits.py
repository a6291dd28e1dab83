"""Signs, and other things that are read from a double's bits."""

DEFINITIONS = {
    "signBit": """
        bool signBit(double x) {
          return doubleBitsToInt64(x) < 0;
        }
    """,
    "withSignOf": """
        double withSignOf(double magnitude, double x) {
          uint64_t sign = doubleBitsToUint64(x) & 1ul << 63;
          return uint64BitsToDouble(doubleBitsToUint64(abs(magnitude)) | sign);
        }
    """,
    "pk_timesSignOf": """
        double pk_timesSignOf(double value, double x) { return signBit(x) ? -value : value; }
    """,
    "pk_isLess": "bool pk_isLess(double a, double b) { return a < b; }",
    "pk_isAtMost": "bool pk_isAtMost(double a, double b) { return a <= b; }",
    "pk_isEqual": "bool pk_isEqual(double a, double b) { return a == b; }",
    "pk_isZero": """
        bool pk_isZero(double x) { return !bool(x); }
        bool pk_isZero(dvec2 z) { return !any(bvec2(z)); }
    """,
    "pk_keepNan": "double pk_keepNan(double value, double x) { return isnan(x) ? x : value; }",
    "pk_scaleByPowerOfTwo": """
        double pk_scaleByPowerOfTwo(double x, int power) { return ldexp64(x, power); }
    """,
    "safeMax": "double safeMax(double a, double b) { return max(a, b); }",
    "safeMin": "double safeMin(double a, double b) { return min(a, b); }",
    "safeDivide": "double safeDivide(double a, double b) { return a / b; }",
    "safeSqrt": "double safeSqrt(double x) { return sqrt(x); }",
    "pk_roundedToOdd": """
        // A float that rounds to a half as the double itself would.
        float pk_roundedToOdd(double x) {
          uvec2 bits = unpackUint2x32(doubleBitsToUint64(x));
          bits.x = bits.x & 0xe0000000u | uint(bits.x << 3 != 0u) << 29;
          return float(uint64BitsToDouble(packUint2x32(bits)));
        }
    """,
}
