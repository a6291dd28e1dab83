"""What each operation does to a small change. Ties and kinks are as in the arrays' own rules.

A rule multiplies by a number, so one serves for both tangents and gradients.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

from ...primitives import binary, unary
from ..source import error_at
from ..translator.number_types import complex_type
from ..translator.support import borrowed
from .flow import PAIRS, REALS, Flow, Operation

# The library's functions whose steps have the wrong slope somewhere, or a costly one.
KNOWN_HELPERS = frozenset(["blend", "clip", "double_erfc", "remainder", "round_to_digits"])
_STEPS = {"floor", "ceil", "trunc", "roundEven", "sign", "floor_divide", "round_to_digits"}
_ALIASES = {
    "inversesqrt": "rsqrt",
    "power": "pow",
    "multiply": "*",
    "divide": "/",
    "double_erfc": "erfc",
    "fmod": "remainder",
}


class _Real:
    """A float of a flow, with Python's operators."""

    def __init__(self, flow: Flow, value: int) -> None:
        self.flow, self.value, self.type = flow, value, flow.type(value)

    def apply(self, name: str, *operands: _Real | float, type: str = "") -> _Real:
        flow = self.flow
        values = (
            x.value if isinstance(x, _Real) else flow.constant(x, self.type) for x in operands
        )
        return _Real(flow, flow.add(name, type or self.type, *values))

    def call(self, name: str, *others: _Real | float) -> _Real:
        return self.apply(f"safe{name.capitalize()}", self, *others)

    def __add__(self, other: _Real | float) -> _Real:
        return self.apply("+", self, other)

    def __sub__(self, other: _Real | float) -> _Real:
        return self.apply("-", self, other)

    def __mul__(self, other: _Real | float) -> _Real:
        return self.apply("*", self, other)

    def __truediv__(self, other: _Real | float) -> _Real:
        return self.apply("/", self, other)

    def __rtruediv__(self, other: float) -> _Real:
        return self.apply("/", other, self)

    def __neg__(self) -> _Real:
        return self.apply("-", self)

    def __lt__(self, other: _Real | float) -> _Real:
        return self.apply("pk_isLess" if self.type == "float" else "<", self, other, type="bool")

    def equals(self, other: _Real | float) -> _Real:
        return self.apply("pk_isEqual" if self.type == "float" else "==", self, other, type="bool")

    def unless(self, condition: _Real, other: _Real | float) -> _Real:
        return self.apply("select", condition, other, self)

    def chain(self, slope: _Real | float) -> _Real:
        """A product in which zero outweighs NaN, so that a branch not taken passes none on."""
        if not isinstance(slope, _Real) or self.flow.number(slope.value):
            return self * slope
        return self.apply(f"pk_chain{self.type.capitalize()}", self, slope)

    def sign(self) -> _Real:
        return self.apply("sign", self)

    def log_unless_zero(self) -> _Real:
        return self.unless(self.equals(0), 1).call("log")

    def radius_with_one(self) -> _Real:
        return self.call("hypot", 1)


class _Complex:
    """A pair of them, with what the slopes of complex functions need."""

    def __init__(self, real: _Real, imag: _Real) -> None:
        self.real, self.imag = real, imag

    def call(self, name: str, *others: _Complex) -> _Complex:
        flow, type = self.real.flow, self.real.type
        operation = getattr(binary if others else unary, "power" if name == "pow" else name)
        function, flow.definitions[function] = borrowed(operation, complex_type(type))
        parts = (x.value for z in (self, *others) for x in (z.real, z.imag))
        return _parts(flow, flow.add(function, "vec2" if type == "float" else "dvec2", *parts))

    def __add__(self, other: float) -> _Complex:
        return _Complex(self.real + other, self.imag)

    def __sub__(self, other: float) -> _Complex:
        return self + -other

    def __mul__(self, other: _Complex | float) -> _Complex:
        if isinstance(other, _Complex):
            return self.call("multiply", other)
        return _Complex(self.real * other, self.imag * other)

    def __truediv__(self, other: _Complex) -> _Complex:
        return self.call("divide", other)

    def __rtruediv__(self, other: float) -> _Complex:
        return self.call("reciprocal") * other

    def __neg__(self) -> _Complex:
        return _Complex(-self.real, -self.imag)

    def chain(self, other: _Complex) -> _Complex:
        (a, b), (c, d) = (self.real, self.imag), (other.real, other.imag)
        return _Complex(a.chain(c) - b.chain(d), a.chain(d) + b.chain(c))

    def log_unless_zero(self) -> _Complex:
        is_zero = self.real.call("hypot", self.imag).equals(0)
        return _Complex(self.real.unless(is_zero, 1), self.imag).call("log")

    def radius_with_one(self) -> _Complex:
        turned = _Complex(-self.imag, self.real)
        return (-turned + 1).call("sqrt") * (turned + 1).call("sqrt")


def _parts(flow: Flow, pair: int) -> _Complex:
    type = PAIRS[flow.type(pair)]
    return _Complex(*(_Real(flow, flow.add("part", type, pair, detail=k)) for k in (0, 1)))


def _squared(x: Any) -> Any:
    return x * x


def _of_asin(y: Any, x: Any) -> Any:
    return 1 / ((-x + 1).call("sqrt") * (x + 1).call("sqrt"))


def _of_erf(y: _Real, x: _Real) -> _Real:
    return (-x * x).call("exp") * (2 / math.sqrt(math.pi))


def _over_radius(x: _Real, radius: _Real) -> _Real:
    """At the tip of a cone the gradient is 0."""
    return (x / radius).unless(radius.equals(0), 0)


def _of_atan2(x: _Real, a: _Real, b: _Real) -> _Real:
    return _over_radius(_over_radius(x, radius := a.call("hypot", b)), radius)


def _to_larger(change: _Real, a: _Real, b: _Real, *, is_first: bool) -> _Real:
    """Half at a tie. Beside a NaN, Python keeps the first."""
    nothing = _Real(change.flow, change.flow.constant(0, change.type))
    usual, otherwise = (change, nothing) if is_first else (nothing, change)
    return usual.unless(a < b, otherwise).unless(a.equals(b), change * 0.5)


# For each operand, its slope as a function of the result and the operands.
_SLOPES: dict[str, tuple[Callable[..., Any] | None, ...]] = {
    "*": (lambda y, a, b: b, lambda y, a, b: a),
    "/": (lambda y, a, b: 1 / b, lambda y, a, b: -y / b),
    "abs": (lambda y, x: x.sign(),),
    "sqrt": (lambda y, x: 0.5 / y,),
    "rsqrt": (lambda y, x: y * (-0.5 / x),),
    "cbrt": (lambda y, x: _squared(1 / y) * (1 / 3),),
    "reciprocal": (lambda y, x: -y * y,),
    "exp": (lambda y, x: y,),
    "exp2": (lambda y, x: y * math.log(2),),
    "expm1": (lambda y, x: x.call("exp"),),
    "log": (lambda y, x: 1 / x,),
    "log2": (lambda y, x: math.log2(math.e) / x,),
    "log10": (lambda y, x: math.log10(math.e) / x,),
    "log1p": (lambda y, x: 1 / (x + 1),),
    "erf": (_of_erf,),
    "erfc": (lambda y, x: -_of_erf(y, x),),
    "sin": (lambda y, x: x.call("cos"),),
    "cos": (lambda y, x: -x.call("sin"),),
    "tan": (lambda y, x: _squared(1 / x.call("cos")),),
    "asin": (_of_asin,),
    "acos": (lambda y, x: -_of_asin(y, x),),
    "atan": (lambda y, x: 1 / (x * x + 1),),
    "sinh": (lambda y, x: x.call("cosh"),),
    "cosh": (lambda y, x: x.call("sinh"),),
    "tanh": (lambda y, x: _squared(1 / x.call("cosh")),),
    "asinh": (lambda y, x: 1 / x.radius_with_one(),),
    "acosh": (lambda y, x: 1 / ((x - 1).call("sqrt") * (x + 1).call("sqrt")),),
    "atanh": (lambda y, x: 1 / ((-x + 1) * (x + 1)),),
    "pow": (
        lambda y, a, b: a.call("pow", b - 1).chain(b),
        lambda y, a, b: a.log_unless_zero().chain(y),
    ),
    "atan2": (lambda y, a, b: _of_atan2(b, a, b), lambda y, a, b: _of_atan2(-a, a, b)),
    "hypot": (lambda y, a, b: _over_radius(a, y), lambda y, a, b: _over_radius(b, y)),
    "remainder": (lambda y, a, b: 1, lambda y, a, b: y.apply("roundEven", (y - a) / b)),
    "withSignOf": (lambda y, a, b: a.sign() * y.sign(), None),
    "nextafter": (lambda y, a, b: 1, None),
    "frexp_fraction": (lambda y, x: (y / x).unless(x.equals(0), 1),),
    "blend": (
        lambda y, a, b, weight: -weight + 1,
        lambda y, a, b, weight: weight,
        lambda y, a, b, weight: b - a,
    ),
}
_SLOPES["chain"] = _SLOPES["*"]

# The same for those that only pass a change on, as a function of that too.
_RULES: dict[str, tuple[Callable[..., _Real] | None, ...]] = {
    "+": (lambda d, y, *operands: d,) * 2,
    "-": (lambda d, y, a, b: d, lambda d, y, a, b: -d),
    "negative": (lambda d, y, x: -d,),
    **dict.fromkeys((*REALS, "opaque"), (lambda d, y, x: d,)),
    "select": (
        None,
        lambda d, y, test, a, b: d.apply("select", test, d, 0),
        lambda d, y, test, a, b: d.unless(test, 0),
    ),
    "max": (
        lambda d, y, a, b: _to_larger(d, a, b, is_first=True),
        lambda d, y, a, b: _to_larger(d, a, b, is_first=False),
    ),
    "min": (
        lambda d, y, a, b: _to_larger(d, b, a, is_first=True),
        lambda d, y, a, b: _to_larger(d, b, a, is_first=False),
    ),
    "clip": (
        lambda d, y, x, low, high: d.apply("select", y.equals(x), d, 0),
        lambda d, y, x, low, high: d.unless(y.equals(x), 0).unless(y.equals(high), 0),
        lambda d, y, x, low, high: d.apply("select", y.equals(high), d, 0).unless(y.equals(x), 0),
    ),
    "scaleByPowerOfTwo": (lambda d, y, x, n: d.apply("pk_scaleByPowerOfTwo", d, n), None),
}


def _meaning(operation: Operation) -> str:
    """One name for all that GLSL, the prelude and the translator call a function."""
    name, _, operands, detail = operation
    if name == "known":
        name = detail
    elif (name, len(operands)) in (("-", 1), ("atan", 2)):
        return "negative" if name == "-" else "atan2"
    elif name.startswith("safe"):
        name = name.removeprefix("safe").lower()
    elif name.startswith("pk_"):
        name = re.sub(r"^pk_|(_?[Ff]loat|_?[Dd]ouble|_d?vec2)$", "", name)
    return _ALIASES.get(name, name)


def sources(flow: Flow, value: int) -> tuple[int, ...]:
    """The values whose changes it follows, if they are floats."""
    operation = flow.operations[value]
    if operation.type not in REALS or _meaning(operation) in _STEPS:
        return ()
    if operation.name == "part":
        return flow.operations[operation.operands[0]].operands
    return operation.operands[operation.name == "known" :]


def passed_on(
    source: Flow, value: int, position: int, flow: Flow, copies: dict[int, int], change: int
) -> int | None:
    """A change times a value's slope by one of its `sources`, in a flow that has copies of them."""
    operation, amount = source.operations[value], _Real(flow, change)
    result, *operands = (_Real(flow, copies[x]) for x in (value, *sources(source, value)))
    if operation.name == "part":
        (pair,) = operation.operands
        arguments = map(_Complex, operands[::2], operands[1::2])
        of_argument = _SLOPES[_meaning(source.operations[pair])][position // 2]
        assert of_argument
        slope = of_argument(_parts(flow, copies[pair]), *arguments)
        rows = ((slope.real, -slope.imag), (slope.imag, slope.real))
        return amount.chain(rows[operation.detail][position % 2]).value
    if (name := _meaning(operation)) in _RULES:
        rule = _RULES[name][position]
        return rule(amount, result, *operands).value if rule else None
    if name not in _SLOPES:
        raise error_at(
            flow.place, f"{name} has no gradient; give the kernel one with pk.custom_vjp"
        )
    of_operand = _SLOPES[name][position]
    return amount.chain(of_operand(result, *operands)).value if of_operand else None
