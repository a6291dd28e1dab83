"""The GLSL of element-wise operations on two arrays."""

from ..glsl.source import lines
from ..primitives import binary
from .elementwise import define_binary, keeping_nan, skipping_nan

_AND, _OR = "return a && b;", "return a || b;"

define_binary(binary.add, number="a + b", complex="a + b", bool=_OR)
define_binary(binary.subtract, number="a - b", complex="a - b")
define_binary(binary.multiply, number="a * b", complex="return complexMultiply(a, b);", bool=_AND)
define_binary(
    binary.gated,
    float="return pk_isZero(b) ? 0.0 : a * b;",
    complex="return pk_isZero(b) ? b : complexMultiply(a, b);",
)
define_binary(binary.squared_difference, number="(a - b) * (a - b)")
define_binary(
    binary.share_of_larger,
    float="return 1.0 - 0.5 * float(pk_isEqual(a, b)) - float(pk_isLess(a, b));",
)
define_binary(binary.is_same, float="return float(pk_isEqual(a, b));")
define_binary(
    binary.maximum, number="max(a, b)", float=keeping_nan("max(a, b)", "a", "b"), bool=_OR
)
define_binary(
    binary.minimum, number="min(a, b)", float=keeping_nan("min(a, b)", "a", "b"), bool=_AND
)

define_binary(
    binary.divide, cost=4, float="return safeDivide(a, b);", complex="return complexDivide(a, b);"
)
define_binary(
    binary.floor_divide,
    cost=16,
    int="return floorDivide(a, b);",
    uint="return b == 0u ? 0u : a / b;",
    float="""
        if (b == 0.0) return a / b;
        float rest = safeFmod(a, b);
        float whole = safeDivide(a - rest, b) - float(rest != 0.0 && (b < 0.0) != (rest < 0.0));
        if (pk_isZero(whole)) return withSignOf(0.0, a / b);
        return floor(whole) + float(whole - floor(whole) > 0.5);
    """,
)
define_binary(
    binary.remainder,
    cost=16,
    int="return floorMod(a, b);",
    uint="return b == 0u ? 0u : a % b;",
    float="""
        float rest = safeFmod(a, b);
        if (pk_isZero(rest)) return withSignOf(0.0, b);
        return (b < 0.0) != (rest < 0.0) ? rest + b : rest;
    """,
)
define_binary(
    binary.fmod,
    cost=16,
    int="""
        uint rest = b == 0 ? 0u : uint(abs(a)) % uint(abs(b));
        return a < 0 ? -int(rest) : int(rest);
    """,
    uint="return b == 0u ? 0u : a % b;",
    float="return safeFmod(a, b);",
)
_EUCLID = """
    while (v != 0u) {
      uint rest = u % v;
      u = v;
      v = rest;
    }
    return T(u);
"""
define_binary(
    binary.gcd,
    cost=64,
    int=lines("uint u = uint(abs(a)), v = uint(abs(b));", _EUCLID),
    uint=lines("uint u = a, v = b;", _EUCLID),
)
define_binary(
    binary.power,
    cost=32,
    float="return safePow(a, b);",
    complex="return complexPow(a, b);",
    uint="return wrappingPow(a, b);",
    int="""
        // A negative exponent gives the fraction's whole part, which is 0 unless a is 1 or -1.
        if (b < 0 && a != 1 && a != -1) return 0;
        return int(wrappingPow(uint(a), uint(b < 0 ? b & 1 : b)));
    """,
)

define_binary(binary.bitwise_and, integer="a & b", bool=_AND)
define_binary(binary.bitwise_or, integer="a | b", bool=_OR)
define_binary(binary.bitwise_xor, integer="a ^ b", bool="return a != b;")
define_binary(binary.left_shift, integer="return uint(b) < 32u ? a << b : T(0);")
define_binary(
    binary.right_shift, int="return a >> min(uint(b), 31u);", uint="return b < 32u ? a >> b : 0u;"
)

define_binary(binary.fmax, number="max(a, b)", float=skipping_nan("max(a, b)", "a", "b"), bool=_OR)
define_binary(binary.fmin, number="min(a, b)", float=skipping_nan("min(a, b)", "a", "b"), bool=_AND)

define_binary(binary.atan2, cost=16, float="return safeAtan2(a, b);")
define_binary(binary.hypot, cost=8, float="return safeHypot(a, b);")
define_binary(binary.copysign, float="return withSignOf(a, b);")
define_binary(binary.heaviside, float="return isnan(a) ? a : a == 0.0 ? b : float(a > 0.0);")
define_binary(
    binary.logaddexp,
    cost=16,
    float="return max(a, b) + safeLog1p(pk_isEqual(a, b) ? 1.0 : safeExp(-abs(a - b)));",
)
define_binary(
    binary.logaddexp2,
    cost=16,
    float="""
        float excess = 1.4426950408889634 * safeLog1p(safeExp2(-abs(a - b)));
        return max(a, b) + (pk_isEqual(a, b) ? 1.0 : excess);
    """,
)
define_binary(
    binary.nextafter,
    cost=4,
    float="""
        // Floats are counted as integers, which no GPU flushes to zero.
        ivec2 bits = floatBitsToInt(vec2(a, b)), sizes = bits & 0x7fffffff;
        int from = bits.x < 0 ? -sizes.x : sizes.x, to = bits.y < 0 ? -sizes.y : sizes.y;
        int next = from + (to > from ? 1 : -1);
        float stepped = withSignOf(intBitsToFloat(abs(next)), from == 0 ? b : a);
        return isnan(a) || isnan(b) ? pk_nan : from == to ? b : stepped;
    """,
    float16="""
        uint size = pk_toHalf(abs(a));
        size = size == 0u || (a < b) == (a > 0.0) ? size + 1u : size - 1u;
        float stepped = withSignOf(pk_fromHalf(size), a == 0.0 ? b : a);
        return isnan(a) || isnan(b) ? pk_nan : a == b ? b : stepped;
    """,
)
define_binary(binary.scaled, cost=4, float="return pk_scaleByPowerOfTwo(b, a);")
define_binary(binary.make_complex, float="vec2(a, b)")
