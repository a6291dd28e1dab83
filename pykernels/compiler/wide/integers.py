"""64-bit integers in software. Each is a uvec2: the low word, then the high one.

Nothing here branches, since some compilers' time doubles with each branch in a loop.
"""

DEFINITIONS = {
    "pk64_add": """
        uvec2 pk64_add(uvec2 a, uvec2 b) {
          uvec2 sum = a + b;
          return uvec2(sum.x, sum.y + uint(sum.x < a.x));
        }
    """,
    "pk64_subtract": """
        uvec2 pk64_subtract(uvec2 a, uvec2 b) {
          return uvec2(a.x - b.x, a.y - b.y - uint(a.x < b.x));
        }
    """,
    "pk64_negateIf": """
        uvec2 pk64_negateIf(uvec2 a, bool isNegated) {
          uvec2 mask = uvec2(0u - uint(isNegated));
          return pk64_subtract(a ^ mask, mask);
        }
    """,
    "pk64_abs": """
        uvec2 pk64_abs(uvec2 a) {
          return pk64_negateIf(a, int(a.y) < 0);
        }
    """,
    "pk64_sign": """
        uvec2 pk64_sign(uvec2 a) {
          uint fill = uint(int(a.y) >> 31);
          return uvec2(fill | uint((a.x | a.y) != 0u), fill);
        }
    """,
    "pk64_below": """
        bool pk64_below(uvec2 a, uvec2 b) {
          return a.y == b.y ? a.x < b.x : a.y < b.y;
        }
    """,
    "pk64_less": """
        bool pk64_less(uvec2 a, uvec2 b) {
          return a.y == b.y ? a.x < b.x : int(a.y) < int(b.y);
        }
    """,
    **{
        f"pk64_{name}": f"""
            uvec2 pk64_{name}(uvec2 a, uvec2 b) {{
              return pk64_{test} ? a : b;
            }}
        """
        for name, test in [
            ("min", "less(a, b)"),
            ("max", "less(b, a)"),
            ("minUnsigned", "below(a, b)"),
            ("maxUnsigned", "below(b, a)"),
        ]
    },
    "pk64_shiftLeft": """
        // A count is from 0 to 63.
        uvec2 pk64_shiftLeft(uvec2 a, int count) {
          int part = count & 31;
          uint low = a.x << part, high = a.y << part | a.x >> 1 >> (31 - part);
          return count < 32 ? uvec2(low, high) : uvec2(0u, low);
        }
    """,
    "pk64_shiftRight": """
        uvec2 pk64_shiftRight(uvec2 a, int count) {
          int part = count & 31;
          uint high = a.y >> part, low = a.x >> part | a.y << 1 << (31 - part);
          return count < 32 ? uvec2(low, high) : uvec2(high, 0u);
        }
    """,
    "pk64_shiftRightSigned": """
        uvec2 pk64_shiftRightSigned(uvec2 a, int count) {
          uint fill = uint(int(a.y) >> 31);
          return pk64_shiftRight(a ^ fill, count) ^ fill;
        }
    """,
    "pk64_highestBit": """
        // It is 0 for zero. With the next bit cleared, no rounding reaches the float's exponent.
        int pk64_highestBit(uvec2 a) {
          uint word = a.y != 0u ? a.y : a.x | 1u;
          return (floatBitsToInt(float(word & ~(word >> 1))) >> 23) - (a.y != 0u ? 95 : 127);
        }
    """,
    "pk64_product": """
        uvec2 pk64_product(uint a, uint b) {
          uint aLow = a & 0xffffu, aHigh = a >> 16, bLow = b & 0xffffu, bHigh = b >> 16;
          uint middle = aHigh * bLow + (aLow * bLow >> 16);
          uint carried = (middle >> 16) + (aLow * bHigh + (middle & 0xffffu) >> 16);
          return uvec2(a * b, aHigh * bHigh + carried);
        }
    """,
    "pk64_multiply": """
        uvec2 pk64_multiply(uvec2 a, uvec2 b) {
          return pk64_product(a.x, b.x) + uvec2(0u, a.x * b.y + a.y * b.x);
        }
    """,
    "pk64_fullProduct": """
        // All 128 bits, lowest word first.
        uvec4 pk64_fullProduct(uvec2 a, uvec2 b) {
          uvec2 low = pk64_product(a.x, b.x);
          uvec2 first = pk64_add(pk64_product(a.y, b.x), uvec2(low.y, 0u));
          uvec2 second = pk64_add(pk64_product(a.x, b.y), uvec2(first.x, 0u));
          uvec2 carried = pk64_add(uvec2(first.y, 0u), uvec2(second.y, 0u));
          return uvec4(low.x, second.x, pk64_add(pk64_product(a.y, b.y), carried));
        }
    """,
    "pk64_roughly": """
        float pk64_roughly(uvec2 a) {
          return float(a.y) * 4294967296.0 + float(a.x);
        }
    """,
    "pk64_divide": """
        // The quotient, then the remainder. Each float estimate is too low, and gains 18 bits.
        uvec4 pk64_divide(uvec2 a, uvec2 b) {
          float inverse = 0.999998 / max(pk64_roughly(b), 1.0);
          uvec2 quotient = uvec2(0u);
          for (int step = 0; step < 4; step++) {
            float estimate = pk64_roughly(a) * inverse, high = floor(estimate * exp2(-32.0));
            uvec2 part = uvec2(max(estimate - high * 4294967296.0, 0.0), high);
            a = pk64_subtract(a, pk64_multiply(part, b));
            quotient = pk64_add(quotient, part);
          }
          uvec4 further = uvec4(pk64_add(quotient, uvec2(1u, 0u)), pk64_subtract(a, b));
          return pk64_below(a, b) ? uvec4(quotient, a) : further;
        }
    """,
    "pk64_divideSigned": """
        // It rounds towards zero.
        uvec4 pk64_divideSigned(uvec2 a, uvec2 b) {
          uvec4 sizes = pk64_divide(pk64_abs(a), pk64_abs(b));
          uvec2 quotient = pk64_negateIf(sizes.xy, int(a.y ^ b.y) < 0);
          return uvec4(quotient, pk64_negateIf(sizes.zw, int(a.y) < 0));
        }
    """,
    "pk64_fromInt": """
        uvec2 pk64_fromInt(int a) {
          return uvec2(a, a >> 31);
        }
    """,
}
