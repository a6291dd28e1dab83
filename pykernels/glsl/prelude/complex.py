"""Functions of a complex number, held as a vec2. Signed zeros choose the side of a branch cut."""

from ...compiler.lexer import rename

_LIMITS = {
    "EXP_LIMIT": "80.0",  # a little short of where exp overflows
    "TANH_LIMIT": "12.0",  # beyond it, tanh rounds to 1
    "ROOT_SCALE": "4.0",  # its square makes any number that is not flushed to zero normal
    "POWER_LIMIT": "120.0",  # a little short of the largest exponent
}

_TEMPLATES = {
    "complexMultiply": """
        vec2 complexMultiply(vec2 a, vec2 b) {
          return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
        }
    """,
    "pk_towardsOne": """
        // A power of two that leaves room above and below a number's parts.
        float pk_towardsOne(vec2 z) {
          float large = max(abs(z.x), abs(z.y));
          return large < 1e-20 ? exp2(40.0) : large > 1e37 ? 0.25 : 1.0;
        }
    """,
    "complexDivide": """
        // Smith's method: dividing through by the larger part of b keeps every step in range.
        vec2 complexDivide(vec2 a, vec2 b) {
          if (pk_isZero(b)) return a / abs(b);
          if (pk_isLess(abs(b.x), abs(b.y))) {
            a = vec2(a.y, -a.x);
            b = vec2(b.y, -b.x);
          }
          float aScale = pk_towardsOne(a), bScale = pk_towardsOne(b);
          a = opaque(a * aScale);
          b = opaque(b * bScale);
          float ratio = safeDivide(b.y, b.x), size = b.x + b.y * ratio;
          vec2 turned = vec2(a.x + a.y * ratio, a.y - a.x * ratio);
          return vec2(safeDivide(turned.x, size), safeDivide(turned.y, size)) * (bScale / aScale);
        }
    """,
    "pk_complexReciprocal": """
        vec2 pk_complexReciprocal(vec2 z) {
          return complexDivide(vec2(opaque(1.0), opaque(0.0)), z);
        }
    """,
    "complexSqrt": """
        vec2 complexSqrt(vec2 z) {
          float scale = max(abs(z.x), abs(z.y)) > 1.0 ? 0.25 : ROOT_SCALE;
          vec2 scaled = opaque(z * (scale * scale));
          float large = safeSqrt(0.5 * (abs(scaled.x) + safeHypot(scaled.x, scaled.y))) / scale;
          float small = pk_isZero(large) ? 0.0 : safeDivide(abs(z.y), 2.0 * large);
          vec2 root = z.x < 0.0 ? vec2(small, large) : vec2(large, small);
          root = isinf(z.y) ? vec2(pk_inf) : root;
          return vec2(root.x, withSignOf(root.y, z.y));
        }
    """,
    "pk_timesOrZero": """
        // A product in which zero outweighs an infinity or NaN, so that real arguments stay real.
        float pk_timesOrZero(float a, float b) {
          float zero = pk_timesSignOf(withSignOf(0.0, a), b);
          return any(bvec2(pk_isZero(a), pk_isZero(b))) ? zero : opaque(a * b);
        }
    """,
    "pk_turned": """
        // sizes * (cos(z.y), sin(z.y)) * more. The last factor comes last, since the product of the
        // others may overflow when the result does not. An infinite z.x outweighs an unknown angle.
        vec2 pk_turned(vec2 sizes, float more, vec2 z) {
          vec2 turn = safeSinCos(z.y);
          float cosine = isinf(z.x) && isnan(turn.y) ? 1.0 : turn.y;
          return vec2(pk_timesOrZero(pk_timesOrZero(sizes.x, cosine), more),
                      pk_timesOrZero(pk_timesOrZero(sizes.y, turn.x), more));
        }
    """,
    "complexExp": """
        vec2 complexExp(vec2 z) {
          bool isLarge = z.x > EXP_LIMIT;
          float size = safeExp(isLarge ? 0.5 * z.x : z.x);
          vec2 value = pk_turned(vec2(size), isLarge ? size : 1.0, z);
          // A size that has only underflowed does not outweigh an unknown angle.
          return (isnan(z.y) || isinf(z.y)) && !isinf(z.x) ? vec2(pk_nan) : value;
        }
    """,
    "complexExpm1": """
        vec2 complexExpm1(vec2 z) {
          vec2 whole = complexExp(z);
          float halfSine = safeSin(0.5 * z.y), versine = 2.0 * halfSine * halfSine;
          float near = safeExpm1(z.x) * (1.0 - versine) - versine;
          return vec2(abs(z.x) < 1.0 ? near : whole.x - 1.0, whole.y);
        }
    """,
    "complexLog": """
        vec2 complexLog(vec2 z) {
          float large = safeMax(abs(z.x), abs(z.y)), small = safeMin(abs(z.x), abs(z.y));
          float ratio = large == 0.0 ? 0.0 : safeDivide(small, large);
          float size = safeLog(large) + 0.5 * safeLog1p(ratio * ratio);
          return vec2(any(isinf(z)) ? pk_inf : size, safeAtan2(z.y, z.x));
        }
    """,
    "complexLog1p": """
        vec2 complexLog1p(vec2 z) {
          vec2 far = complexLog(vec2(opaque(1.0 + z.x), z.y));
          float near = 0.5 * safeLog1p(2.0 * z.x + dot(z, z));
          return vec2(pk_isLess(dot(z, z), 0.25) ? near : far.x, far.y);
        }
    """,
    "pk_magnitude": """
        // Roughly the logarithm of its size, to base 2.
        float pk_magnitude(vec2 z) {
          return clamp(log2(safeHypot(z.x, z.y)), -126.0, 128.0);
        }
    """,
    "pk_complexWholePow": """
        // By repeated squaring, of a base that is scaled towards 1 if a step could leave the range.
        vec2 pk_complexWholePow(vec2 base, int exponent) {
          float magnitude = pk_magnitude(base);
          bool isExtreme = abs(magnitude * float(exponent)) > POWER_LIMIT && exponent != 1;
          int shift = isExtreme && !any(isinf(base)) ? int(floor(magnitude + 0.5)) : 0;
          base = vec2(pk_scaleByPowerOfTwo(base.x, -shift), pk_scaleByPowerOfTwo(base.y, -shift));
          vec2 power = base;
          for (int bits = abs(exponent) - 1; bits > 0; bits >>= 1) {
            power = (bits & 1) == 1 ? complexMultiply(power, base) : power;
            base = complexMultiply(base, base);
          }
          power = exponent < 0 ? pk_complexReciprocal(power) : power;
          shift *= exponent;
          return vec2(pk_scaleByPowerOfTwo(power.x, shift), pk_scaleByPowerOfTwo(power.y, shift));
        }
    """,
    "complexPow": """
        vec2 complexPow(vec2 base, vec2 exponent) {
          if (pk_isZero(exponent)) return vec2(1.0, 0.0);
          if (pk_isZero(base)) return vec2(pk_isLess(0.0, exponent.x) ? 0.0 : pk_nan);
          bool isWhole = pk_isZero(vec2(exponent.x - floor(exponent.x), exponent.y));
          if (isWhole && abs(exponent.x) < 100.0) return pk_complexWholePow(base, int(exponent.x));
          return complexExp(complexMultiply(exponent, complexLog(base)));
        }
    """,
    "pk_hyperbolicFactors": """
        // sinh(x) and cosh(x), each to be multiplied by the third number.
        vec3 pk_hyperbolicFactors(float x) {
          float root = safeExp(0.5 * abs(x));
          vec3 far = vec3(withSignOf(root, x), root, 0.5 * root);
          vec3 near = vec3(safeSinh(x), safeCosh(x), 1.0);
          return abs(x) > EXP_LIMIT ? far : near;
        }
    """,
    "complexSinh": """
        vec2 complexSinh(vec2 z) {
          vec3 factors = pk_hyperbolicFactors(z.x);
          return pk_turned(factors.xy, factors.z, z);
        }
    """,
    "complexCosh": """
        vec2 complexCosh(vec2 z) {
          vec3 factors = pk_hyperbolicFactors(z.x);
          return pk_turned(factors.yx, factors.z, z);
        }
    """,
    "complexTanh": """
        vec2 complexTanh(vec2 z) {
          vec2 turn = safeSinCos(z.y);
          float product = turn.x * turn.y, growth = safeSinh(z.x);
          if (pk_isLess(TANH_LIMIT, abs(z.x))) {
            float rest = pk_timesOrZero(product, 4.0 * safeExp(-2.0 * abs(z.x)));
            return isnan(product) && !isinf(z.x) ? vec2(pk_nan) : vec2(sign(z.x), rest);
          }
          vec2 near = vec2(growth * safeCosh(z.x), product) / (growth * growth + turn.y * turn.y);
          float real = pk_isZero(z.x) ? z.x : near.x;
          return vec2(real, pk_isZero(z.y) ? z.y : near.y);
        }
    """,
    "pk_complexArcs": """
        // The real parts of asin(z) and acos(z), and the imaginary part of asin(z), after Kahan.
        vec3 pk_complexArcs(vec2 z) {
          if (!pk_isLess(abs(z.x) + abs(z.y), 1e9)) {
            float size = withSignOf(complexLog(z).x + 0.693147181, z.y);
            // On the imaginary axis the angles are known even if the height is NaN.
            float height = pk_isZero(z.x) ? 1.0 : abs(z.y);
            return vec3(safeAtan2(z.x, height), safeAtan2(height, z.x), size);
          }
          vec2 below = complexSqrt(vec2(opaque(1.0 - z.x), pk_timesSignOf(z.y, -1.0)));
          vec2 above = complexSqrt(vec2(opaque(1.0 + z.x), z.y));
          return vec3(safeAtan2(z.x, below.x * above.x - below.y * above.y),
                      2.0 * safeAtan2(below.x, above.x),
                      withSignOf(safeAsinh(below.x * above.y - below.y * above.x), z.y));
        }
    """,
    "complexAsin": """
        vec2 complexAsin(vec2 z) {
          return pk_complexArcs(z).xz;
        }
    """,
    "complexAcos": """
        vec2 complexAcos(vec2 z) {
          vec3 arcs = pk_complexArcs(z);
          return vec2(arcs.y, pk_timesSignOf(arcs.z, -1.0));
        }
    """,
    "complexAcosh": """
        vec2 complexAcosh(vec2 z) {
          vec3 arcs = pk_complexArcs(z);
          return vec2(abs(arcs.z), withSignOf(arcs.y, z.y));
        }
    """,
    "complexAtanh": """
        vec2 complexAtanh(vec2 z) {
          vec2 size = abs(z), value;
          if (!pk_isLess(size.x + size.y, 1e9)) {
            value.x = pk_isZero(z.x) || any(isinf(z)) ? 0.0 : pk_complexReciprocal(size).x;
            value.y = any(isnan(z)) && !isinf(z.y) ? pk_nan : 1.57079633;
          } else {
            float gap = opaque(1.0 - size.x), ySquared = size.y * size.y;
            // At the pole's own x, the square of a tiny y would underflow.
            bool isAtPole = gap == 0.0 && size.y < 1e-9;
            float rise = 0.25 * safeLog1p(4.0 * size.x / (gap * gap + ySquared));
            value.x = isAtPole ? 0.5 * (0.693147181 - safeLog(size.y)) : rise;
            value.y = 0.5 * safeAtan2(2.0 * size.y, gap * (1.0 + size.x) - ySquared);
          }
          return vec2(withSignOf(value.x, z.x), withSignOf(value.y, z.y));
        }
    """,
}


def with_limits(limits: dict[str, str]) -> dict[str, str]:
    """The definitions, given the numbers in them that depend on a float's width."""
    return {name: rename(text, limits) for name, text in _TEMPLATES.items()}


DEFINITIONS = with_limits(_LIMITS)
