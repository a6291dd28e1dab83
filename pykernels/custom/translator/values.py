"""What an expression stands for during translation, and how types combine."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeGuard

import numpy as np

from ...dtypes import UINT8, DType
from .number_types import (
    COMPLEXES,
    DOUBLES,
    INTEGERS,
    LONG,
    LONGS,
    RANGES,
    REALS,
    SCALARS,
    ULONG,
    complex_type,
    element_of,
    in_glsl,
    of_width,
    part_type,
    spoken,
    type_of_int,
    width_of,
)
from .terms import Claim, Term

INT_WIDTH = 32
INT_MIN, INT_MAX, UINT_MAX = -(2 ** (INT_WIDTH - 1)), 2 ** (INT_WIDTH - 1) - 1, 2**INT_WIDTH - 1

# How tightly GLSL's operators bind, loosest first.
_LEVELS = ("?", "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "unary")
PRECEDENCE = {symbol: rank for rank, level in enumerate(_LEVELS) for symbol in level.split()}
_ATOM = len(_LEVELS)


class Unsupported(Exception):
    """Something outside the language. It becomes a KernelError at the innermost node."""


class Number(NamedTuple):
    """A scalar or a vector, as a GLSL expression with no side effects.

    What is known of an int spares its uses the handling of negative and excessive values. Of an
    int64, `low` says only whether it may be negative, and `high` says nothing.
    """

    type: str
    code: str = ""
    precedence: int = _ATOM
    constant: Any = None
    low: int = INT_MIN
    high: int = INT_MAX
    ceiling: tuple[str, int] | None = None  # it is at most this axis's size plus this offset
    is_sum: bool = False  # a float that drivers might cancel against one of its terms
    least: float = -math.inf  # a float is at least this, or NaN
    is_index: bool = False  # pk.index() of one axis, which also unpacks
    term: Term | None = None  # an int's place in the proofs
    claim: Claim = None  # what a bool says of ints

    @property
    def width(self) -> int:
        return width_of(self.type)

    @property
    def may_be_negative(self) -> bool:
        """Of an integer."""
        return self.type in ("int", LONG) and self.low < 0

    def within(self, precedence: int = _ATOM) -> str:
        """The code, bracketed if it would not hold together beside such an operator."""
        return self.code if self.precedence >= precedence else f"({self.code})"


class Group(NamedTuple):
    """A tuple. It exists only during translation: each item has its own variable."""

    items: tuple["Value", ...]
    is_index: bool = False


class LocalList(NamedTuple):
    element: str
    length: int
    code: str = ""

    @property
    def type(self) -> str:
        return f"{self.element}[{self.length}]"


class ArrayType(NamedTuple):
    """As much of an array as a translation depends on."""

    dtype: DType
    rank: int
    width: int  # the size of the last axis, if a vector can hold it, or else 0
    is_empty: bool
    shape: tuple[int, ...] = ()  # if the kernel itself fixes it

    @property
    def has_vectors(self) -> bool:
        return self.width > 0 and (self.dtype.kind == "f" or self.dtype == UINT8)


class Input(NamedTuple):
    """An input array, or the part of it that its first `depth` indices choose."""

    name: str
    array: ArrayType
    depth: int = 0
    code: str = ""  # the flat index among those leading axes
    type: str = "int"


@dataclass(frozen=True)
class Static:
    """A Python object that is used up in translation: a module, a function or a string."""

    object: Any

    def __hash__(self) -> int:
        return hash(self.object if isinstance(self.object, str) else id(self.object))

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Static) and hash(self) == hash(other)


class Conflict(NamedTuple):
    """A variable that different paths leave with different types. Only reading it is an error."""

    reason: str


Value: TypeAlias = Number | Group | LocalList | Input | Static | Conflict


def literal(value: bool | int | float) -> Number:
    """An int that needs more than 64 bits is a float, but still folds exactly."""
    if isinstance(value, bool):
        return Number("bool", str(value).lower(), constant=value)
    precedence = PRECEDENCE["unary"] if str(value).startswith("-") else _ATOM
    if isinstance(value, int) and INT_MIN <= value <= INT_MAX:
        code = "int(0x80000000u)" if value == INT_MIN else str(value)
        return Number("int", code, precedence, value, value, value)
    if isinstance(value, int) and (type := type_of_int(value)):
        return _integer_literal(value, type)
    if abs(value) > 3.4028235e38:
        code = "pk_inf" if value > 0 else "-pk_inf"
    elif 0 < abs(value) < 1e-36:  # Firefox would read such a literal as 0
        code = f"uintBitsToFloat({int(np.float32(value).view(np.uint32)):#x}u)"
    else:
        code = "pk_nan" if math.isnan(value) else str(np.float32(value))
    return Number("float", code, precedence, value, least=value if value >= 0 else -math.inf)


def _integer_literal(value: int, type: str) -> Number:
    if type != LONG:
        value %= RANGES[type].stop
        return Number(type, f"{value}{'ul' if type == ULONG else 'u'}", constant=value)
    code = f"{value}l" if value >= 0 else f"int64_t({value % 2**64}ul)"
    return with_sign(Number(type, code, constant=value), value < 0)


def _double_literal(value: float, type: str) -> Number:
    plain = literal(value)
    is_finite = abs(value) <= sys.float_info.max
    code = f"{float(value)!r}lf" if is_finite else f"double({plain.code})"
    return Number(type, code, PRECEDENCE["unary"], value)


def call(type: str, function: str, *arguments: Number) -> Number:
    return Number(type, f"{function}({', '.join(argument.code for argument in arguments)})")


def infix(type: str, a: Number, symbol: str, b: Number) -> Number:
    level = PRECEDENCE[symbol]
    return Number(type, f"{a.within(level)} {symbol} {b.within(level + 1)}", level)


def prefix(symbol: str, a: Number) -> Number:
    return Number(a.type, symbol + a.within(), PRECEDENCE["unary"])


def select(condition: Number, a: Number, b: Number) -> Number:
    parts = (value.within(1) for value in (condition, a, b))
    return Number(a.type, "{} ? {} : {}".format(*parts), PRECEDENCE["?"])


def paired(real: Number, imaginary: Number) -> Number:
    """A complex number, from two floats of one type."""
    return call(type := complex_type(real.type), in_glsl(type), real, imaginary)


def bounded(value: Number, low: int, high: int) -> Number:
    """Record an int's range, unless it may have wrapped."""
    if value.type != "int" or low < INT_MIN or high > INT_MAX:
        return value
    return value._replace(low=low, high=high)


def with_sign(value: Number, may_be_negative: bool) -> Number:
    """Record what is known of an int64."""
    return value._replace(low=INT_MIN if may_be_negative else 0)


def convert(value: Number, type: str) -> Number:
    if value.type == type:
        return value
    if type in COMPLEXES:
        if value.type in COMPLEXES:
            return call(type, in_glsl(type), value)
        zero = convert(literal(0), part := COMPLEXES[type])  # which drivers must not fold
        return paired(convert(value, part), call(part, "opaque", zero) if part == "float" else zero)
    if (known := value.constant) is not None:
        if type in DOUBLES:
            return _double_literal(known, type)
        if type == "float":
            return literal(known if abs(known) >= 2**64 else float(known))
        if type == "int" and value.type not in REALS and INT_MIN <= known <= INT_MAX:
            return literal(int(known))
        if type in ("uint", *LONGS) and value.type not in REALS:
            return _integer_literal(int(known), type)
    converted = call(type, type, value)
    if type == LONG and value.type in ("bool", "int", "uint"):
        return with_sign(converted, value.may_be_negative)
    return bounded(converted, 0, 1) if value.type == "bool" else converted


def with_element(value: Number, element: str) -> Number:
    """A scalar or a vector, converted."""
    return convert(value, of_width(element, value.width))


def common_type(*types: str) -> str:
    if not COMPLEXES.keys().isdisjoint(types):
        if width_of(part := common_type(*map(part_type, types))) > 1:
            raise Unsupported("a vector cannot meet a complex number; use .real and .imag")
        return complex_type(part)
    vectors = {width_of(type): type for type in types if type not in SCALARS}
    if len(vectors) > 1:
        raise Unsupported(f"{' and '.join(sorted(map(spoken, vectors.values())))} differ in size")
    return of_width(max(map(element_of, types), key=SCALARS.index), max(vectors, default=1))


def describe(value: Value) -> str:
    """A value's type, for a message."""
    match value:
        case Number():
            return f"{'an' if value.type in ('int', LONG) else 'a'} {spoken(value.type)}"
        case Group():
            return f"a tuple of {len(value.items)}"
        case LocalList():
            return f"a list of {value.length} {spoken(value.element)}s"
        case Input():
            return f"an array of rank {value.array.rank - value.depth}"
        case Static(object=str()):
            return "a string"
    return f"a {type(getattr(value, 'object', None)).__name__}"


def number(value: Value) -> Number:
    if isinstance(value, Input):
        raise Unsupported(
            f"this is {describe(value)}, but a kernel computes with single elements; index every "
            "axis, as in a[y, x]"
        )
    if isinstance(value, Group | LocalList):
        raise Unsupported(
            f"this is {describe(value)}, not a number; unpack it, or use pk.vec2, vec3 or vec4"
        )
    if not isinstance(value, Number):
        raise Unsupported(f"a kernel computes with numbers, but this is {describe(value)}")
    return value


def scalar(value: Value) -> Number:
    if (result := number(value)).width > 1:
        raise Unsupported(
            f"this needs one number, not {describe(value)}; take a component, or apply a function "
            "to each with v.map(function)"
        )
    return real(result)


def real(x: Number) -> Number:
    if x.type in COMPLEXES:
        raise Unsupported(
            f"this needs a real number, not {describe(x)}; take .real, .imag or abs(...), or use "
            "a function of cmath"
        )
    return x


def integer(value: Value, purpose: str) -> Number:
    """Its low 32 bits."""
    if not isinstance(value, Number) or value.type not in ("bool", *INTEGERS):
        raise Unsupported(
            f"{purpose} must be an int, not {describe(value)}; divide with //, or convert with "
            "int(...)"
        )
    return convert(value, "int")


def blank(value: Value) -> Value:
    """Only the type of a value."""
    match value:
        case Number():
            return Number(value.type)
        case Group():
            return Group(tuple(map(blank, value.items)))
        case LocalList() | Input():
            return value._replace(code="")
    return value


def join(values: Sequence[Value]) -> Value:
    """The type that can hold any of the values."""
    first, *others = values
    for other in others:
        first = _join(first, other)
    return blank(first)


def _join(a: Value, b: Value) -> Value:
    match a, b:
        case Number(), Number():
            return Number(common_type(a.type, b.type))
        case Group(), Group() if len(a.items) == len(b.items):
            return Group(tuple(map(_join, a.items, b.items)))
        case LocalList(), LocalList() if a.length == b.length:
            return LocalList(common_type(a.element, b.element), a.length)
        case (Conflict() as conflict, _) | (_, Conflict() as conflict):
            raise Unsupported(conflict.reason)
    if blank(a) != blank(b):
        if describe(a) == describe(b):
            raise Unsupported(f"{describe(a)} cannot be chosen as the kernel runs")
        raise Unsupported(f"it is {describe(a)} on one path and {describe(b)} on another")
    return a


def leaves(value: Value) -> Iterator[Number | LocalList | Input]:
    """The parts of a value that take a GLSL variable."""
    if isinstance(value, Group):
        for item in value.items:
            yield from leaves(item)
    elif isinstance(value, Number | LocalList) or (isinstance(value, Input) and value.depth):
        yield value


def open_ints(value: Value) -> list[Number]:
    """The parts of a value that are ints, and not constants."""
    return [leaf for leaf in leaves(value) if is_open_int(leaf)]


def is_open_int(value: Value) -> TypeGuard[Number]:
    return isinstance(value, Number) and value.type == "int" and value.constant is None


def with_terms(value: Value, terms: Iterable[Term]) -> Value:
    """The value, with one of these for each of its `open_ints`."""
    each = iter(terms)
    parts = (x._replace(term=next(each)) if is_open_int(x) else x for x in leaves(value))
    return with_leaves(value, parts)


def with_leaves(value: Value, replacements: Iterator[Value]) -> Value:
    if isinstance(value, Group):
        return value._replace(items=tuple(with_leaves(item, replacements) for item in value.items))
    return next(replacements) if any(True for _ in leaves(value)) else value


def renamed(leaf: Number | LocalList | Input, variable: str) -> Number | LocalList | Input:
    """The same value, now that it is in a variable."""
    if isinstance(leaf, Number):
        return leaf._replace(code=variable, precedence=_ATOM)
    return leaf._replace(code=variable)
