"""Functions of a complex128. Most are those of a complex64, under other types and limits.

The rest need none of its cases for extreme sizes in extended numbers, so they compile far sooner.
"""

from ...retyping import doubled
from ..complex import with_limits

_LIMITS = {
    "EXP_LIMIT": "700.0",
    "TANH_LIMIT": "22.0",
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
    "pk_logOfSize": """
        // The logarithm of the size of (x, y), given x - 1 too. `z` is that point in doubles.
        double pk_logOfSize(ivec4 x, ivec4 gap, ivec4 y, dvec2 z) {
          ivec4 rest = pk_times(y, y), lessOne = pk_plus(pk_times(gap, pk_plus(x, PK_ONE)), rest);
          ivec4 twice = pk_log(pk_plus(pk_times(x, x), rest), lessOne);
          double size = pk_aboveEdge(pk_scaled(twice, -1), max(abs(z.x), abs(z.y)), 0.0);
          return any(isinf(z)) ? double(INFINITY) : size;
        }
    """,
    "complexLog": """
        dvec2 complexLog(dvec2 z) {
          ivec4 large = pk_extended(max(abs(z.x), abs(z.y)));
          ivec4 small = pk_extended(min(abs(z.x), abs(z.y)));
          return dvec2(pk_logOfSize(large, pk_minus(large, PK_ONE), small, z), safeAtan2(z.y, z.x));
        }
    """,
    "complexLog1p": """
        dvec2 complexLog1p(dvec2 z) {
          ivec4 gap = pk_extended(z.x);
          z.x += 1.0;
          double size = pk_logOfSize(pk_plus(gap, PK_ONE), gap, pk_extended(z.y), z);
          return dvec2(size, safeAtan2(z.y, z.x));
        }
    """,
    "pk_complexArcs": """
        // z is on an ellipse with foci at -1 and 1, whose greatest radius is cosh(imag(asin(z))).
        dvec3 pk_complexArcs(dvec2 z) {
          ivec4 x = pk_extended(z.x), y = pk_extended(z.y), size = pk_size(x), yy = pk_times(y, y);
          ivec4 far = pk_plus(size, PK_ONE), near = pk_minus(size, PK_ONE);
          // The distance to each focus, plus and minus its horizontal part, with no cancellation.
          ivec4 farSum = pk_plus(pk_root(pk_plus(pk_times(far, far), yy)), far);
          ivec4 nearSum = pk_plus(pk_root(pk_plus(pk_times(near, near), yy)), pk_size(near));
          ivec4 farGap = pk_over(yy, farSum), nearGap = pk_over(yy, nearSum);
          ivec4 overOne = pk_scaled(pk_plus(farGap, near.w == 1 ? nearGap : nearSum), -1);
          ivec4 overX = pk_scaled(pk_plus(farGap, near.w == 1 ? nearSum : nearGap), -1);
          ivec4 leg = pk_root(pk_times(overX, pk_plus(overX, pk_scaled(size, 1))));
          double height = pk_rounded(pk_acosh1p(overOne));
          height = any(isnan(z)) ? double(NAN) : height;
          dvec2 angles = dvec2(pk_rounded(pk_angle(x, leg)), pk_rounded(pk_angle(leg, x)));
          angles = all(bvec2(any(isnan(z)), z.x)) ? dvec2(NAN) : angles;
          return dvec3(angles, withSignOf(any(isinf(z)) ? double(INFINITY) : height, z.y));
        }
    """,
    "complexAtanh": """
        dvec2 complexAtanh(dvec2 z) {
          ivec4 x = pk_extended(abs(z.x)), y = pk_height(z.y), yy = pk_times(y, y);
          ivec4 gap = pk_minus(PK_ONE, x), run = pk_minus(pk_times(gap, pk_plus(PK_ONE, x)), yy);
          ivec4 excess = pk_over(pk_scaled(x, 2), pk_plus(pk_times(gap, gap), yy));
          double real = pk_rounded(pk_scaled(pk_log1p(excess), -2));
          double imag = pk_rounded(pk_scaled(pk_angle(pk_scaled(y, 1), run), -1));
          real = all(bvec2(abs(z.x) == 1.0, !bool(z.y))) ? double(INFINITY) : real;
          real = all(bvec3(any(isnan(z)), z.x, !any(isinf(z)))) ? double(NAN) : real;
          imag = all(bvec2(any(isnan(z)), !isinf(z.y))) ? double(NAN) : imag;
          return dvec2(withSignOf(real, z.x), imag);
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
