"""Exponentials and logarithms of doubles, and the functions that are made of them."""

from .tables import LN2_HIGH, LN2_LOW

DEFINITIONS = {
    "pk_highLn2s": f"""
        // count * log(2) is the sum of this, which is exact, and pk_lowLn2s.
        ivec4 pk_highLn2s(int count) {{
          return pk_fromFixed(int64_t(count) * {LN2_HIGH:#x}l, 40);
        }}
    """,
    "pk_lowLn2s": f"""
        ivec4 pk_lowLn2s(int count) {{
          return pk_fromFixed(int64_t(count) * {LN2_LOW:#x}l, 84);
        }}
    """,
    "pk_capped": """
        // Below 2 ** (exponent + 1), and no less than half of that if it was larger.
        ivec4 pk_capped(ivec4 x, int exponent) {
          return ivec4(x.xy, min(x.z, exponent), x.w);
        }
    """,
    "pk_expOfParts": """
        // 2 ** power * exp(rest), and 1 less than that.
        ivec4 pk_expOfParts(int power, ivec4 rest, out ivec4 lessOne) {
          ivec4 near = pk_times(rest, pk_expSeries(rest));
          ivec4 whole = pk_scaled(pk_plus(PK_ONE, near), power), far = pk_minus(whole, PK_ONE);
          lessOne = power == 0 ? near : far;
          return whole;
        }
    """,
    "pk_expOfSum": """
        // The second term is far the smaller, and holds digits that the first has no room for.
        ivec4 pk_expOfSum(ivec4 high, ivec4 low) {
          high = pk_capped(high, 11);
          low = pk_capped(low, 7);
          int power = int(floor((pk_roughly(high) + pk_roughly(low)) * 1.44269504 + 0.5));
          ivec4 rest = pk_minus(high, pk_highLn2s(power)), lessOne;
          return pk_expOfParts(power, pk_plus(rest, pk_minus(low, pk_lowLn2s(power))), lessOne);
        }
    """,
    "pk_exp": """
        ivec4 pk_exp(ivec4 x, out ivec4 lessOne) {
          x = pk_capped(x, 11);
          int power = int(floor(pk_roughly(x) * 1.44269504 + 0.5));
          ivec4 rest = pk_minus(pk_minus(x, pk_highLn2s(power)), pk_lowLn2s(power));
          return pk_expOfParts(power, power == 0 ? x : rest, lessOne);
        }

        ivec4 pk_exp(ivec4 x) {
          ivec4 lessOne;
          return pk_exp(x, lessOne);
        }
    """,
    "safeExp": """
        double safeExp(double x) {
          return pk_keepNan(pk_rounded(pk_exp(pk_extended(x))), x);
        }
    """,
    "safeExp2": """
        double safeExp2(double x) {
          ivec4 capped = pk_capped(pk_extended(x), 11), lessOne;
          int power = int(floor(pk_roughly(capped) + 0.5));
          ivec4 rest = pk_times(pk_minus(capped, pk_fromFixed(int64_t(power), 0)), PK_LN2);
          return pk_keepNan(pk_rounded(pk_expOfParts(power, rest, lessOne)), x);
        }
    """,
    "safeExpm1": """
        double safeExpm1(double x) {
          ivec4 lessOne;
          pk_exp(pk_extended(x), lessOne);
          return pk_keepNan(pk_rounded(lessOne), x);
        }
    """,
    "pk_nearestPower": """
        // The power of two that leaves x between sqrt(1 / 2) and sqrt(2).
        int pk_nearestPower(ivec4 x) {
          return x.z + int(x.y > PK_ROOT_TWO.y);
        }
    """,
    "pk_atanhExcess": """
        // atanh(s) - s. The logarithm of 1 + f is 2 atanh(f / (2 + f)).
        ivec4 pk_atanhExcess(ivec4 s) {
          ivec4 z = pk_times(s, s);
          return pk_times(pk_times(s, z), pk_atanhSeries(z));
        }
    """,
    "pk_log": """
        // Near 1, it uses the second argument alone.
        ivec4 pk_log(ivec4 x, ivec4 lessOne) {
          int power = pk_nearestPower(x);
          ivec4 f = pk_minus(pk_scaled(x, -power), PK_ONE);
          f = power == 0 ? lessOne : f;
          ivec4 s = pk_over(f, pk_plus(PK_TWO, f));
          ivec4 near = pk_scaled(pk_plus(s, pk_atanhExcess(s)), 1);
          ivec4 far = pk_plus(pk_times(pk_fromFixed(int64_t(power), 0), PK_LN2), near);
          return power == 0 ? near : far;
        }

        ivec4 pk_log(ivec4 x) {
          return pk_log(x, pk_minus(x, PK_ONE));
        }
    """,
    "pk_log1p": "ivec4 pk_log1p(ivec4 x) { return pk_log(pk_plus(PK_ONE, x), x); }",
    "pk_aboveEdge": """
        // The value of a function that rises to infinity, from -infinity at the edge of its domain.
        double pk_aboveEdge(ivec4 value, double x, double edge) {
          double special = x == edge ? -double(INFINITY) : double(NAN), finite = pk_rounded(value);
          return x > edge ? (isinf(x) ? x : finite) : special;
        }
    """,
    "safeLog": "double safeLog(double x) { return pk_aboveEdge(pk_log(pk_extended(x)), x, 0.0); }",
    "safeLog2": """
        double safeLog2(double x) {
          return pk_aboveEdge(pk_times(pk_log(pk_extended(x)), PK_LOG2_E), x, 0.0);
        }
    """,
    "safeLog10": """
        double safeLog10(double x) {
          return pk_aboveEdge(pk_times(pk_log(pk_extended(x)), PK_LOG10_E), x, 0.0);
        }
    """,
    "safeLog1p": """
        double safeLog1p(double x) {
          return pk_aboveEdge(pk_log1p(pk_extended(x)), x, -1.0);
        }
    """,
    "pk_preciseLog": """
        // The logarithm as 8 leading bits and a rest. A large exponent magnifies any rounding.
        ivec4 pk_preciseLog(ivec4 x, out ivec4 rest) {
          int power = pk_nearestPower(x);
          ivec4 f = pk_minus(pk_scaled(x, -power), PK_ONE), divisor = pk_plus(PK_TWO, f);
          ivec4 inverse = pk_inverse(divisor), s = pk_times(f, inverse), sHigh = pk_leading(s, 7);
          ivec4 sLow = pk_times(pk_minus(f, pk_times(sHigh, divisor)), inverse);
          ivec4 small = pk_plus(pk_scaled(pk_plus(sLow, pk_atanhExcess(s)), 1), pk_lowLn2s(power));
          ivec4 whole = pk_highLn2s(power), part = pk_scaled(sHigh, 1);
          ivec4 high = pk_leading(pk_plus(whole, part), 8);
          rest = pk_plus(pk_plus(pk_minus(whole, high), part), small);
          return high;
        }
    """,
    "safePow": """
        double safePow(double base, double exponent) {
          double size = abs(base);
          ivec4 y = pk_extended(exponent), low, high = pk_preciseLog(pk_extended(size), low);
          double power = pk_rounded(pk_expOfSum(pk_times(y, high), pk_times(y, low)));
          double limit = isinf(base) == signBit(exponent) ? 0.0lf : double(INFINITY);
          power = any(bvec2(isinf(base), !bool(base))) ? limit : size == 1.0 ? 1.0lf : power;
          bool isWhole = exponent == trunc(exponent);
          bool isOdd = all(bvec2(isWhole, int(pk_toFixed(y, 0)) & 1));
          power = withSignOf(power, isOdd ? base : 1.0lf);
          bool isComplex = all(bvec3(base < 0.0, !isWhole, !isinf(base)));
          power = any(bvec3(isnan(base), isnan(exponent), isComplex)) ? double(NAN) : power;
          return any(bvec2(!bool(exponent), base == 1.0)) ? 1.0lf : power;
        }
    """,
    "safeSigmoid": """
        double safeSigmoid(double x) {
          return pk_keepNan(pk_rounded(pk_inverse(pk_plus(PK_ONE, pk_exp(pk_extended(-x))))), x);
        }
    """,
    "safeSoftplus": """
        double safeSoftplus(double x) {
          double near = pk_rounded(pk_log1p(pk_exp(pk_extended(x))));
          return x < 40.0 ? near : x;
        }
    """,
}
