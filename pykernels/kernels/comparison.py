"""The GLSL of comparisons, and of choosing by their result."""

from ..primitives import comparison
from .elementwise import BINARY_FLAG, define, define_binary, keeping_nan

_EQUAL = {
    "integer": "(a == b)",
    "bool": "(a == b)",
    "float": "pk_isEqual(a, b)",
    "complex": "all(bvec2(pk_isEqual(a.x, b.x), pk_isEqual(a.y, b.y)))",
}

define_binary(comparison.equal, cost=1, **{k: f"return {test};" for k, test in _EQUAL.items()})
define_binary(comparison.not_equal, cost=1, **{k: f"return !{test};" for k, test in _EQUAL.items()})
define_binary(
    comparison.less,
    integer="return a < b;",
    float="return pk_isLess(a, b);",
    bool="return !a && b;",
)
define_binary(
    comparison.less_equal,
    integer="return a <= b;",
    float="return pk_isAtMost(a, b);",
    bool="return !a || b;",
)


_CHOOSE = "return condition ? a : b;"

define_binary(
    comparison.unless_nan, float="return isnan(a) ? b : a;", complex="return any(isnan(a)) ? b : a;"
)
define(
    comparison.select, "condition a b", BINARY_FLAG, number=_CHOOSE, bool=_CHOOSE, complex=_CHOOSE
)

# GLSL's clamp may drop a NaN, and is undefined when low is above high.
define(
    comparison.clip,
    "x low high",
    "WEBGL_PACK_CLIP",
    cost=2,
    float=keeping_nan("min(max(x, low), high)", "x", "low", "high"),
    integer="min(max(x, low), high)",
    bool="return (x || low) && high;",
)
