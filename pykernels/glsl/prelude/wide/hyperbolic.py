"""The hyperbolic functions of doubles, their inverses, and the error function."""

DEFINITIONS = {
    "pk_sinh": """
        ivec4 pk_sinh(double x, out ivec4 cosine) {
          ivec4 lessOne, growth = pk_exp(pk_extended(abs(x)), lessOne), decay = pk_inverse(growth);
          cosine = pk_scaled(pk_plus(growth, decay), -1);
          return ivec4(pk_scaled(pk_plus(lessOne, pk_times(lessOne, decay)), -1).xyz, signBit(x));
        }
    """,
    "safeSinh": """
        double safeSinh(double x) {
          ivec4 cosine;
          return pk_keepNan(pk_rounded(pk_sinh(x, cosine)), x);
        }
    """,
    "safeCosh": """
        double safeCosh(double x) {
          ivec4 cosine;
          pk_sinh(x, cosine);
          return pk_keepNan(pk_rounded(cosine), x);
        }
    """,
    "safeTanh": """
        double safeTanh(double x) {
          ivec4 lessOne;
          pk_exp(pk_scaled(pk_extended(x), 1), lessOne);
          return pk_keepNan(pk_rounded(pk_over(lessOne, pk_plus(lessOne, PK_TWO))), x);
        }
    """,
    "safeAsinh": """
        double safeAsinh(double x) {
          ivec4 size = pk_extended(abs(x)), z = pk_times(size, size);
          ivec4 excess = pk_plus(size, pk_over(z, pk_plus(PK_ONE, pk_root(pk_plus(PK_ONE, z)))));
          return withSignOf(pk_aboveEdge(pk_log1p(excess), abs(x), -1.0), x);
        }
    """,
    "pk_acosh1p": """
        // acosh(1 + x).
        ivec4 pk_acosh1p(ivec4 x) {
          return pk_log1p(pk_plus(x, pk_root(pk_times(x, pk_plus(x, PK_TWO)))));
        }
    """,
    "safeAcosh": """
        double safeAcosh(double x) {
          double finite = pk_rounded(pk_acosh1p(pk_minus(pk_extended(x), PK_ONE)));
          return x >= 1.0 ? (isinf(x) ? x : finite) : double(NAN);
        }
    """,
    "safeAtanh": """
        double safeAtanh(double x) {
          ivec4 size = pk_extended(abs(x));
          ivec4 excess = pk_over(pk_scaled(size, 1), pk_minus(PK_ONE, size));
          return withSignOf(pk_aboveEdge(pk_scaled(pk_log1p(excess), -1), -abs(x), -1.0), x);
        }
    """,
    "pk_tailAbove": """
        // The chance that a standard normal value is above x, which is not negative.
        ivec4 pk_tailAbove(ivec4 x) {
          ivec4 t = pk_inverse(pk_plus(PK_ONE, pk_scaled(x, -2))), high = pk_leading(x, 30);
          ivec4 square = pk_times(high, high), rest = pk_times(pk_minus(x, high), pk_plus(x, high));
          square = pk_scaled(pk_negated(square), -1);
          ivec4 bell = pk_expOfSum(square, pk_scaled(pk_negated(rest), -1));
          return pk_times(pk_times(t, bell), pk_tailSeries(pk_minus(t, pk_scaled(PK_ONE, -1))));
        }
    """,
    "pk_normalTail": """
        double pk_normalTail(double x) {
          return pk_keepNan(pk_rounded(pk_tailAbove(pk_extended(abs(x)))), x);
        }
    """,
    "safeErf": """
        double safeErf(double x) {
          ivec4 size = pk_extended(abs(x));
          ivec4 near = pk_times(size, pk_erfSeries(pk_times(size, size)));
          ivec4 far = pk_minus(PK_ONE, pk_scaled(pk_tailAbove(pk_times(size, PK_ROOT_TWO)), 1));
          return pk_keepNan(withSignOf(pk_rounded(size.z < -1 ? near : far), x), x);
        }
    """,
}
