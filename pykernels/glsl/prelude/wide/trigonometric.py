"""The circular functions of doubles."""

from .extended import table
from .tables import TURNS_PER_RADIAN

DEFINITIONS = {
    "PK_TURNS": table("PK_TURNS", TURNS_PER_RADIAN),
    "pk_turnsFrom": """
        // 64 bits of 1 / (2 pi).
        uint64_t pk_turnsFrom(int place) {
          int word = place >> 6, skip = place & 63;
          return PK_TURNS[word] << skip | PK_TURNS[word + 1] >> 1 >> 63 - skip;
        }
    """,
    "pk_sinOfTurns": """
        // The angle is given twice: as it is, and as 128 bits of a fraction of a turn.
        ivec4 pk_sinOfTurns(ivec4 angle, uint64_t high, uint64_t low, out ivec4 cosine) {
          int quarters = int(high + (1ul << 61) >> 62);
          ivec4 turns = pk_fromFixed(int64_t(high << 2) >> 2, 64);
          ivec4 rest = pk_times(pk_plus(turns, pk_normalized(low, -128, 0)), pk_scaled(PK_PI, 1));
          rest = angle.z < -1 ? pk_size(angle) : rest;
          quarters = angle.z < -1 ? 0 : quarters;
          ivec4 z = pk_times(rest, rest);
          ivec4 odd = pk_times(rest, pk_sinSeries(z)), even = pk_cosSeries(z);
          cosine = ((quarters & 1) == 0 ? even : odd) ^ ivec4(0, 0, 0, quarters + 1 >> 1 & 1);
          return ((quarters & 1) == 0 ? odd : even) ^ ivec4(0, 0, 0, quarters >> 1 ^ angle.w);
        }
    """,
    "pk_sin": """
        // The significand is multiplied by the 192 bits of 1 / (2 pi) that decide the fraction of a
        // turn (Payne and Hanek). That is no slower than a reduction for small angles only.
        ivec4 pk_sin(double x, out ivec4 cosine) {
          ivec4 angle = pk_extended(x);
          int place = clamp(angle.z + 1, 0, 1024);
          uint64_t bits = pk_significand(angle), middle = pk_turnsFrom(place + 64);
          uint64_t carried = multiplyHigh64(bits, pk_turnsFrom(place + 128));
          uint64_t low = bits * middle + carried;
          uint64_t high = bits * pk_turnsFrom(place) + multiplyHigh64(bits, middle);
          return pk_sinOfTurns(angle, high + uint64_t(low < carried), low, cosine);
        }
    """,
    "pk_ofFinite": """
        double pk_ofFinite(ivec4 value, double x) {
          double rounded = pk_rounded(value);
          return any(bvec2(isnan(x), isinf(x))) ? double(NAN) : rounded;
        }
    """,
    "safeSinCos": """
        dvec2 safeSinCos(double x) {
          ivec4 cosine, sine = pk_sin(x, cosine);
          return dvec2(pk_ofFinite(sine, x), pk_ofFinite(cosine, x));
        }
    """,
    "safeSin": "double safeSin(double x) { return safeSinCos(x).x; }",
    "safeCos": "double safeCos(double x) { return safeSinCos(x).y; }",
    "safeTan": """
        double safeTan(double x) {
          ivec4 cosine, sine = pk_sin(x, cosine);
          return pk_ofFinite(pk_over(sine, cosine), x);
        }
    """,
    "pk_sinc": """
        double pk_sinc(double x) {
          ivec4 size = pk_extended(abs(x)), angle = pk_times(size, PK_PI), cosine;
          ivec4 sine = pk_sinOfTurns(angle, uint64_t(pk_toFixed(size, 63)), 0ul, cosine);
          return pk_ofFinite(pk_over(sine, angle), x);
        }
    """,
    "pk_angle": """
        // Of the point (x, y). The series is taken from the nearest multiple of pi / 4.
        ivec4 pk_angle(ivec4 y, ivec4 x) {
          bool isSteep = pk_isSmaller(x, y);
          ivec4 small = pk_size(isSteep ? x : y), large = pk_size(isSteep ? y : x);
          float slope = pk_roughly(pk_scaled(small, -large.z)) / pk_roughly(ivec4(large.xy, 0, 0));
          bool isDiagonal = slope > 0.4142136;
          ivec4 gap = pk_minus(small, large), sum = pk_plus(small, large);
          ivec4 t = pk_over(isDiagonal ? gap : small, isDiagonal ? sum : large);
          ivec4 rest = pk_times(t, pk_atanSeries(pk_times(t, t)));
          int eighths = isSteep ? 2 - int(isDiagonal) : int(isDiagonal);
          eighths = x.w == 1 ? 4 - eighths : eighths;
          rest.w ^= int(isSteep) ^ x.w;
          return ivec4(pk_plus(pk_times(pk_fromFixed(int64_t(eighths), 2), PK_PI), rest).xyz, y.w);
        }
    """,
    "safeAtan": """
        double safeAtan(double x) {
          return pk_keepNan(pk_rounded(pk_angle(pk_extended(x), PK_ONE)), x);
        }
    """,
    "pk_height": """
        // Its zero is far less than any other, so that the origin has the angle of the x axis.
        ivec4 pk_height(double y) {
          return pk_scaled(pk_extended(y), bool(y) ? 0 : -4096);
        }
    """,
    "safeAtan2": """
        double safeAtan2(double y, double x) {
          double angle = pk_rounded(pk_angle(pk_height(y), pk_extended(x)));
          return pk_keepNan(pk_keepNan(angle, x), y);
        }
    """,
    "pk_legBeside": """
        // sqrt(1 - x * x).
        ivec4 pk_legBeside(ivec4 x) {
          return pk_root(pk_times(pk_minus(PK_ONE, x), pk_plus(PK_ONE, x)));
        }
    """,
    "safeAsin": """
        double safeAsin(double x) {
          ivec4 sine = pk_extended(x);
          double angle = pk_rounded(pk_angle(sine, pk_legBeside(sine)));
          return abs(x) <= 1.0 ? angle : double(NAN);
        }
    """,
    "safeAcos": """
        double safeAcos(double x) {
          ivec4 cosine = pk_extended(x);
          double angle = pk_rounded(pk_angle(pk_legBeside(cosine), cosine));
          return abs(x) <= 1.0 ? angle : double(NAN);
        }
    """,
}
