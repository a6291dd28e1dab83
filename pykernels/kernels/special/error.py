"""The error function's relatives. Tails are a slowly varying factor times a bell curve."""

import math

from ...primitives import special
from .snippets import define

_ROOT_HALF = math.sqrt(0.5)

HELPERS = {
    "scaledTail": """
        // erfcx, from 0 up.
        float scaledTail(float x) {
          return 1.0 / (1.0 + x * tailFit(1.0 - 3.0 / (x + 3.0)));
        }
    """,
    "expOfSquare": """
        // exp(scale * x * x), which would magnify the square's rounding. That of `high` is exact.
        float expOfSquare(float x, float scale) {
          float size = min(abs(x), 40.0), high = floor(size * 128.0) * 0.0078125;
          float rest = opaque(size - high) * (size + high);
          return safeExp(scale * high * high) * safeExp(scale * rest);
        }
    """,
    "inverseErf": """
        // The complement is 1 - |y|, with the digits that y has no room for.
        float inverseErf(float y, float complement) {
          float w = -safeLog(complement * opaque(2.0 - complement)), root = sqrt(abs(w));
          float size = abs(y) * nearInverseFit(w);
          if (w > 4.0) size = root * middleInverseFit(root);
          if (w > 25.0) size = root * farInverseFit(inversesqrt(root));
          return withSignOf(complement > 0.0 ? size : complement == 0.0 ? pk_inf : pk_nan, y);
        }
    """,
}

define(
    special.erfc,
    """
    float tail = scaledTail(abs(x)) * expOfSquare(x, -1.0);
    float y = x < 0.0 ? 2.0 - tail : tail;
    """,
    HELPERS,
)
define(
    special.erfcx,
    """
    float y = scaledTail(abs(x));
    if (x < 0.0) y = 2.0 * expOfSquare(x, 1.0) - y;
    """,
    HELPERS,
)
define(
    special.ndtr,
    f"""
    float tail = 0.5 * scaledTail(abs(x) * {_ROOT_HALF}) * expOfSquare(x, -0.5);
    float y = x < 0.0 ? tail : 1.0 - tail;
    """,
    HELPERS,
)
define(
    special.log_ndtr,
    f"""
    float factor = 0.5 * scaledTail(abs(x) * {_ROOT_HALF});
    float y = safeLog(factor) - opaque(0.5 * x) * x;
    if (x > 0.0) y = safeLog1p(-factor * expOfSquare(x, -0.5));
    """,
    HELPERS,
)
define(special.erfinv, "float y = inverseErf(x, opaque(1.0 - abs(x)));", HELPERS)
define(special.erfcinv, "float y = inverseErf(1.0 - x, min(x, opaque(2.0 - x)));", HELPERS)
define(
    special.ndtri,
    f"float y = {math.sqrt(2)} * inverseErf(2.0 * x - 1.0, 2.0 * min(x, opaque(1.0 - x)));",
    HELPERS,
)
