"""Exponentials, logarithms and the functions that are made of them."""

DEFINITIONS = {
    "safeExp": """
        // The built-in rounds x / log(2), which costs a large x five bits. Here whole powers of two
        // are taken away exactly, and a fitted polynomial does the rest.
        float safeExp(float x) {
          float whole = floor(x * 1.44269504 + 0.5);
          float r = opaque(x - whole * 0.693359375) + whole * 2.12194440e-4;
          float fit = 0.0416695378 + r * (0.00836894767 + r * 0.00137513146);
          fit = 1.0 + r * (1.0 + r * (0.499999886 + r * (0.166665182 + r * fit)));
          float power = intBitsToFloat(floatBitsToInt(fit) + (int(whole) << 23));
          return isnan(x) ? x : x > 88.72283 ? pk_inf : x < -87.33654 ? 0.0 : power;
        }
    """,
    "safeExp2": """
        float safeExp2(float x) {
          return isnan(x) ? x : x >= 128.0 ? pk_inf : exp2(max(x, -150.0));
        }
    """,
    "safeExpm1": """
        float safeExpm1(float x) {
          float tail = 1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0 + x * (1.0 / 5040.0)));
          float series = x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * tail)));
          float direct = safeExp(x) - 1.0;
          return withSignOf(abs(x) < 0.35 ? series : direct, x);
        }
    """,
    "pk_splitForLog": """
        // (f, n) such that a positive x is (1 + f) * 2 ** n, with f between -0.3 and 0.42.
        vec2 pk_splitForLog(float x) {
          int power = (floatBitsToInt(x) - floatBitsToInt(0.70710678)) >> 23;
          return opaque(vec2(intBitsToFloat(floatBitsToInt(x) - (power << 23)) - 1.0, power));
        }
    """,
    "pk_logNearOne": """
        // log(1 + f) as 2 atanh(s). Near 1, the built-in logarithm has no relative accuracy.
        float pk_logNearOne(float f) {
          float s = f / (2.0 + f), z = s * s;
          float series = 2.0 / 3.0 + z * (2.0 / 5.0 + z * (2.0 / 7.0 + z * (2.0 / 9.0)));
          return f - s * (f - z * series);
        }
    """,
    "pk_logOrSpecial": """
        float pk_logOrSpecial(float logarithm, float x) {
          float special = x < 0.0 ? pk_nan : x < 1.0 ? -pk_inf : x;
          return pk_keepNan(x >= LEAST_NORMAL && !isinf(x) ? logarithm : special, x);
        }
    """,
    "safeLog": """
        float safeLog(float x) {
          vec2 parts = pk_splitForLog(x);
          return pk_logOrSpecial(parts.y * 0.693147181 + pk_logNearOne(parts.x), x);
        }
    """,
    "safeLog2": """
        float safeLog2(float x) {
          vec2 parts = pk_splitForLog(x);
          return pk_logOrSpecial(parts.y + pk_logNearOne(parts.x) * 1.44269504, x);
        }
    """,
    "safeLog10": """
        // The larger term is exact, so that a power of ten gives a whole number.
        float safeLog10(float x) {
          vec2 parts = pk_splitForLog(x);
          float rest = opaque(parts.y * 4.60503898e-6 + pk_logNearOne(parts.x) * 0.434294482);
          return pk_logOrSpecial(parts.y * 0.301025390625 + rest, x);
        }
    """,
    "safeLog1p": """
        float safeLog1p(float x) {
          float sum = opaque(1.0 + x);
          vec2 parts = pk_splitForLog(sum);
          float logarithm = parts.y * 0.693147181 + pk_logNearOne(parts.y == 0.0 ? x : parts.x);
          return withSignOf(pk_logOrSpecial(logarithm, sum), x);
        }
    """,
    "pk_preciseLog2": """
        // log2(x) as 12 leading bits and a rest. A large exponent magnifies any rounding.
        vec2 pk_preciseLog2(float x) {
          vec2 parts = pk_splitForLog(x);
          float f = parts.x, inverse = 1.0 / (2.0 + f);
          float s = f * inverse, z = s * s;
          float sHigh = pk_upperHalf(s), fHigh = pk_upperHalf(f);
          float residual = opaque(opaque(f - 2.0 * sHigh) - sHigh * fHigh);
          residual -= sHigh * opaque(f - fHigh);
          float series = s * z * (1.0 / 3.0 + z * (1.0 / 5.0 + z * (1.0 / 7.0 + z * (1.0 / 9.0))));
          float product = opaque(2.8857421875 * sHigh);
          float small = opaque(2.88539008 * (residual * inverse + series) - 3.52105722e-4 * sHigh);
          float high = pk_upperHalf(parts.y + product + small);
          return vec2(high, opaque(opaque(opaque(parts.y - high) + product) + small));
        }
    """,
    "safePow": """
        float safePow(float base, float exponent) {
          float size = abs(base);
          vec2 logarithm = pk_preciseLog2(size);
          float high = pk_upperHalf(exponent), whole = floor(exponent * logarithm.x + 0.5);
          float rest = opaque(opaque(exponent - high) * logarithm.x + exponent * logarithm.y);
          float fraction = exp2(opaque(high * logarithm.x - whole) + rest);
          bool isWhole = exponent == floor(exponent);
          bool isNormal = floatBitsToUint(base) - 0x00800000u < 0x7f000000u;
          if (all(bvec3(isNormal, !isWhole, pk_isLess(abs(whole), 120.0)))) {
            return fraction * intBitsToFloat((int(whole) + 127) << 23);
          }
          float rough = exponent * pk_logOrSpecial(logarithm.x, size);
          float power = pk_scaleByPowerOfTwo(fraction, int(whole));
          power = abs(rough) < 160.0 ? power : rough > 0.0 ? pk_inf : 0.0;
          if (isWhole && abs(exponent) <= 32.0 && abs(rough) < 100.0) {
            // Repeated squaring keeps small powers, such as 10 ** 3, exact.
            float factor = size, product = 1.0;
            for (int bits = int(abs(exponent)); bits > 0; bits >>= 1) {
              product = (bits & 1) == 1 ? product * factor : product;
              factor *= factor;
            }
            power = exponent < 0.0 ? safeDivide(1.0, product) : product;
          }
          power = size == 1.0 ? 1.0 : power;
          bool isOdd = pk_isEqual(fract(0.5 * exponent), 0.5) && isWhole;
          power = isOdd ? withSignOf(power, base) : power;
          bool isNan = isnan(base) || isnan(exponent) || (base < 0.0 && !isWhole && !isinf(base));
          bool isOne = any(bvec2(pk_isZero(exponent), pk_isEqual(base, 1.0)));
          return isOne ? 1.0 : isNan ? pk_nan : power;
        }
    """,
    "safeSigmoid": """
        // 1 / (1 + exp(-x)), from an exponential that cannot overflow.
        float safeSigmoid(float x) {
          float decay = safeExp(-abs(x));
          return (x < 0.0 ? decay : 1.0) / (1.0 + decay);
        }
    """,
    "safeSoftplus": """
        float safeSoftplus(float x) {
          return max(x, 0.0) + safeLog1p(safeExp(-abs(x)));
        }
    """,
}
