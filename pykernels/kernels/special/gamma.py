"""The gamma function's relatives: by recurrence from near 1, or from 8 up by Stirling's series."""

import math
from fractions import Fraction

from ...primitives import special
from .snippets import define

# Digamma's positive root, as a float and the rest.
_ROOT_HIGH = 12261062 / 2**23
_ROOT_LOW = float(Fraction("1.4616321449683623412626595423257213") - Fraction(_ROOT_HIGH))
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)
_ZETA_TERMS = ", ".join(str(b / math.factorial(2 * k + 2)) for k, b in enumerate(_BERNOULLI))

HELPERS = {
    "isPole": "bool isPole(float x) { return all(bvec2(x <= 0.0, x == floor(x))); }",
    "halfTurns": """
        // What is left after whole periods of sin(pi * x), which is exact.
        float halfTurns(float x) { return opaque(x - 2.0 * roundEven(0.5 * x)); }
    """,
    "sineOverPi": """
        // sin(pi * x) / pi, by Euler's reflection formula.
        float sineOverPi(float x) {
          float turns = halfTurns(x), whole = roundEven(turns), f = opaque(turns - whole);
          float sine = f * (1.0 + f * gammaFit(f)) * (1.0 - f * gammaFit(-f));
          return whole == 0.0 ? sine : -sine;
        }
    """,
    "gammaAsRatio": f"""
        // A numerator and a denominator. Each factor of the recurrence is exact, and so are small
        // factorials. Past 200 the product has overflowed, and only its sign matters.
        vec2 gammaAsRatio(float x) {{
          float whole = roundEven(x), f = isinf(x) ? 0.0 : opaque(x - whole);
          float lowest = halfTurns(whole) == 0.0 ? -200.0 : -201.0;
          int count = clamp(int(clamp(whole, lowest, 200.0)), -201, 200);
          float scale = abs(x) > 20.0 ? {2.0**-60} : 1.0, product = scale;
          for (int k = min(count, 1); k < max(count, 1); k++) product *= opaque(f + float(k));
          float near = 1.0 + f * gammaFit(f);
          return opaque(count > 0 ? vec2(product, scale * near) : vec2(scale, product * near));
        }}
    """,
    "gammaOf": """
        float gammaOf(float x) {
          vec2 ratio = gammaAsRatio(x);
          return safeDivide(ratio.x, ratio.y);
        }
    """,
    "stirlingRest": """
        float stirlingRest(float x) {
          float inverse = 1.0 / x;
          return inverse * stirlingFit(inverse * inverse);
        }
    """,
    "positiveBeta": f"""
        // A factor and an exponent: the value is x * exp(y). Stirling's formulas for the large
        // arguments are joined, since their terms would cancel.
        vec2 positiveBeta(float a, float b) {{
          float p = max(a, b), q = min(a, b), factor = gammaOf(min(q, 8.0));
          if (p < 8.0) return vec2(factor * safeDivide(gammaOf(p), gammaOf(p + q)), 0.0);
          bool isSmall = q < 8.0;
          float growth = safeLog1p(safeDivide(q, p));
          float exponent = stirlingRest(p) - stirlingRest(p + q) - p * growth;
          exponent += isSmall ? q + 0.5 * growth : stirlingRest(q);
          exponent -= q * safeLog(isSmall ? p + q : 1.0 + safeDivide(p, q));
          return vec2(isSmall ? factor : sqrt({2 * math.pi} * (1.0 + q / p)) / sqrt(q), exponent);
        }}
    """,
    "anyBeta": """
        // The same for any arguments. Reflections trade the negative ones for positive ones.
        vec2 anyBeta(float a, float b) {
          float p = max(a, b), q = min(a, b), sum = opaque(p + q);
          float lost = p > -q ? q - opaque(sum - p) : p - opaque(sum - q); // by that rounding
          float whole = roundEven(sum), sineOfQ = sineOverPi(q);
          float sineOfSum = sineOverPi(opaque(sum - whole) + opaque(lost));
          sineOfSum = halfTurns(whole) == 0.0 ? sineOfSum : -sineOfSum;
          vec2 arguments = vec2(p, q);
          float factor = 1.0;
          bool isInverse = false, isInfinite = isPole(q);
          if (p <= 0.0) {
            arguments = 1.0 - arguments;
            factor = sineOfSum / sineOfQ / (sineOverPi(p) * (1.0 - sum));
            isInverse = true;
            isInfinite = isInfinite || isPole(p);
          } else if (q <= 0.0 && sum > 0.0) {
            arguments = vec2(1.0 - q, sum);
            factor = 1.0 / (sineOfQ * p);
            isInverse = true;
          } else if (q <= 0.0) {
            // A whole p cancels a pole.
            arguments.y = 1.0 - sum;
            factor = p == floor(p) ? 1.0 - 2.0 * abs(halfTurns(p)) : sineOfSum / sineOfQ;
            isInfinite = isInfinite && (p != floor(p) || isinf(q));
          }
          vec2 parts = positiveBeta(arguments.x, arguments.y);
          parts = isInverse ? vec2(factor / parts.x, -parts.y) : vec2(factor * parts.x, parts.y);
          if (isinf(p)) parts = q > 0.0 ? vec2(1.0, -pk_inf) : vec2(sineOfQ, pk_inf);
          return isInfinite ? vec2(pk_inf, 0.0) : parts;
        }
    """,
    "wholePower": """
        float wholePower(float base, int exponent) {
          float power = base;
          for (int k = 1; k < exponent; k++) power *= base;
          return power;
        }
    """,
}

define(
    special.gamma,
    "float y = x == 0.0 ? withSignOf(pk_inf, x) : isPole(x) ? pk_nan : gammaOf(x);",
    HELPERS,
)
define(
    special.rgamma,
    """
    vec2 ratio = gammaAsRatio(x);
    float y = x == 0.0 ? x : isPole(x) ? 0.0 : safeDivide(ratio.y, ratio.x);
    """,
    HELPERS,
)
define(
    special.gammaln,
    f"""
    float size = abs(x), y;
    if (x > 0.5 && x < 2.5) {{
      // Around the two zeros, from gamma(x) - 1.
      float f = opaque(x - roundEven(x)), excess = f * gammaFit(f);
      y = safeLog1p(((x < 1.5 ? 0.0 : f) - excess) / (1.0 + excess));
    }} else if (size < 8.0) {{
      vec2 ratio = gammaAsRatio(x);
      y = -safeLog(abs(ratio.y / ratio.x));
    }} else {{
      y = (size - 0.5) * opaque(safeLog(size) - 1.0);
      y += {math.log(2 * math.pi) / 2 - 0.5} + stirlingRest(size);
      if (x < 0.0) y = -safeLog(abs(x * sineOverPi(x))) - y;
    }}
    y = isinf(x) ? x : isPole(x) ? pk_inf : y;
    """,
    HELPERS,
)
define(
    special.digamma,
    f"""
    float positive = x < 0.0 ? 1.0 - x : x, inverse = 1.0 / positive, y;
    if (positive < 8.0) {{
      float near = positive < 1.0 ? positive + 1.0 : positive, steps = 0.0;
      for (int left = min(int(positive), 8); left > 1; left--) {{
        near = opaque(near - 1.0);
        steps += 1.0 / near;
      }}
      y = (opaque(near - {_ROOT_HIGH}) - {_ROOT_LOW}) * nearDigammaFit(near) / near;
      y += positive < 1.0 ? -inverse : steps;
    }} else {{
      y = safeLog(positive) - inverse * (0.5 + inverse * farDigammaFit(inverse * inverse));
    }}
    float f = opaque(x - roundEven(x));
    if (x < 0.0) y -= opaque(1.0 - 2.0 * f) * opaque(1.0 + 2.0 * f) * cotangentFit(f * f) / f;
    y = x == 0.0 ? withSignOf(pk_inf, -x) : isPole(x) ? pk_nan : y;
    """,
    HELPERS,
)
define(
    special.zeta,
    f"""
    // Twelve terms, and Euler and Maclaurin's formula for the rest.
    const float terms[{len(_BERNOULLI)}] = float[{len(_BERNOULLI)}]({_ZETA_TERMS});
    float inverse = 1.0 / (b + 12.0), rest = 0.0;
    for (int k = {len(_BERNOULLI) - 1}; k >= 0; k--) {{
      float rising = a + float(2 * k + 1);
      rest = terms[k] + rest * rising * (rising + 1.0) * inverse * inverse;
    }}
    rest = 1.0 / (a - 1.0) + inverse * (0.5 + inverse * a * rest);
    float y = wholePower(inverse, int(a) - 1) * rest;
    for (int k = 11; k >= 0; k--) y += wholePower(1.0 / (b + float(k)), int(a));
    """,
    HELPERS,
)
define(
    special.beta,
    """
    vec2 parts = anyBeta(a, b);
    float root = safeExp(0.5 * parts.y), y = opaque(parts.x * root) * root;
    """,
    HELPERS,
)
define(
    special.betaln,
    "vec2 parts = anyBeta(a, b);\nfloat y = safeLog(abs(parts.x)) + parts.y;",
    HELPERS,
)
