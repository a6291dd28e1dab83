"""Functions of a complex128. Most are those of a complex64, under other types and limits."""

from ...retyping import doubled
from ..complex import with_limits

_LIMITS = {
    "EXP_LIMIT": "700.0",
    "TANH_LIMIT": "22.0",
    "FAR": "1e17",
    "ROOT_SCALE": "1073741824.0",
    "POWER_LIMIT": "900.0",
}

DEFINITIONS = {name: doubled(text) for name, text in with_limits(_LIMITS).items()} | {
    "pk_towardsOne": """
        // An exponent that leaves room above and below a number's parts.
        int pk_towardsOne(dvec2 z) {
          double large = max(abs(z.x), abs(z.y));
          return 200 * int(large < 1e-270lf) - 4 * int(large > 1e307lf);
        }
    """,
    "complexDivide": """
        // Smith's method. It multiplies by a reciprocal, so that it rounds as NumPy does.
        dvec2 complexDivide(dvec2 a, dvec2 b) {
          bool isSteep = abs(b.x) < abs(b.y), isByZero = pk_isZero(b);
          int aPower = pk_towardsOne(a), bPower = pk_towardsOne(b);
          a = ldexp64(a, ivec2(aPower));
          b = ldexp64(b, ivec2(bPower));
          a = isSteep ? dvec2(a.y, -a.x) : a;
          b = isSteep ? dvec2(b.y, -b.x) : b;
          double ratio = b.y / b.x, size = b.x + b.y * ratio;
          dvec2 turned = dvec2(a.x + a.y * ratio, a.y - a.x * ratio);
          dvec2 quotient = (isByZero ? a : turned) * (1.0 / (isByZero ? 0.0lf : size));
          return ldexp64(quotient, ivec2(bPower - aPower));
        }
    """,
    "complexLog": """
        dvec2 complexLog(dvec2 z) {
          ivec4 large = pk_extended(max(abs(z.x), abs(z.y)));
          ivec4 small = pk_extended(min(abs(z.x), abs(z.y)));
          small = pk_times(small, small);
          ivec4 lessOne = pk_plus(pk_times(pk_minus(large, PK_ONE), pk_plus(large, PK_ONE)), small);
          ivec4 twice = pk_log(pk_plus(pk_times(large, large), small), lessOne);
          double size = pk_aboveEdge(pk_scaled(twice, -1), max(abs(z.x), abs(z.y)), 0.0);
          return dvec2(any(isinf(z)) ? double(INFINITY) : size, safeAtan2(z.y, z.x));
        }
    """,
    "pk_magnitude": """
        double pk_magnitude(dvec2 z) {
          return double(min(pk_extended(max(abs(z.x), abs(z.y))).z, 1024));
        }
    """,
    "pk_hyperbolicFactors": """
        dvec3 pk_hyperbolicFactors(double x) {
          ivec4 cosine, sine = pk_sinh(x, cosine);
          int power = cosine.z > 1000 ? cosine.z >> 1 : 0;
          return dvec3(pk_keepNan(pk_rounded(pk_scaled(sine, -power)), x),
                       pk_keepNan(pk_rounded(pk_scaled(cosine, -power)), x),
                       scaledDouble(1ul, power));
        }
    """,
}
