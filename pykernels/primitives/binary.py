"""Element-wise operations on two arrays of one dtype."""

import math
from collections.abc import Callable

from ..dtypes import complex_for
from ..graph.node import Node
from . import slopes, unary
from .core import Rule
from .elementwise import ZERO, Elementwise, family

define = family(__name__)


def _unchanged(dy: Node, *_: Node) -> Node:
    return dy


def chain(dy: Node, slope: Node) -> Node:
    """The chain rule. Complex gradients follow PyTorch's convention."""
    return multiply(dy, unary.conjugated(slope))


def _symmetric(rule: Callable[[Node, Node, Node, Node], Node]) -> tuple[Rule, Rule]:
    return rule, lambda dy, y, a, b: rule(dy, y, b, a)


def _to_larger(dy: Node, y: Node, a: Node, b: Node) -> Node:
    return gated(dy, share_of_larger(a, b))


def _to_smaller(dy: Node, y: Node, a: Node, b: Node) -> Node:
    return gated(dy, share_of_larger(b, a))


def _to_chosen(dy: Node, y: Node, a: Node, b: Node) -> Node:
    """All of the gradient if a was chosen, or half of it at a tie."""
    return gated(dy, divide(is_same(a, y), add(1, is_same(a, b))))


def _to_base(dy: Node, y: Node, a: Node, b: Node) -> Node:
    """Gated twice, so that every derivative of a ** 0 is 0 even where a is."""
    return gated(unary.conjugated(gated(power(a, subtract(b, 1)), b)), dy)


def _divisor_gradient(dy: Node, y: Node, a: Node, b: Node) -> Node:
    """A remainder is a - n * b, for a whole n."""
    return multiply(dy, unary.rint(divide(subtract(y, a), b)))


add: Elementwise = define("add", "number bool complex", gradient=(_unchanged, _unchanged))
subtract: Elementwise = define(
    "subtract", "number complex", gradient=(_unchanged, lambda dy, y, a, b: unary.negative(dy))
)
multiply: Elementwise = define(
    "multiply", "number bool complex", gradient=_symmetric(lambda dy, y, a, b: chain(dy, b))
)
# A product that is 0 where b is, whatever a may be: a branch not taken passes on no NaN.
gated: Elementwise = define(
    "gate",
    "float complex",
    gradient=(lambda dy, y, a, b: gated(dy, unary.conjugated(b)), lambda dy, y, a, b: chain(dy, a)),
)
squared_difference = define(
    "squared_difference",
    "number",
    gradient=_symmetric(lambda dy, y, a, b: multiply(add(dy, dy), subtract(a, b))),
)
share_of_larger: Elementwise = define("share", gradient=ZERO)
is_same: Elementwise = define("same", gradient=ZERO)
maximum: Elementwise = define("maximum", "number bool", gradient=_symmetric(_to_larger))
minimum: Elementwise = define("minimum", "number bool", gradient=_symmetric(_to_smaller))

divide: Elementwise = define(
    "divide",
    "float complex",
    gradient=(
        lambda dy, y, a, b: divide(dy, unary.conjugated(b)),
        lambda dy, y, a, b: divide(chain(unary.negative(dy), y), unary.conjugated(b)),
    ),
)
floor_divide = define("floor_divide", "number", gradient=ZERO)
remainder = define("remainder", "number", gradient=(_unchanged, _divisor_gradient))
fmod = define("fmod", "number", gradient=(_unchanged, _divisor_gradient))
gcd = define("gcd", "integer")
power: Elementwise = define(
    "power",
    "number complex",
    gradient=(
        _to_base,
        lambda dy, y, a, b: chain(dy, slopes.of_exponent(y, a)),
    ),
)

bitwise_and = define("bitwise_and", "integer bool")
bitwise_or = define("bitwise_or", "integer bool")
bitwise_xor = define("bitwise_xor", "integer bool")
left_shift = define("left_shift", "integer")
right_shift = define("right_shift", "integer")

fmax = define("fmax", "number bool", gradient=_symmetric(_to_chosen))
fmin = define("fmin", "number bool", gradient=_symmetric(_to_chosen))


atan2 = define(
    "atan2",
    gradient=(
        lambda dy, y, a, b: multiply(dy, slopes.of_atan2(b, a)),
        lambda dy, y, a, b: multiply(unary.negative(dy), slopes.of_atan2(a, b)),
    ),
)
hypot: Elementwise = define(
    "hypot", gradient=_symmetric(lambda dy, y, a, b: gated(dy, slopes.of_hypot(a, b)))
)
copysign = define(
    "copysign",
    gradient=(lambda dy, y, a, b: multiply(dy, multiply(unary.sign(a), unary.sign(y))), None),
)
heaviside = define("heaviside", gradient=(None, lambda dy, y, a, b: gated(dy, is_same(a, 0))))
logaddexp = define(
    "logaddexp", gradient=_symmetric(lambda dy, y, a, b: multiply(dy, slopes.of_logaddexp(a, b)))
)
logaddexp2 = define(
    "logaddexp2",
    gradient=_symmetric(lambda dy, y, a, b: multiply(dy, slopes.of_logaddexp(a, b, math.log(2)))),
)
nextafter = define("nextafter", gradient=(_unchanged, None))
# Of an int32 exponent, and then the float.
scaled: Elementwise = define("ldexp", gradient=(None, lambda dy, y, a, b: scaled(a, dy)))
make_complex: Elementwise = define(
    "complex",
    result=complex_for,
    gradient=(lambda dy, y, a, b: unary.real(dy), lambda dy, y, a, b: unary.imag(dy)),
)


def ldexp(x: Node, exponent: Node) -> Node:
    return scaled(exponent, x)
