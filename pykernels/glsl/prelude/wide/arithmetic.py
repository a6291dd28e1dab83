"""Roots and remainders of doubles."""

DEFINITIONS = {
    "safeRsqrt": "double safeRsqrt(double x) { return inversesqrt(x); }",
    "safeCbrt": """
        double safeCbrt(double x) {
          ivec4 cube = pk_extended(abs(x));
          int power = int(floor(float(cube.z) * (1.0 / 3.0)));
          float estimate = exp2(log2(pk_roughly(pk_scaled(cube, -3 * power))) * (1.0 / 3.0));
          ivec4 root = pk_scaled(pk_fromPositive(estimate), power);
          for (int step = 0; step < 2; step++) {
            ivec4 other = pk_over(cube, pk_times(root, root));
            root = pk_times(pk_plus(pk_scaled(root, 1), other), PK_THIRD);
          }
          return pk_keepNan(withSignOf(pk_rounded(root), x), x);
        }
    """,
    "safeHypot": """
        double safeHypot(double a, double b) {
          ivec4 x = pk_extended(a), y = pk_extended(b);
          double size = pk_rounded(pk_root(pk_plus(pk_times(x, x), pk_times(y, y))));
          return any(isinf(dvec2(a, b))) ? size : pk_keepNan(pk_keepNan(size, a), b);
        }
    """,
    "safeFmod": """
        double safeFmod(double a, double b) {
          ivec4 x = pk_extended(a), y = pk_extended(b);
          bool isNan = any(bvec4(isnan(a), isnan(b), isinf(a), !bool(b)));
          uint64_t rest = pk_significand(x) >> 11, divisor = pk_significand(y) >> 11;
          for (int gap = isNan ? -1 : x.z - y.z; gap >= 0; gap -= 11) {
            rest = (rest << min(gap, 11)) % divisor;
          }
          double exact = withSignOf(scaledDouble(rest, y.z - 52), a);
          return isNan ? double(NAN) : x.z < y.z ? a : exact;
        }
    """,
}
