"""Element-wise comparisons, and choosing by their result."""

from ..dtypes import BOOL
from ..graph.node import Node
from . import binary, unary
from .elementwise import Elementwise, family

define = family(__name__)


equal = define("equal", "number bool complex", result=BOOL)
not_equal = define("not_equal", "number bool complex", result=BOOL)
less = define("less", "number bool", result=BOOL)
less_equal = define("less_equal", "number bool", result=BOOL)

unless_nan = define(
    "unless_nan",
    "float complex",
    gradient=(
        lambda dy, y, a, b: select(unary.isnan(a), 0, dy),
        lambda dy, y, a, b: select(unary.isnan(a), dy, 0),
    ),
)
select: Elementwise = define(
    "where",
    "number bool complex",
    gradient=(
        None,
        lambda dy, y, condition, a, b: select(condition, dy, 0),
        lambda dy, y, condition, a, b: select(condition, 0, dy),
    ),
)


def _to_x(dy: Node, y: Node, x: Node, low: Node, high: Node) -> Node:
    return select(equal(y, x), dy, 0)


def _to_low(dy: Node, y: Node, x: Node, low: Node, high: Node) -> Node:
    return select(binary.bitwise_and(not_equal(y, x), not_equal(y, high)), dy, 0)


def _to_high(dy: Node, y: Node, x: Node, low: Node, high: Node) -> Node:
    return select(binary.bitwise_and(not_equal(y, x), equal(y, high)), dy, 0)


clip = define("clip", "number bool", gradient=(_to_x, _to_low, _to_high))
