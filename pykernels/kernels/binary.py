"""Element-wise operations on two arrays of one dtype."""

from collections.abc import Callable, Sequence

from ..dtypes import COMPLEX64, FLOAT32
from ..glsl.program import Program
from ..glsl.source import function, lines
from ..graph.node import Node
from ..graph.primitive import Rule
from . import unary
from .elementwise import ZERO, Elementwise, broadcast_shapes, keeping_nan


class BinaryOpProgram(Program):
    """Applies a GLSL snippet, such as `return a + b;`, to floats from arrays that broadcast."""

    variable_names = ("A", "B")

    def __init__(self, snippet: str, a_shape: Sequence[int], b_shape: Sequence[int]) -> None:
        value = "vec4" if self.packed_output else "float"
        self.output_shape = broadcast_shapes(type(self).__name__, tuple(a_shape), tuple(b_shape))
        self.reads_per_element = 1 if tuple(a_shape) == tuple(b_shape) else 4
        self.user_code = "\n\n".join(
            [
                function(f"{value} binaryOperation({value} a, {value} b)", snippet),
                function(
                    "void main()",
                    "setOutput(binaryOperation(getAAtOutCoords(), getBAtOutCoords()));",
                ),
            ]
        )


class BinaryOpPackedProgram(BinaryOpProgram):
    """Applies a GLSL snippet to four pairs at a time: `a`, `b` and the result are `vec4`s."""

    packed_inputs = True
    packed_output = True


class Binary(Elementwise):
    parameters = ("a", "b")
    pack_flag = "WEBGL_PACK_BINARY_OPERATIONS"


def _unchanged(dy: Node, *_: Node) -> Node:
    return dy


def chain(dy: Node, slope: Node) -> Node:
    """The chain rule. Complex gradients follow PyTorch's convention."""
    return multiply(dy, unary.conjugated(slope))


def _symmetric(rule: Callable[[Node, Node, Node, Node], Node]) -> tuple[Rule, Rule]:
    return rule, lambda dy, y, a, b: rule(dy, y, b, a)


def _to_larger(dy: Node, y: Node, a: Node, b: Node) -> Node:
    return gated(dy, _share_of_larger(a, b))


def _to_smaller(dy: Node, y: Node, a: Node, b: Node) -> Node:
    return gated(dy, _share_of_larger(b, a))


def _to_chosen(dy: Node, y: Node, a: Node, b: Node) -> Node:
    """All of the gradient if a was chosen, or half of it at a tie."""
    return gated(dy, divide(_is_same(a, y), add(1, _is_same(a, b))))


def _to_base(dy: Node, y: Node, a: Node, b: Node) -> Node:
    """Gated twice, so that every derivative of a ** 0 is 0 even where a is."""
    return gated(unary.conjugated(gated(power(a, subtract(b, 1)), b)), dy)


def _divisor_gradient(dy: Node, y: Node, a: Node, b: Node) -> Node:
    """A remainder is a - n * b, for a whole n."""
    return multiply(dy, unary.rint(divide(subtract(y, a), b)))


_AND, _OR = "return a && b;", "return a || b;"

add: Binary = Binary(
    "add", number="a + b", complex="a + b", bool=_OR, gradient=(_unchanged, _unchanged)
)
subtract: Binary = Binary(
    "subtract",
    number="a - b",
    complex="a - b",
    gradient=(_unchanged, lambda dy, y, a, b: unary.negative(dy)),
)
multiply: Binary = Binary(
    "multiply",
    number="a * b",
    complex="return complexMultiply(a, b);",
    bool=_AND,
    gradient=_symmetric(lambda dy, y, a, b: chain(dy, b)),
)
# A product that is 0 where b is, whatever a may be: a branch not taken passes on no NaN.
gated: Binary = Binary(
    "gate",
    float="return b == 0.0 ? 0.0 : a * b;",
    complex="return b == vec2(0.0) ? b : complexMultiply(a, b);",
    gradient=(lambda dy, y, a, b: gated(dy, unary.conjugated(b)), lambda dy, y, a, b: chain(dy, a)),
)
squared_difference = Binary(
    "squared_difference",
    number="(a - b) * (a - b)",
    gradient=_symmetric(lambda dy, y, a, b: multiply(add(dy, dy), subtract(a, b))),
)
_share_of_larger: Binary = Binary(
    "share", float="return a == b ? 0.5 : a < b ? 0.0 : 1.0;", gradient=ZERO
)
_is_same: Binary = Binary("same", float="return float(a == b);", gradient=ZERO)
maximum: Binary = Binary(
    "maximum",
    number="max(a, b)",
    float=keeping_nan("max(a, b)", "a", "b"),
    bool=_OR,
    gradient=_symmetric(_to_larger),
)
minimum: Binary = Binary(
    "minimum",
    number="min(a, b)",
    float=keeping_nan("min(a, b)", "a", "b"),
    bool=_AND,
    gradient=_symmetric(_to_smaller),
)

divide: Binary = Binary(
    "divide",
    cost=4,
    float="return safeDivide(a, b);",
    complex="return complexDivide(a, b);",
    gradient=(
        lambda dy, y, a, b: divide(dy, unary.conjugated(b)),
        lambda dy, y, a, b: chain(unary.negative(dy), divide(y, b)),
    ),
)
floor_divide = Binary(
    "floor_divide",
    cost=16,
    gradient=ZERO,
    int="return floorDivide(a, b);",
    uint="return b == 0u ? 0u : a / b;",
    float="""
        if (b == 0.0) return a / b;
        float rest = safeFmod(a, b);
        float whole = safeDivide(a - rest, b) - float(rest != 0.0 && (b < 0.0) != (rest < 0.0));
        if (whole == 0.0) return withSignOf(0.0, a / b);
        return floor(whole) + float(whole - floor(whole) > 0.5);
    """,
)
remainder = Binary(
    "remainder",
    cost=16,
    gradient=(_unchanged, _divisor_gradient),
    int="return floorMod(a, b);",
    uint="return b == 0u ? 0u : a % b;",
    float="""
        float rest = safeFmod(a, b);
        if (rest == 0.0) return withSignOf(0.0, b);
        return (b < 0.0) != (rest < 0.0) ? rest + b : rest;
    """,
)
fmod = Binary(
    "fmod",
    cost=16,
    gradient=(_unchanged, _divisor_gradient),
    int="""
        uint rest = b == 0 ? 0u : uint(abs(a)) % uint(abs(b));
        return a < 0 ? -int(rest) : int(rest);
    """,
    uint="return b == 0u ? 0u : a % b;",
    float="return safeFmod(a, b);",
)
_EUCLID = """
    while (v != 0u) {
      uint rest = u % v;
      u = v;
      v = rest;
    }
    return T(u);
"""
gcd = Binary(
    "gcd",
    cost=64,
    int=lines("uint u = uint(abs(a)), v = uint(abs(b));", _EUCLID),
    uint=lines("uint u = a, v = b;", _EUCLID),
)
power: Binary = Binary(
    "power",
    cost=32,
    gradient=(
        _to_base,
        lambda dy, y, a, b: chain(dy, gated(unary.log(a), y)),
    ),
    float="return safePow(a, b);",
    complex="return complexPow(a, b);",
    uint="return wrappingPow(a, b);",
    int="""
        // A negative exponent gives the fraction's whole part, which is 0 unless a is 1 or -1.
        if (b < 0 && a != 1 && a != -1) return 0;
        return int(wrappingPow(uint(a), uint(b < 0 ? b & 1 : b)));
    """,
)

bitwise_and = Binary("bitwise_and", integer="a & b", bool=_AND)
bitwise_or = Binary("bitwise_or", integer="a | b", bool=_OR)
bitwise_xor = Binary("bitwise_xor", integer="a ^ b", bool="return a != b;")
left_shift = Binary("left_shift", integer="return uint(b) < 32u ? a << b : T(0);")
right_shift = Binary(
    "right_shift", int="return a >> min(uint(b), 31u);", uint="return b < 32u ? a >> b : 0u;"
)

fmax = Binary(
    "fmax",
    number="max(a, b)",
    float="return a >= b || isnan(b) ? a : b;",
    bool=_OR,
    gradient=_symmetric(_to_chosen),
)
fmin = Binary(
    "fmin",
    number="min(a, b)",
    float="return a <= b || isnan(b) ? a : b;",
    bool=_AND,
    gradient=_symmetric(_to_chosen),
)


def _over_squared_radius(x: Node, other: Node) -> Node:
    radius = hypot(x, other)
    return divide(divide(x, radius), radius)


atan2 = Binary(
    "atan2",
    cost=16,
    float="return safeAtan2(a, b);",
    gradient=(
        lambda dy, y, a, b: multiply(dy, _over_squared_radius(b, a)),
        lambda dy, y, a, b: multiply(unary.negative(dy), _over_squared_radius(a, b)),
    ),
)
hypot: Binary = Binary(
    "hypot",
    cost=8,
    float="return safeHypot(a, b);",
    gradient=_symmetric(lambda dy, y, a, b: gated(divide(dy, y), a)),
)
copysign = Binary(
    "copysign",
    float="return withSignOf(a, b);",
    gradient=(lambda dy, y, a, b: multiply(dy, multiply(unary.sign(a), unary.sign(y))), None),
)
heaviside = Binary(
    "heaviside",
    float="return isnan(a) ? a : a == 0.0 ? b : float(a > 0.0);",
    gradient=(None, lambda dy, y, a, b: gated(dy, _is_same(a, 0))),
)
logaddexp = Binary(
    "logaddexp",
    cost=16,
    gradient=_symmetric(lambda dy, y, a, b: multiply(dy, unary.exp(subtract(a, y)))),
    float="return max(a, b) + safeLog1p(a == b ? 1.0 : safeExp(-abs(a - b)));",
)
logaddexp2 = Binary(
    "logaddexp2",
    cost=16,
    gradient=_symmetric(lambda dy, y, a, b: multiply(dy, unary.exp2(subtract(a, y)))),
    float="return max(a, b) + (a == b ? 1.0 : 1.44269504 * safeLog1p(safeExp2(-abs(a - b))));",
)
nextafter = Binary(
    "nextafter",
    cost=4,
    gradient=(_unchanged, None),
    float="""
        // Floats are counted as integers, which no GPU flushes to zero.
        ivec2 bits = floatBitsToInt(vec2(a, b)), sizes = bits & 0x7fffffff;
        int from = bits.x < 0 ? -sizes.x : sizes.x, to = bits.y < 0 ? -sizes.y : sizes.y;
        int next = from + (to > from ? 1 : -1);
        float stepped = withSignOf(intBitsToFloat(abs(next)), from == 0 ? b : a);
        return isnan(a) || isnan(b) ? NAN : from == to ? b : stepped;
    """,
)
ldexp: Binary = Binary(
    "ldexp",
    result=FLOAT32,
    cost=4,
    int="return pk_scaleByPowerOfTwo(a, b);",
    gradient=(lambda dy, y, a, b: ldexp(dy, b), None),
)
make_complex: Binary = Binary(
    "complex",
    result=COMPLEX64,
    float="vec2(a, b)",
    gradient=(lambda dy, y, a, b: unary.real(dy), lambda dy, y, a, b: unary.imag(dy)),
)
