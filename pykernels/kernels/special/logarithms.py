"""The logit, and products with a logarithm that are 0 where their other factor is."""

from ...primitives import special
from .snippets import define

define(
    special.logit,
    """
    float rest = opaque(1.0 - x);
    float y = safeLog(x / rest);
    if (abs(x - 0.5) < 0.25) y = safeLog1p(opaque(2.0 * x - 1.0) / rest);
    y = x == 1.0 ? pk_inf : y;
    """,
    {},
)
define(special.xlogy, "float y = pk_isZero(a) ? 0.0 : a * safeLog(b);", {})
define(special.xlog1py, "float y = pk_isZero(a) ? 0.0 : a * safeLog1p(b);", {})
