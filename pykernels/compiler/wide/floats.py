"""IEEE binary64 in software, rounded to the nearest even. Each double is a uvec2 of its bits.

A significand's lowest bit is sticky: it is set if anything was lost below it.
"""

DEFINITIONS = {
    "PK64_SIGN": "const uvec2 PK64_SIGN = uvec2(0u, 0x80000000u);",
    "PK64_INFINITY": "const uvec2 PK64_INFINITY = uvec2(0u, 0x7ff00000u);",
    "PK64_NAN": "const uvec2 PK64_NAN = uvec2(0u, 0x7ff80000u);",
    "PK64_ONE": "const uvec2 PK64_ONE = uvec2(0u, 0x3ff00000u);",
    "pk64_isNan": """
        bool pk64_isNan(uvec2 a) {
          return (a.y & 0x7fffffffu | uint(a.x != 0u)) > 0x7ff00000u;
        }
    """,
    "pk64_isInfinite": """
        bool pk64_isInfinite(uvec2 a) {
          return (a.y << 1 ^ 0xffe00000u | a.x) == 0u;
        }
    """,
    "pk64_isZero": """
        bool pk64_isZero(uvec2 a) {
          return (a.y << 1 | a.x) == 0u;
        }
    """,
    "pk64_exponent": """
        // Of the significand's lowest bit. It is 972 for infinity and NaN.
        int pk64_exponent(uvec2 a) {
          return max(int(a.y << 1 >> 21), 1) - 1075;
        }
    """,
    "pk64_significand": """
        uvec2 pk64_significand(uvec2 a) {
          return uvec2(a.x, a.y & 0xfffffu | min(a.y & 0x7ff00000u, 0x100000u));
        }
    """,
    "pk64_normalized": """
        // The significand with its highest bit at `top`, which changes the exponent.
        uvec2 pk64_normalized(uvec2 a, int top, out int exponent) {
          uvec2 bits = pk64_significand(a);
          int count = top - pk64_highestBit(bits);
          exponent = pk64_exponent(a) - count;
          return pk64_shiftLeft(bits, count);
        }
    """,
    "pk64_shiftSticky": """
        uvec2 pk64_shiftSticky(uvec2 a, int count) {
          int part = min(count, 63) & 31;
          uint below = (1u << part) - 1u;
          uint lost = count < 32 ? a.x & below : a.x | a.y & below;
          return pk64_shiftRight(a, min(count, 63)) | uvec2(lost != 0u, 0u);
        }
    """,
    "pk64_round": """
        // The double nearest to bits * 2 ** exponent. `sign` is a word whose top bit counts.
        uvec2 pk64_round(uint sign, uvec2 bits, int exponent) {
          int top = pk64_highestBit(bits);
          int biased = (bits.x | bits.y) == 0u ? 0 : exponent + top + 1023;
          bits = pk64_shiftSticky(pk64_shiftLeft(bits, 63 - top), max(2 - biased, 1));
          bits = pk64_add(bits, uvec2(0x1ffu + (bits.x >> 10 & 1u), 0u));
          // The leading bit adds 1 to the exponent, and a carry out of it adds another.
          uint high = (bits.y >> 10) + (uint(max(biased, 1) - 1) << 20);
          bits = biased > 2046 ? PK64_INFINITY : uvec2(bits.x >> 10 | bits.y << 22, high);
          return uvec2(bits.x, bits.y | sign & 0x80000000u);
        }
    """,
    "pk64_addDoubles": """
        uvec2 pk64_addDoubles(uvec2 a, uvec2 b) {
          bool isSwapped = pk64_below(a & ~PK64_SIGN, b & ~PK64_SIGN);
          uvec2 large = isSwapped ? b : a, small = isSwapped ? a : b;
          int exponent = pk64_exponent(large);
          uvec2 first = pk64_significand(large), second = pk64_significand(small);
          first = uvec2(first.x << 9, first.y << 9 | first.x >> 23);
          second = uvec2(second.x << 9, second.y << 9 | second.x >> 23);
          second = pk64_shiftSticky(second, exponent - pk64_exponent(small));
          uvec2 sum = pk64_add(first, pk64_negateIf(second, int(a.y ^ b.y) < 0));
          bool cancels = (a ^ b) == PK64_SIGN;
          sum = pk64_round(cancels ? 0u : large.y, sum, exponent - 9);
          return exponent < 972 ? sum : cancels ? PK64_NAN : large;
        }
    """,
    "pk64_multiplyDoubles": """
        uvec2 pk64_multiplyDoubles(uvec2 a, uvec2 b) {
          bool isSwapped = a.y << 1 < b.y << 1;
          uvec2 large = isSwapped ? b : a, small = isSwapped ? a : b;
          // If the larger is subnormal the product is zero, so only the smaller is normalized.
          int exponent;
          uvec2 first = pk64_significand(large), second = pk64_normalized(small, 63, exponent);
          first = uvec2(first.x << 11, first.y << 11 | first.x >> 21);
          uvec4 full = pk64_fullProduct(first, second);
          uvec2 bits = uvec2(full.z | uint((full.x | full.y) != 0u), full.w);
          bits = pk64_round(a.y ^ b.y, bits, pk64_exponent(large) + exponent + 53);
          bool isNan = any(bvec3(pk64_isNan(large), pk64_isNan(small), pk64_isZero(small)));
          uvec2 special = isNan ? PK64_NAN : PK64_INFINITY | (a ^ b) & PK64_SIGN;
          return large.y << 1 < 0xffe00000u ? bits : special;
        }
    """,
    "pk64_divideDoubles": """
        // Long division. A float estimate that is never too high gives 15 bits at a time.
        uvec2 pk64_divideDoubles(uvec2 a, uvec2 b) {
          int above, below;
          uvec2 rest = pk64_normalized(a, 52, above), divisor = pk64_normalized(b, 52, below);
          float inverse = 32767.9375 / max(pk64_roughly(divisor), 4.5e15);
          uvec2 quotient = uvec2(0u);
          for (int step = 0; step < 4; step++) {
            uvec2 digit = uvec2(min(pk64_roughly(rest) * inverse, 1e9), 0u);
            rest = pk64_subtract(pk64_shiftLeft(rest, 15), pk64_multiply(divisor, digit));
            quotient = pk64_add(pk64_shiftLeft(quotient, 15), digit);
          }
          quotient = pk64_add(quotient, uvec2(!pk64_below(rest, divisor), 0u));
          quotient.x |= uint(all(bvec2(rest != divisor, rest != uvec2(0u))));
          quotient = pk64_round(a.y ^ b.y, quotient, above - below - 60);
          bvec2 isZero = bvec2(pk64_isZero(a), pk64_isZero(b));
          bvec2 isInfinite = bvec2(pk64_isInfinite(a), pk64_isInfinite(b));
          uvec2 sign = (a ^ b) & PK64_SIGN;
          quotient = isInfinite.y ? sign : quotient;
          quotient = any(bvec2(isInfinite.x, isZero.y)) ? sign | PK64_INFINITY : quotient;
          bool isNan = any(bvec4(pk64_isNan(a), pk64_isNan(b), all(isZero), all(isInfinite)));
          return isNan ? PK64_NAN : quotient;
        }
    """,
    "pk64_sqrt": """
        // As in long division: each step gains 10 bits of the root, and keeps the exact remainder.
        uvec2 pk64_sqrt(uvec2 a) {
          int exponent;
          uvec2 rest = pk64_normalized(a, 52, exponent);
          rest = pk64_shiftLeft(rest, exponent & 1);
          uvec2 root = uvec2(sqrt(max(pk64_roughly(rest), 4.5e15)) * 0.999998, 0u);
          rest = pk64_subtract(rest, pk64_product(root.x, root.x));
          for (int step = 0; step < 3; step++) {
            uvec2 digit = uvec2(min(511.992 * pk64_roughly(rest) / pk64_roughly(root), 1e9), 0u);
            uvec2 taken = pk64_multiply(pk64_add(pk64_shiftLeft(root, 11), digit), digit);
            rest = pk64_subtract(pk64_shiftLeft(rest, 20), taken);
            root = pk64_add(pk64_shiftLeft(root, 10), digit);
          }
          uvec2 next = pk64_add(root, root) | uvec2(1u, 0u);
          root = pk64_add(root, uvec2(!pk64_below(rest, next), 0u));
          root.x |= uint(all(bvec2(rest != next, rest != uvec2(0u))));
          root = pk64_round(0u, root, (exponent >> 1) - 30);
          return pk64_isZero(a) ? a : int(a.y) < 0 ? PK64_NAN : a.y < 0x7ff00000u ? root : a;
        }
    """,
    "pk64_lessDoubles": """
        bool pk64_lessDoubles(uvec2 a, uvec2 b) {
          uvec2 first = pk64_negateIf(a & ~PK64_SIGN, int(a.y) < 0);
          uvec2 second = pk64_negateIf(b & ~PK64_SIGN, int(b.y) < 0);
          return all(bvec3(pk64_less(first, second), !pk64_isNan(a), !pk64_isNan(b)));
        }
    """,
    "pk64_atMostDoubles": """
        bool pk64_atMostDoubles(uvec2 a, uvec2 b) {
          return !any(bvec3(pk64_lessDoubles(b, a), pk64_isNan(a), pk64_isNan(b)));
        }
    """,
    "pk64_equalDoubles": """
        bool pk64_equalDoubles(uvec2 a, uvec2 b) {
          return any(bvec2(all(bvec2(a == b, !pk64_isNan(a))), pk64_isZero(a | b)));
        }
    """,
    **{
        f"pk64_{name}Doubles": f"""
            // It keeps a NaN.
            uvec2 pk64_{name}Doubles(uvec2 a, uvec2 b) {{
              return any(bvec2(pk64_lessDoubles({order}), pk64_isNan(a))) ? a : b;
            }}
        """
        for name, order in [("min", "a, b"), ("max", "b, a")]
    },
    "pk64_signOfDouble": """
        uvec2 pk64_signOfDouble(uvec2 a) {
          uvec2 unit = pk64_isNan(a) ? a : a & PK64_SIGN | PK64_ONE;
          return pk64_isZero(a) ? uvec2(0u) : unit;
        }
    """,
    "pk64_whole": """
        // A whole number: towards zero (0), away from it (1), or the nearest even (2).
        uvec2 pk64_whole(uvec2 a, int direction) {
          int places = -pk64_exponent(a);
          uvec2 unit = pk64_shiftLeft(uvec2(1u, 0u), clamp(places, 0, 52));
          uvec2 fraction = pk64_subtract(unit, uvec2(1u, 0u)), size = a & ~PK64_SIGN;
          bool isOdd = (pk64_significand(a) & unit) != uvec2(0u);
          uvec2 nearly = pk64_shiftRight(isOdd ? unit : fraction, 1);
          uvec2 added = direction == 0 ? uvec2(0u) : direction == 1 ? fraction : nearly;
          uvec2 least = direction == 0 ? PK64_ONE : uvec2(0u, direction == 1 ? 0u : 0x3fe00000u);
          uvec2 small = pk64_below(least, size) ? PK64_ONE : uvec2(0u);
          uvec2 large = pk64_add(size, added) & ~fraction;
          return a & PK64_SIGN | (places > 52 ? small : large);
        }
    """,
    "pk64_floor": """
        uvec2 pk64_floor(uvec2 a) {
          return pk64_whole(a, int(a.y >> 31));
        }
    """,
    "pk64_fract": """
        uvec2 pk64_fract(uvec2 a) {
          return pk64_addDoubles(a, pk64_floor(a) ^ PK64_SIGN);
        }
    """,
    "pk64_mod": """
        // As GLSL defines it, which rounds.
        uvec2 pk64_mod(uvec2 a, uvec2 b) {
          uvec2 whole = pk64_multiplyDoubles(b, pk64_floor(pk64_divideDoubles(a, b)));
          return pk64_addDoubles(a, whole ^ PK64_SIGN);
        }
    """,
    "pk64_ceil": """
        uvec2 pk64_ceil(uvec2 a) {
          return pk64_whole(a, int(~a.y >> 31));
        }
    """,
    "pk64_ldexp": """
        uvec2 pk64_ldexp(uvec2 a, int power) {
          int exponent = pk64_exponent(a);
          uvec2 scaled = pk64_round(a.y, pk64_significand(a), exponent + clamp(power, -4096, 4096));
          return exponent < 972 ? scaled : a;
        }
    """,
    "pk64_floatToDouble": """
        uvec2 pk64_floatToDouble(float x) {
          uint size = floatBitsToUint(x) & 0x7fffffffu;
          // A subnormal float's bits, as an integer, convert to a normal one with no rounding.
          uint bits = size < 0x800000u ? floatBitsToUint(float(size)) : size;
          uint bias = size >= 0x7f800000u ? 1792u : size >= 0x800000u ? 896u : 747u;
          bias = size > 0u ? bias : 0u;
          return uvec2(bits << 29, (bits >> 3) + (bias << 20) | floatBitsToUint(x) & 0x80000000u);
        }
    """,
    "pk64_wordToDouble": """
        // It is exact, so it needs no rounding. The leading bit adds 1 to the exponent.
        uvec2 pk64_wordToDouble(uint sign, uint size) {
          int top = pk64_highestBit(uvec2(size, 0u));
          uint bits = size << 31 - top, bias = size == 0u ? 0u : uint(top + 1022) << 20;
          return uvec2(bits << 21, (bits >> 11) + bias | sign & 0x80000000u);
        }
    """,
    "pk64_intToDouble": """
        uvec2 pk64_intToDouble(int a) {
          return pk64_wordToDouble(uint(a), a < 0 ? 0u - uint(a) : uint(a));
        }
    """,
    "pk64_floatToInteger": """
        uvec2 pk64_floatToInteger(float x) {
          uint word = floatBitsToUint(x);
          int top = int(word << 1 >> 24) - 127;
          uvec2 bits = pk64_shiftRight(uvec2(0u, word << 8 | 0x80000000u), clamp(63 - top, 0, 63));
          bits = pk64_negateIf(top < 0 ? uvec2(0u) : bits, int(word) < 0);
          return top > 63 ? PK64_SIGN : bits;
        }
    """,
    "pk64_integerToDouble": """
        uvec2 pk64_integerToDouble(uvec2 a) {
          return pk64_round(a.y, pk64_abs(a), 0);
        }
    """,
    "pk64_doubleToInteger": """
        // What fits in neither int64 nor uint64 gives the least int64.
        uvec2 pk64_doubleToInteger(uvec2 a) {
          int exponent = pk64_exponent(a);
          uvec2 bits = pk64_shiftLeft(pk64_significand(a), 11);
          bits = pk64_shiftRight(bits, clamp(11 - exponent, 0, 63));
          bits = pk64_negateIf(exponent < -52 ? uvec2(0u) : bits, int(a.y) < 0);
          return exponent > 11 ? PK64_SIGN : bits;
        }
    """,
    "pk64_roundToFloat": """
        float pk64_roundToFloat(uint sign, uvec2 bits, int exponent) {
          int top = pk64_highestBit(bits);
          int biased = (bits.x | bits.y) == 0u ? 0 : exponent + top + 127;
          uint word = pk64_shiftSticky(pk64_shiftLeft(bits, 63 - top), max(34 - biased, 33)).x;
          word = (word + 0x3fu + (word >> 7 & 1u) >> 7) + (uint(max(biased, 1) - 1) << 23);
          return uintBitsToFloat((biased > 254 ? 0x7f800000u : word) | sign & 0x80000000u);
        }
    """,
    "pk64_doubleToFloat": """
        float pk64_doubleToFloat(uvec2 a) {
          float rounded = pk64_roundToFloat(a.y, pk64_significand(a), pk64_exponent(a));
          return uintBitsToFloat(floatBitsToUint(rounded) | uint(pk64_isNan(a)) << 22);
        }
    """,
    "pk64_integerToFloat": """
        float pk64_integerToFloat(uvec2 a) {
          return pk64_roundToFloat(a.y, pk64_abs(a), 0);
        }
    """,
}
