"""The numbers in which functions of doubles are worked out.

An extended number has a 64-bit significand and no limit to its exponent, so a whole formula loses
less than its one final rounding does, and nothing overflows on the way. With no rounding and no
special values, each step also costs less than a double's.

It is an ivec4: the significand's low and high words, the exponent of its leading bit, and 1 if it
is negative. Zero is held as a tiny number and infinity as a huge one. Callers see to NaN.
"""

import struct

from .tables import CONSTANTS, SERIES


def _constant(name: str, significand: int, exponent: int) -> str:
    low, high = struct.unpack("<ii", struct.pack("<Q", significand))
    return f"const ivec4 PK_{name} = ivec4({low}, {high:#x}, {exponent}, 0);"


def table(name: str, numbers: tuple[int, ...]) -> str:
    rows = ",\n".join(f"  {number % 2**64:#x}ul" for number in numbers)
    return f"const uint64_t {name}[{len(numbers)}] = uint64_t[{len(numbers)}](\n{rows}\n);"


def _series(name: str, coefficients: tuple[int, ...]) -> str:
    return f"""
        ivec4 pk_{name}Series(ivec4 x) {{
          int64_t t = pk_toFixed(x, 63), total = int64_t(PK_{name.upper()}_TERMS[0]);
          for (int k = 1; k < {len(coefficients)}; k++) {{
            total = pk_timesFraction(total, t) + int64_t(PK_{name.upper()}_TERMS[k]);
          }}
          return pk_fromFixed(total, 62);
        }}
    """


_CONSTANTS = CONSTANTS | {"ZERO": (2**63, -(2**16)), "ONE": (2**63, 0), "TWO": (2**63, 1)}

DEFINITIONS = {
    **{f"PK_{name}": _constant(name, *parts) for name, parts in _CONSTANTS.items()},
    **{f"PK_{k.upper()}_TERMS": table(f"PK_{k.upper()}_TERMS", v) for k, v in SERIES.items()},
    **{f"pk_{name}Series": _series(name, terms) for name, terms in SERIES.items()},
    "pk_significand": "uint64_t pk_significand(ivec4 a) { return packUint2x32(uvec2(a.xy)); }",
    "pk_negated": "ivec4 pk_negated(ivec4 a) { return ivec4(a.xyz, a.w ^ 1); }",
    "pk_size": "ivec4 pk_size(ivec4 a) { return ivec4(a.xyz, 0); }",
    "pk_scaled": "ivec4 pk_scaled(ivec4 a, int power) { return ivec4(a.xy, a.z + power, a.w); }",
    "pk_leading": """
        // Its first few bits, whose products with other short numbers are exact.
        ivec4 pk_leading(ivec4 a, int count) {
          return ivec4(0, a.y & -1 << 32 - count, a.zw);
        }
    """,
    "pk_normalized": """
        // bits * 2 ** exponent.
        ivec4 pk_normalized(uint64_t bits, int exponent, int sign) {
          int top = highestBit64(bits);
          ivec3 size = ivec3(unpackUint2x32(bits << 63 - top), exponent + top);
          return ivec4(bool(bits) ? size : PK_ZERO.xyz, sign);
        }
    """,
    "pk_extended": """
        ivec4 pk_extended(double x) {
          uvec2 words = unpackUint2x32(doubleBitsToUint64(x));
          int biased = int(words.y << 1 >> 21);
          uint64_t bits = packUint2x32(uvec2(words.x, words.y & 0xfffffu | uint(biased > 0) << 20));
          int exponent = biased == 2047 ? 65536 : max(biased, 1) - 1075;
          return pk_normalized(bits, exponent, int(words.y >> 31));
        }
    """,
    "pk_rounded": """
        double pk_rounded(ivec4 a) {
          double size = scaledDouble(pk_significand(a), a.z - 63);
          return a.w == 0 ? size : -size;
        }
    """,
    "pk_roughly": """
        float pk_roughly(ivec4 a) {
          return intBitsToFloat(a.w << 31 | clamp(a.z + 127, 1, 254) << 23 | a.y >> 8 & 0x7fffff);
        }
    """,
    "pk_fromFixed": """
        ivec4 pk_fromFixed(int64_t bits, int places) {
          return pk_normalized(uint64_t(abs(bits)), -places, int(bits < 0));
        }
    """,
    "pk_toFixed": """
        // a * 2 ** places, which wraps.
        int64_t pk_toFixed(ivec4 a, int places) {
          int shift = a.z - 63 + places;
          uint64_t bits = pk_significand(a) << clamp(shift, 0, 63) >> clamp(-shift, 0, 63);
          int64_t size = abs(shift) < 64 ? int64_t(bits) : 0l, negative = -size;
          return a.w == 0 ? size : negative;
        }
    """,
    "pk_timesFraction": """
        // a * t / 2 ** 63.
        int64_t pk_timesFraction(int64_t a, int64_t t) {
          int64_t high = int64_t(multiplyHigh64(uint64_t(a), uint64_t(t)));
          return high - (a >> 63 & t) - (t >> 63 & a) << 1;
        }
    """,
    "pk_isSmaller": """
        bool pk_isSmaller(ivec4 a, ivec4 b) {
          bool isBelow = pk_significand(a) < pk_significand(b);
          return a.z == b.z ? isBelow : a.z < b.z;
        }
    """,
    "pk_plus": """
        ivec4 pk_plus(ivec4 a, ivec4 b) {
          bool isSwapped = pk_isSmaller(a, b);
          ivec4 large = isSwapped ? b : a, small = isSwapped ? a : b;
          uint64_t part = pk_significand(small) >> 1 >> min(large.z - small.z, 63);
          uint64_t negative = -part;
          uint64_t sum = (pk_significand(large) >> 1) + (a.w == b.w ? part : negative);
          return pk_normalized(sum, large.z - 62, bool(sum) ? large.w : 0);
        }
    """,
    "pk_minus": "ivec4 pk_minus(ivec4 a, ivec4 b) { return pk_plus(a, pk_negated(b)); }",
    "pk_times": """
        ivec4 pk_times(ivec4 a, ivec4 b) {
          uvec2 words = unpackUint2x32(multiplyHigh64(pk_significand(a), pk_significand(b)));
          uint isFull = words.y >> 31;
          words = isFull == 1u ? words : uvec2(words.x << 1, words.y << 1 | words.x >> 31);
          return ivec4(words, a.z + b.z + int(isFull), a.w ^ b.w);
        }
    """,
    "pk_inverse": """
        // Two steps of Newton's method, from an estimate that is too low. So is each step.
        ivec4 pk_inverse(ivec4 a) {
          uint64_t inverse = packUint2x32(uvec2(0u, 0.999998 * exp2(63.0) / float(uint(a.y))));
          for (int step = 0; step < 2; step++) {
            inverse += multiplyHigh64(inverse, ~multiplyHigh64(inverse, pk_significand(a)) << 1);
          }
          return pk_normalized(inverse, -64 - a.z, a.w);
        }
    """,
    "pk_over": "ivec4 pk_over(ivec4 a, ivec4 b) { return pk_times(a, pk_inverse(b)); }",
    "pk_fromPositive": """
        ivec4 pk_fromPositive(float x) {
          int bits = floatBitsToInt(x);
          return ivec4(0, (bits | 0x800000) << 8, (bits >> 23) - 127, 0);
        }
    """,
    "pk_root": """
        // Of its size, by Heron's method.
        ivec4 pk_root(ivec4 a) {
          float estimate = sqrt(pk_roughly(ivec4(a.xy, a.z & 1, 0)));
          ivec4 root = pk_scaled(pk_fromPositive(estimate), a.z >> 1);
          for (int step = 0; step < 2; step++) {
            root = pk_scaled(pk_plus(root, pk_over(pk_size(a), root)), -1);
          }
          return root;
        }
    """,
}
