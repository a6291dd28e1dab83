"""GLSL that translated code calls, beyond the prelude."""

import functools
from collections.abc import Mapping

from ...compiler.lexer import mentions, rename
from ...glsl.source import function, tidy
from ...glsl.types import SCALAR_TYPE
from ...kernels.build import snippet_of
from ...primitives.elementwise import Elementwise
from .number_types import COMPLEXES, WEAK, dtype_of, in_glsl, of_width

_OWN = {
    **{type: f"#define {type} {in_glsl(type)}" for type in COMPLEXES},
    "pk_element": "int pk_element;",
    "pk_passesLeft": "int pk_passesLeft;  // negative once the loops have run too long",
    "pk_loopEnd": """
        // Where a loop must stop to stay within the cap. It is charged when it ends.
        int pk_loopEnd(int start, int stop) {
          int allowed = max(pk_passesLeft, 0);
          return stop > start && uint(stop - start) > uint(allowed) ? start + allowed : stop;
        }
    """,
    "pk_fault": "uint pk_fault;  // the first check that failed, or 0",
    "pk_check": """
        void pk_check(bool isBad, uint code) {
          pk_fault += uint(isBad) * uint(pk_fault == 0u) * code;
        }
    """,
    "pk_sumOverflows": """
        bool pk_sumOverflows(int a, int b) {
          int sum = int(uint(a) + uint(b));
          return ((a ^ sum) & (b ^ sum)) < 0;
        }
    """,
    "pk_differenceOverflows": """
        bool pk_differenceOverflows(int a, int b) {
          return ((a ^ b) & (a ^ int(uint(a) - uint(b)))) < 0;
        }
    """,
    "pk_productOverflows": """
        // A product that has wrapped is at least 2^32 from the true one, which no rounding hides.
        bool pk_productOverflows(int a, int b) {
          return abs(float(a) * float(b) - float(int(uint(a) * uint(b)))) > 1e9;
        }
    """,
    "pk_quotientOverflows": """
        bool pk_quotientOverflows(int a, int b) {
          return ((uint(a) ^ 0x80000000u) | uint(~b)) == 0u;
        }
    """,
    "pk_shiftOverflows": """
        bool pk_shiftOverflows(int a, int count) {
          int within = count & 31;
          return (count == within ? int(uint(a) << within) >> within : 0) != a;
        }
    """,
    "pk_powerOverflows": """
        bool pk_powerOverflows(int base, int exponent) {
          int power = 1, overflows = 0;
          for (int k = min(exponent, 32); k > 0; k--) {
            overflows |= int(pk_productOverflows(power, base));
            power = int(uint(power) * uint(base));
          }
          return overflows != 0;
        }
    """,
    "pk_divideByUnsigned": """
        int pk_divideByUnsigned(int a, uint b) {
          int sign = a >> 31;
          return int(uint(a ^ sign) / max(b, 1u)) ^ sign;
        }
    """,
    "pk_divideBySigned": """
        uint pk_divideBySigned(uint a, int b) {
          uint divisor = max(b < 0 ? 0u - uint(b) : uint(b), 1u), quotient = a / divisor;
          return b < 0 ? 0u - quotient - uint(quotient * divisor != a) : quotient;
        }
    """,
    "pk_rangeLength": """
        int pk_rangeLength(int start, int stop, int step) {
          int low = step < 0 ? stop : start, high = step < 0 ? start : stop;
          uint stride = max(step < 0 ? 0u - uint(step) : uint(step), 1u);
          uint count = min((uint(high) - uint(low) - 1u) / stride + 1u, 0x7fffffffu);
          return int(count) * int(low < high) * int(step != 0);
        }
    """,
    "pk_place": """
        // A negative index counts from the end.
        int pk_place(int index, int size) {
          return index + (size & (index >> 31));
        }
    """,
    "pk_wrap": """
        // a % size, for a positive size. An index that wraps around an edge needs no division.
        int pk_wrap(int a, int size) {
          int near = a + size * (int(a < 0) - int(a >= size));
          if (uint(near) >= uint(size)) {
            int sign = a >> 31, distance = a ^ sign;
            near = (splitOff(distance, size) ^ sign) + (size & sign);
          }
          return near;
        }
    """,
    "pk_exceeds": """
        // a > limit, for a positive limit, and false for NaN: such floats have one range of bits.
        bool pk_exceeds(float a, float limit) {
          uint first = floatBitsToUint(limit) + 1u;
          return floatBitsToUint(a) - first <= 0x7f800000u - first;
        }
    """,
    "pk_reaches": """
        bool pk_reaches(float a, float limit) {
          uint first = floatBitsToUint(limit);
          return floatBitsToUint(a) - first <= 0x7f800000u - first;
        }
    """,
    "pk_sizeBits": """
        // They are ordered as the sizes are, with NaN last.
        uint pk_sizeBits(float a) {
          return floatBitsToUint(a) & 0x7fffffffu;
        }
    """,
    "pk_areEqual": "\n\n".join(
        function(
            f"bool pk_areEqual(vec{n} a, vec{n} b)",
            "return all(bvec3(a == b, !any(isnan(a)), !any(isnan(b))));",
        )
        for n in (2, 3, 4)
    ),
    # Mesa would turn a plain choice into min or max, which drop a NaN.
    "pk_min": """
        float pk_min(float a, float b) {
          return pk_isLess(b, opaque(a)) ? b : a;
        }
    """,
    "pk_max": """
        float pk_max(float a, float b) {
          return pk_isLess(opaque(a), b) ? b : a;
        }
    """,
    "pk_erfc": """
        float pk_erfc(float x) {
          return x < 0.5 ? 1.0 - safeErf(x) : 2.0 * pk_normalTail(1.41421356 * x);
        }
    """,
    "pk_wordsDrawn": "int pk_wordsDrawn;",
    "pk_rand": """
        uvec4 pk_words;
        uint pk_wordsSeed;

        float pk_rand(uint seed) {
          if ((pk_wordsDrawn & 3) == 0 || seed != pk_wordsSeed) {
            uvec4 counter = uvec4(pk_element, pk_wordsDrawn >> 2, 0, 0);
            pk_words = pk_threefry(counter, uvec4(seed, 0, 0, 0));
            pk_wordsSeed = seed;
          }
          uvec2 pair = (pk_wordsDrawn & 2) == 0 ? pk_words.xy : pk_words.zw;
          uint word = (pk_wordsDrawn++ & 1) == 0 ? pair.x : pair.y;
          return float(word >> 8) * (1.0 / 16777216.0);
        }
    """,
}


_FOR_64_BITS = {
    **{
        of_width(WEAK, n): f"#define {of_width(WEAK, n)} {of_width('double', n)}"
        for n in range(1, 5)
    },
    "pk_minDouble": "double pk_minDouble(double a, double b) { return b < a ? b : a; }",
    "pk_maxDouble": "double pk_maxDouble(double a, double b) { return b > a ? b : a; }",
    "pk_longSumOverflows": """
        bool pk_longSumOverflows(int64_t a, int64_t b) {
          int64_t sum = a + b;
          return ((a ^ sum) & (b ^ sum)) < 0l;
        }
    """,
    "pk_longDifferenceOverflows": """
        bool pk_longDifferenceOverflows(int64_t a, int64_t b) {
          return ((a ^ b) & (a ^ (a - b))) < 0l;
        }
    """,
    "pk_longProductOverflows": """
        // Unless the upper half of the signed product only repeats the sign of the lower.
        bool pk_longProductOverflows(int64_t a, int64_t b) {
          int64_t upper = int64_t(multiplyHigh64(uint64_t(a), uint64_t(b)));
          return upper - (b & (a >> 63)) - (a & (b >> 63)) != (a * b) >> 63;
        }
    """,
    "pk_longQuotientOverflows": """
        bool pk_longQuotientOverflows(int64_t a, int64_t b) {
          return ((a ^ (1l << 63)) | ~b) == 0l;
        }
    """,
    "pk_longShiftOverflows": """
        bool pk_longShiftOverflows(int64_t a, int count) {
          int within = count & 63;
          return (count == within ? (a << within) >> within : 0l) != a;
        }
    """,
    "pk_longPowerOverflows": """
        bool pk_longPowerOverflows(int64_t base, int exponent) {
          int64_t power = 1l;
          int overflows = 0;
          for (int k = min(exponent, 64); k > 0; k--) {
            overflows |= int(pk_longProductOverflows(power, base));
            power *= base;
          }
          return overflows != 0;
        }
    """,
    "pk_divideLongByUnsigned": """
        int64_t pk_divideLongByUnsigned(int64_t a, uint64_t b) {
          int64_t signs = a >> 63;
          return int64_t(uint64_t(a ^ signs) / b) ^ signs;
        }
    """,
    "pk_divideLongBySigned": """
        uint64_t pk_divideLongBySigned(uint64_t a, int64_t b) {
          uint64_t divisor = uint64_t(abs(b)), quotient = a / divisor;
          return b < 0l ? 0ul - quotient - uint64_t(quotient * divisor != a) : quotient;
        }
    """,
}

SUPPORT = {name: tidy(code) for name, code in (_OWN | _FOR_64_BITS).items()}


def needed_by(code: str, definitions: Mapping[str, str]) -> dict[str, str]:
    """The definitions that code needs, each after those that it needs itself."""
    unused, needed = dict(definitions), {}

    def visit(text: str) -> None:
        for name in mentions(text):
            if (definition := unused.pop(name, None)) is not None:
                visit(definition)
                needed[name] = definition

    visit(code)
    return needed


@functools.cache
def borrowed(operation: Elementwise, type: str) -> tuple[str, str]:
    """The arrays' own operation, as the name and the text of a function."""
    dtype = dtype_of(type)
    snippet, result = snippet_of(operation, dtype), SCALAR_TYPE[operation.results[dtype]]
    name = f"pk_{operation.name.replace(' ', '_')}_{SCALAR_TYPE[dtype]}"
    parameters = ", ".join(f"{SCALAR_TYPE[dtype]} {each}" for each in snippet.parameters)
    body = rename(snippet.code, {"T": result})
    body = body if "return" in body else f"return {body};"
    return name, function(f"{result} {name}({parameters})", body)
