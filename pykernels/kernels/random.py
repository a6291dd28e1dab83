"""Random samples. Each is a function of a key and of its own index, so it fuses into any reader."""

from ..dtypes import FLOAT64, DType, Shape
from ..glsl.movement import Movement
from ..glsl.source import lines
from ..graph.node import Node
from ..primitives import random
from ..primitives.elementwise import Elementwise
from .build import lowers, move, specialize
from .elementwise import BINARY_FLAG, define

# The GLSL that turns four random words into four samples.
_CONVERSIONS = {
    "words": "uvec4",
    "further words": "uvec4",
    "half-open uniforms": "pk_halfOpenUniforms",
    "open uniforms": "pk_openUniforms",
    "normals": "pk_normals",
}
# The same from two words to a double. The open one is finest near 0, as its float32 twin is.
_TO_DOUBLES = {
    "half-open uniforms": "scaledDouble(packUint2x32(pair) >> 11, -53)",
    "open uniforms": "min(scaledDouble(packUint2x32(pair) | 1ul, -64), 0.99999999999999989)",
}


class RandomSamples(Movement):
    """The key's words are inputs and not uniforms of its own, so that pk.jit can vary them."""

    variable_names = ("A", "B", "C", "D")
    cost = 64

    def __init__(self, kind: str, shape: Shape, dtype: DType) -> None:
        self.name = f"random {kind}"
        self.output_shape = shape
        key = "uvec4 key = uvec4(getAFlat(0), getBFlat(0), getCFlat(0), getDFlat(0));"
        if dtype is FLOAT64:
            self.code = lines(
                key,
                "uvec4 words = pk_threefry(uvec4(index >> 1, 0, 0, 0), key);",
                "uvec2 pair = (index & 1) == 0 ? words.xy : words.zw;",
                f"return {_TO_DOUBLES[kind]};",
            )
            return
        counter = f"uvec4(index >> 2, {int(kind == 'further words')}, 0, 0)"
        four = f"{_CONVERSIONS[kind]}(pk_threefry({counter}, key))"
        self.code = f"{key}\nreturn {four}[index & 3];"
        self.packed_code = f"{key}\nreturn {four};"


@lowers(random.samples)
def _samples(*key: Node, kind: str, shape: Shape, dtype: DType) -> Node:
    return move(specialize(RandomSamples, kind, shape, dtype), key, {}, dtype)


def _sampler(operation: Elementwise, parameters: str, **snippets: str) -> None:
    """`a` and `b` are the sample's own 64-bit key."""
    define(operation, f"a b {parameters}", BINARY_FLAG, cost=256, **snippets)


# The whole part of a 64-bit fraction times the count of values, which is biased by under 2 ** -32.
_sampler(
    random.integers_up_to,
    "last",
    uint="""
        uint count = last + 1u, low = a * count;
        uint carry = uint(low + pk_multiplyHigh(b, count) < low);
        return count == 0u ? a : pk_multiplyHigh(a, count) + carry;
    """,
)

# The fraction has 128 bits for a count kept 32 bits. Any other gets the very numbers above.
_sampler(
    random.long_integers_up_to,
    "c d last",
    uint="""
        uint64_t upper = uint64_t(a) << 32 | uint64_t(b);
        uint64_t lower = last >> 32 == 0ul ? 0ul : uint64_t(c) << 32 | uint64_t(d);
        uint64_t count = last + 1ul, low = upper * count;
        uint64_t carry = uint64_t(low + multiplyHigh64(lower, count) < low);
        return count == 0ul ? upper : multiplyHigh64(upper, count) + carry;
    """,
)

# A Feistel network permutes a grid that is a little larger than the count, and is applied again
# until it lands inside. So each element costs the same whatever the count, and nothing is sorted.
_sampler(
    random.shuffled_place,
    "place count",
    int="""
        if (uint(place) >= uint(count)) return 0; // a padding lane, whose walk might never end
        int bits = max(((floatBitsToInt(float(count)) >> 23) - 126) >> 1, 3);
        uint mask = (1u << bits) - 1u, rows = max(uint(count - 1) >> bits, 7u) + 1u;
        uint row = uint(place) >> bits, column = uint(place) & mask;
        do {
          for (uint pass = 0u; pass < 10u; pass++) {
            row += pk_keyedHash(column | pass << 16, a, b) * rows >> 16;
            row -= row >= rows ? rows : 0u;
            column ^= pk_keyedHash(row | (pass + 16u) << 16, b, a) & mask;
          }
        } while ((row << bits | column) >= uint(count));
        return int(row << bits | column);
    """,
)

# Most trials of the rejection methods below succeed, so the limit of 64 is never reached.

# Marsaglia and Tsang's method. The logarithm is kept, since a small shape's samples underflow.
_GAMMA = """
    if (!pk_isLess(0.0, shape) || isinf(shape)) return {if_degenerate};
    float d = shape + (shape < 1.0 ? 2.0 / 3.0 : -1.0 / 3.0);
    for (uint trial = 0u; trial < 64u; trial++) {{
      uvec4 words = pk_threefry(uvec4(trial, 0, 0, 0), uvec4(a, b, 0, 0));
      vec2 uniforms = pk_openUniforms(words).yw;
      float normal = pk_normals(words).x;
      float t = normal * inversesqrt(9.0 * d), logarithm = safeLog1p(t);
      float series = t * t * t * t * (-0.25 + t * (0.2 + t * (-1.0 / 6.0 + t / 7.0)));
      float excess = abs(t) < 0.1 ? series : logarithm - t * (1.0 - t * (0.5 - t / 3.0));
      if (t > -1.0 && log(uniforms.x) < 3.0 * d * excess) {{
        return {result};
      }}
    }}
    return pk_nan;
"""
_LOG_GAMMA = "safeLog(d) + 3.0 * logarithm + (shape < 1.0 ? safeLog(uniforms.y) / shape : 0.0)"
_sampler(
    random.log_gamma,
    "shape",
    float=_GAMMA.format(if_degenerate="safeLog(shape)", result=_LOG_GAMMA),
)
_sampler(random.gamma_normal, "shape", float=_GAMMA.format(if_degenerate="0.0", result="normal"))

# Inversion for a small mean, and otherwise Hormann's transformed rejection (PTRS and BTRS).
_sampler(
    random.poisson,
    "mean",
    float="""
        if (mean < 10.0 || isnan(mean)) {
          float rest = pk_halfOpenUniforms(uvec4(a)).x * 0.999999, chance = exp(-mean);
          int count = 0;
          for (; rest > chance && chance > 1e-9; chance *= mean / float(++count)) rest -= chance;
          return count;
        }
        float width = 0.931 + 2.53 * sqrt(mean), tail = -0.059 + 0.02483 * width;
        float height = 1.1239 + 1.1328 / (width - 3.4), whole = floor(mean);
        for (uint trial = 0u; trial < 64u; trial++) {
          vec4 u = pk_openUniforms(pk_threefry(uvec4(trial, 0, 0, 0), uvec4(a, b, 0, 0)));
          float edge = min(u.x, 1.0 - u.x);
          float offset = floor((2.0 * tail / edge + width) * (u.x - 0.5) + fract(mean) + 0.43);
          float bound = pk_logPoisson(whole + offset, offset - fract(mean), mean);
          if (offset >= -whole && log(u.y * height / (tail / (edge * edge) + width)) <= bound) {
            return int(whole) + int(offset);
          }
        }
        return int(whole);
    """,
)

# For p up to a half. The chance of k is proportional to that of two Poisson counts, k and n - k.
_sampler(
    random.binomial,
    "n p",
    float="""
        float mean = opaque(n * p), others = n - mean;
        if (mean < 10.0 || isnan(mean)) {
          float rest = pk_halfOpenUniforms(uvec4(a)).x * 0.999999, chance = exp(n * safeLog1p(-p));
          float count = 0.0;
          for (; rest > chance && chance > 1e-9 && count < n; count++) {
            rest -= chance;
            chance *= (n - count) * p / ((count + 1.0) * (1.0 - p));
          }
          return int(count);
        }
        float spread = sqrt(mean * (1.0 - p)), width = 1.15 + 2.53 * spread;
        float tail = -0.0873 + 0.0248 * width + 0.01 * p, height = (2.83 + 5.1 / width) * spread;
        float whole = floor(mean), part = fract(mean), mode = floor(part + p);
        float peak = pk_logPoisson(whole + mode, mode - part, mean)
                   + pk_logPoisson(n - whole - mode, part - mode, others);
        for (uint trial = 0u; trial < 64u; trial++) {
          vec4 u = pk_openUniforms(pk_threefry(uvec4(trial, 0, 0, 0), uvec4(a, b, 0, 0)));
          float edge = min(u.x, 1.0 - u.x);
          float offset = floor((2.0 * tail / edge + width) * (u.x - 0.5) + part + 0.5);
          float bound = pk_logPoisson(whole + offset, offset - part, mean)
                      + pk_logPoisson(n - whole - offset, part - offset, others) - peak;
          bool isInside = offset >= -whole && offset <= n - whole;
          if (isInside && log(u.y * height / (tail / (edge * edge) + width)) <= bound) {
            return int(whole) + int(offset);
          }
        }
        return int(whole);
    """,
)

# A ratio of uniforms, under Stadlober's hat. The four cells of the table are as Poisson counts.
_CELLS = """
    pk_logPoisson(whole + K, K - part, mean)
    + pk_logPoisson(rare - whole - K, part - K, rare - mean)
    + pk_logPoisson(n - whole - K, part - K, n - mean)
    + pk_logPoisson(others + K, K - part, others + part)
"""
_sampler(
    random.hypergeometric,
    "rare usual n",
    float=f"""
        float total = rare + usual, mean = opaque(n * (rare / total));
        if (!pk_isLess(0.0, mean)) return 0.0;
        float whole = floor(mean), part = fract(mean), others = usual - n + whole;
        float variance = mean * (usual / total) * (total - n) / (total - 1.0);
        float width = 1.7155278 * sqrt(variance + 0.5) + 0.8989162;
        float mode = float((rare - whole) * (n - whole) > (whole + 1.0) * (others + 1.0));
        float peak = {_CELLS.replace("K", "mode")};
        for (uint trial = 0u; trial < 64u; trial++) {{
          vec4 u = pk_openUniforms(pk_threefry(uvec4(trial, 0, 0, 0), uvec4(a, b, 0, 0)));
          float offset = floor(part + 0.5 + width * (u.y - 0.5) / u.x);
          float bound = {_CELLS.replace("K", "offset")};
          bool isInside = offset >= -whole && offset <= min(n, rare) - whole;
          if (isInside && 2.0 * log(u.x) <= bound - peak) return whole + offset;
        }}
        return whole + mode;
    """,
)

# Best and Fisher's method, in the tangent of the half angle, so that a large kappa cancels nothing.
_sampler(
    random.vonmises,
    "kappa",
    float="""
        float held = min(kappa, 1e18), least = 0.5 + 0.25 / (sqrt(held * held + 0.25) + held);
        float scale = sqrt(least / (least + 2.0 * held));
        for (uint trial = 0u; trial < 64u; trial++) {
          vec4 u = pk_openUniforms(pk_threefry(uvec4(trial, 0, 0, 0), uvec4(a, b, 0, 0)));
          float t = scale * safeTan(3.14159265 * u.x);
          float w = least + 2.0 * held * (t * t / (1.0 + t * t));
          if (log(u.y) <= log(w) + 1.0 - w) return 2.0 * safeAtan(t);
        }
        return 0.0;
    """,
)

# Devroye's method, from a Pareto sample that is kept below 2 ** 63.
_sampler(
    random.zipf,
    "excess",
    float="""
        float kept = -safeExpm1(-43.668 * excess), first = -safeExpm1(-0.69314718 * excess);
        for (uint trial = 0u; trial < 64u; trial++) {
          vec4 u = pk_openUniforms(pk_threefry(uvec4(trial, 0, 0, 0), uvec4(a, b, 0, 0)));
          float share = kept * u.x;
          float tail = kept < 0.5 ? safeLog1p(-share) : safeLog(opaque(1.0 - kept) + share);
          float count = clamp(floor(safeExp(-tail / excess)), 1.0, 9.2e18);
          if (u.y * count * -safeExpm1(-excess * safeLog1p(1.0 / count)) <= first) return count;
        }
        return 1.0;
    """,
)
