"""Element-wise comparisons, and choosing by their result."""

from ..dtypes import BOOL
from .binary import Binary
from .elementwise import Elementwise
from .unary import isnan

_EQUAL, _UNEQUAL = "return a == b;", "return !(a == b);"  # some drivers' != is false for NaN

equal = Binary("equal", result=BOOL, number=_EQUAL, bool=_EQUAL, complex=_EQUAL)
not_equal = Binary("not_equal", result=BOOL, number=_UNEQUAL, bool=_UNEQUAL, complex=_UNEQUAL)
less = Binary(
    "less",
    result=BOOL,
    integer="return a < b;",
    float="return opaqueTruth(a < b);",
    bool="return !a && b;",
)
less_equal = Binary(
    "less_equal",
    result=BOOL,
    integer="return a <= b;",
    float="return opaqueTruth(a <= b);",
    bool="return !a || b;",
)


class Select(Elementwise):
    parameters = ("condition", "a", "b")
    pack_flag = "WEBGL_PACK_BINARY_OPERATIONS"


_CHOOSE = "return condition ? a : b;"
select: Select = Select(
    "where",
    number=_CHOOSE,
    bool=_CHOOSE,
    complex=_CHOOSE,
    gradient=(
        None,
        lambda dy, y, condition, a, b: select(condition, dy, 0),
        lambda dy, y, condition, a, b: select(condition, 0, dy),
    ),
)

unless_nan = Binary(
    "unless_nan",
    float="return isnan(a) ? b : a;",
    complex="return any(isnan(a)) ? b : a;",
    gradient=(
        lambda dy, y, a, b: select(isnan(a), 0, dy),
        lambda dy, y, a, b: select(isnan(a), dy, 0),
    ),
)
