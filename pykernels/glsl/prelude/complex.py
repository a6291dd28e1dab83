"""Functions of a complex number, held as a vec2. Signed zeros choose the side of a branch cut."""

DEFINITIONS = {
    "complexMultiply": """
        vec2 complexMultiply(vec2 a, vec2 b) {
          return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
        }
    """,
    "complexDivide": """
        // Smith's method: dividing through by the larger part of b keeps every step in range.
        vec2 complexDivide(vec2 a, vec2 b) {
          if (abs(b.y) > abs(b.x)) {
            a = vec2(a.y, -a.x);
            b = vec2(b.y, -b.x);
          }
          if (b.x == 0.0) return a / abs(b);
          float scale = abs(b.x) < 1e-20 ? exp2(40.0) : abs(b.x) > 1e37 ? 0.25 : 1.0;
          b = opaque(b * scale);
          float ratio = safeDivide(b.y, b.x), size = b.x + b.y * ratio;
          vec2 turned = vec2(a.x + a.y * ratio, a.y - a.x * ratio);
          return vec2(safeDivide(turned.x, size), safeDivide(turned.y, size)) * scale;
        }
    """,
    "complexSqrt": """
        vec2 complexSqrt(vec2 z) {
          float scale = max(abs(z.x), abs(z.y)) > 1.0 ? 0.25 : 4.0;
          vec2 scaled = opaque(z * (scale * scale));
          float large = safeSqrt(0.5 * (abs(scaled.x) + safeHypot(scaled.x, scaled.y))) / scale;
          float small = large == 0.0 ? 0.0 : safeDivide(abs(z.y), 2.0 * large);
          vec2 root = z.x < 0.0 ? vec2(small, large) : vec2(large, small);
          root = isinf(z.y) ? vec2(INFINITY) : root;
          return vec2(root.x, withSignOf(root.y, z.y));
        }
    """,
    "pk_timesOrZero": """
        // A product in which zero outweighs an infinity or NaN, so that real arguments stay real.
        float pk_timesOrZero(float a, float b) {
          return a == 0.0 ? pk_timesSignOf(a, b) : b == 0.0 ? pk_timesSignOf(b, a) : a * b;
        }
    """,
    "complexExp": """
        vec2 complexExp(vec2 z) {
          float size = safeExp(z.x);
          vec2 turn = safeSinCos(z.y);
          return vec2(pk_timesOrZero(size, turn.y), pk_timesOrZero(size, turn.x));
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
          return vec2(any(isinf(z)) ? INFINITY : size, safeAtan2(z.y, z.x));
        }
    """,
    "complexLog1p": """
        vec2 complexLog1p(vec2 z) {
          vec2 far = complexLog(vec2(opaque(1.0 + z.x), z.y));
          return dot(z, z) < 0.25 ? vec2(0.5 * safeLog1p(2.0 * z.x + dot(z, z)), far.y) : far;
        }
    """,
    "complexPow": """
        vec2 complexPow(vec2 base, vec2 exponent) {
          if (exponent == vec2(0.0)) return vec2(1.0, 0.0);
          if (base == vec2(0.0)) return vec2(exponent.x > 0.0 ? 0.0 : NAN);
          if (exponent.y == 0.0 && exponent.x == floor(exponent.x) && abs(exponent.x) < 100.0) {
            vec2 power = vec2(1.0, 0.0);
            for (int bits = int(abs(exponent.x)); bits > 0; bits >>= 1) {
              power = (bits & 1) == 1 ? complexMultiply(power, base) : power;
              base = complexMultiply(base, base);
            }
            return exponent.x < 0.0 ? complexDivide(vec2(1.0, 0.0), power) : power;
          }
          return complexExp(complexMultiply(exponent, complexLog(base)));
        }
    """,
    "complexSinh": """
        vec2 complexSinh(vec2 z) {
          vec2 turn = safeSinCos(z.y);
          return vec2(pk_timesOrZero(safeSinh(z.x), turn.y), pk_timesOrZero(safeCosh(z.x), turn.x));
        }
    """,
    "complexCosh": """
        vec2 complexCosh(vec2 z) {
          vec2 turn = safeSinCos(z.y);
          return vec2(pk_timesOrZero(safeCosh(z.x), turn.y), pk_timesOrZero(safeSinh(z.x), turn.x));
        }
    """,
    "complexTanh": """
        vec2 complexTanh(vec2 z) {
          vec2 turn = safeSinCos(z.y);
          float product = turn.x * turn.y, growth = safeSinh(z.x);
          if (abs(z.x) > 12.0) {
            return vec2(sign(z.x), pk_timesOrZero(product, 4.0 * safeExp(-2.0 * abs(z.x))));
          }
          vec2 near = vec2(growth * safeCosh(z.x), product) / (growth * growth + turn.y * turn.y);
          return vec2(near.x, z.y == 0.0 ? z.y : near.y);
        }
    """,
    "pk_complexArcs": """
        // The real parts of asin(z) and acos(z), and the imaginary part of asin(z), after Kahan.
        vec3 pk_complexArcs(vec2 z) {
          if (abs(z.x) > 1e9 || abs(z.y) > 1e9) {
            float size = withSignOf(complexLog(z).x + 0.693147181, z.y);
            return vec3(safeAtan2(z.x, abs(z.y)), safeAtan2(abs(z.y), z.x), size);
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
          if (size.x > 1e9 || size.y > 1e9) {
            value = vec2(any(isinf(z)) ? 0.0 : complexDivide(vec2(1.0, 0.0), size).x, 1.57079633);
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
