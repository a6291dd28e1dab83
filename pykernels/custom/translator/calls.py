"""Calls: of Python's built-ins, `math`, pykernels' own functions, and the user's helpers."""

import functools
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import Any, TypeAlias

import numpy as np

from ...primitives import binary as binary_operations
from ...primitives import unary as unary_operations
from ...primitives.core import MAX_SIZE
from .. import element, sampling, vectors
from ..faults import NEGATIVE_ARGUMENT, OVERFLOW
from . import arithmetic, checks, complex_calls, library, long_arithmetic, sequences
from .arithmetic import binary, floating, numeric, real_function, truth
from .frame import Frame
from .number_types import (
    DOUBLES,
    LONG,
    LONGS,
    REALS,
    ULONG,
    UNSIGNED,
    WEAK,
    element_of,
    of_width,
)
from .terms import Call, given, placeholder
from .unit import constant
from .values import (
    Group,
    Input,
    LocalList,
    Number,
    Static,
    Unsupported,
    Value,
    call,
    convert,
    describe,
    infix,
    integer,
    leaves,
    literal,
    number,
    open_ints,
    real,
    scalar,
    with_element,
    with_terms,
)

_Handler: TypeAlias = Callable[..., Value]
_HANDLERS: dict[Any, _Handler] = {}
_FOREIGN_PACKAGES = ("numpy", "pykernels", "random")
_signature = functools.lru_cache(maxsize=512)(inspect.signature)


def call_function(
    frame: Frame, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value] = {}
) -> Value:
    name = getattr(function, "__name__", type(function).__name__)
    own = frame.unit.dialect.handler(frame, function) if frame.unit.dialect else None
    function = getattr(function, "_python_function", None) or function  # another kernel
    if function.__hash__ and (handler := own or _HANDLERS.get(function) or _of_complex(function)):
        _bind(name, handler, [frame, *arguments], keywords)
        return handler(frame, *arguments, **keywords)
    package = str(getattr(function, "__module__", "")).partition(".")[0]
    if package == "math" and hasattr(library, name):
        function = getattr(library, name)
    elif not isinstance(function, FunctionType) or (
        package in _FOREIGN_PACKAGES and not function.__module__.startswith("pykernels.custom")
    ):
        raise Unsupported(f"{name} cannot be called in a kernel; {_instead_of(name, function)}")
    return call_helper(frame, function, arguments, keywords)


def _of_complex(function: Any) -> _Handler | None:
    return complex_calls.HANDLERS.get(function)


def call_helper(
    frame: Frame,
    function: Any,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value] = {},
) -> Value:
    bound = _bind(function.__name__, function, arguments, keywords)
    values = {
        name: bound.arguments[name]
        if name in bound.arguments
        else constant(parameter.default, frame.unit.python_float)
        for name, parameter in bound.signature.parameters.items()
    }
    helper = frame.unit.define(function, values)
    terms = [frame.term(x) for value in values.values() for x in open_ints(value)]
    outcomes = [placeholder() for _ in helper.summary.results]
    if helper.summary.steps:
        frame.ledger.steps.append(Call(helper.summary, terms, outcomes))
    returned = with_terms(helper.result, outcomes)
    frame.has_effects |= helper.has_effects
    frame.counted_loops += helper.has_counted_loops
    frame.loops.update(frame.nest + nest for nest in helper.loops)
    for name, count in helper.reads.items():
        frame.reads[name] += count * frame.repeats

    passed = [leaf for value in values.values() for leaf in leaves(value)]
    passed = [frame.pin(leaf) if isinstance(leaf, LocalList) else leaf for leaf in passed]
    lists = [leaf.code for leaf in passed if isinstance(leaf, LocalList)]
    if len(set(lists)) < len(lists):
        raise Unsupported("one list cannot be passed twice; pass list(...) of it, which is a copy")
    codes = [leaf.code for leaf in passed]
    if isinstance(returned, Number):
        result = returned._replace(code=f"{helper.name}({', '.join(codes)})")
        return frame.copy(result) if helper.has_effects or lists else result
    results = frame.declare(returned)
    frame.emit(f"{helper.name}({', '.join(codes + [leaf.code for leaf in leaves(results)])});")
    return results


def combine_truths(frame: Frame, symbol: str, values: Sequence[Value]) -> Number:
    tests = [truth(value) for value in values] or [literal(symbol == "&")]
    return _reduce(frame, lambda a, b: binary(frame, a, symbol, b), tests)


def _reduce(
    frame: Frame, function: Callable[[Number, Number], Number], numbers: Sequence[Number]
) -> Number:
    result = numbers[0]
    for count, other in enumerate(numbers[1:], 1):
        result = function(result if count % 16 else frame.pin(result), other)  # bounds the nesting
    return result


def _bind(
    name: str, function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> inspect.BoundArguments:
    try:
        return _signature(function, follow_wrapped=False).bind(*arguments, **keywords)
    except TypeError as error:
        raise Unsupported(f"{name}(): {error}") from None


def _instead_of(name: str, function: Any) -> str:
    if function in (range, enumerate, zip, reversed):
        return "it can only follow `for ... in`"
    if "random" in f"{getattr(function, '__module__', '')} {function!r}".lower():
        return "use pk.rand(seed) or pk.randn(seed)"
    if hasattr(math, name := name.replace("arc", "a")):
        return f"use math.{name}"
    return "use math's functions, min, max and abs, or a plain function of your own"


def _handles(*functions: Any) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        _HANDLERS.update(dict.fromkeys(functions, handler))
        return handler

    return register


def _reals(frame: Frame, *values: Value) -> list[Number]:
    return floating(frame, *map(scalar, values))


def _real(frame: Frame, value: Value) -> Number:
    return _reals(frame, value)[0]


def _numbers(frame: Frame, value: Value) -> list[Number]:
    return [number(item) for item in sequences.items(frame, value)]


# Python's built-ins


@_handles(abs)
def _abs(frame: Frame, x: Value, /) -> Value:
    return arithmetic.absolute(frame, number(x))


@_handles(bool)
def _bool(frame: Frame, x: Value, /) -> Value:
    return truth(x)


@_handles(float)
def _float(frame: Frame, x: Value, /) -> Value:
    if isinstance(x, Static) and str(x.object).lower().lstrip("+-") in ("inf", "infinity", "nan"):
        return literal(float(x.object))
    if (known := scalar(x).constant) is not None and abs(known) < 2**1023:
        return literal(float(known))
    return _real(frame, x)


def _whole(python: Callable[[float], int], glsl: str) -> _Handler:
    def handle(frame: Frame, value: Value, /) -> Value:
        if (x := numeric(scalar(value))).constant is not None and math.isfinite(x.constant):
            return literal(python(x.constant))
        if x.type not in REALS:
            return x
        is_ours = frame.function.__module__ == library.__name__
        is_long = x.type == "double" or (x.type == WEAK and is_ours)
        whole = call(x.type, glsl, x) if glsl else x
        return arithmetic.to_int(frame, whole, LONG if is_long else "int")

    return handle


_HANDLERS |= {int: _whole(int, ""), math.trunc: _whole(int, "")}
_HANDLERS |= {math.floor: _whole(math.floor, "floor"), math.ceil: _whole(math.ceil, "ceil")}


@_handles(round)
def _round(frame: Frame, x: Value, /, ndigits: Value | None = None) -> Value:
    if ndigits is None:
        return _whole(round, "roundEven")(frame, x)
    if scalar(x).type not in REALS:
        raise Unsupported("round(x, digits) takes a float; for an int, use // and *")
    return call_function(frame, library.round_to_digits, [x, checks.saturated(ndigits, "ndigits")])


def _extreme(name: str) -> _Handler:
    def handle(frame: Frame, first: Value, /, *others: Value) -> Value:
        values = (first, *others) if others else sequences.items(frame, first)
        if not values:
            raise Unsupported(f"{name}() needs at least one number")
        function = functools.partial(arithmetic.extreme, frame, name)
        return _reduce(frame, function, list(map(scalar, values)))

    return handle


_HANDLERS |= {min: _extreme("min"), max: _extreme("max")}


def _accumulate(symbol: str, identity: float) -> _Handler:
    def handle(frame: Frame, values: Value, /, start: Value | None = None) -> Value:
        terms = ([] if start is None else [number(start)]) + _numbers(frame, values)
        terms = terms if len(terms) > 1 and type(identity) is int else [literal(identity), *terms]
        return _reduce(frame, lambda a, b: binary(frame, a, symbol, b), terms)

    return handle


_HANDLERS |= {sum: _accumulate("+", 0), math.fsum: _accumulate("+", 0.0)}
_HANDLERS |= {math.prod: _accumulate("*", 1)}
_HANDLERS[any] = lambda frame, values, /: combine_truths(frame, "|", _numbers(frame, values))
_HANDLERS[all] = lambda frame, values, /: combine_truths(frame, "&", _numbers(frame, values))
_HANDLERS[len] = lambda frame, values, /: sequences.length(values)
_HANDLERS[tuple] = lambda frame, values, /: Group(tuple(sequences.items(frame, values)))
_HANDLERS[pow] = lambda frame, base, exp, /: binary(frame, number(base), "**", number(exp))


@_handles(list)
def _list(frame: Frame, values: Value, /) -> Value:
    if isinstance(values, LocalList):
        return frame.copy(values)
    return sequences.list_of(frame, sequences.items(frame, values))


@_handles(divmod)
def _divmod(frame: Frame, a: Value, b: Value, /) -> Value:
    a, b = frame.pin(scalar(a)), frame.pin(scalar(b))
    return Group((binary(frame, a, "//", b), binary(frame, a, "%", b)))


# math


def _from_prelude(name: str, arity: int) -> _Handler:
    def handle(frame: Frame, *arguments: Value) -> Value:
        if len(arguments) != arity:
            raise Unsupported(f"math.{name} was given {len(arguments)} arguments, not {arity}")
        return real_function(frame, name, *map(scalar, arguments))

    return handle


for _name in ["sqrt", "cbrt", "exp", "exp2", "expm1", "log2", "log10", "log1p", "erf"]:
    _HANDLERS[getattr(math, _name)] = _from_prelude(_name, 1)
for _name in ("sin", "cos", "tan"):
    for _form in (_name, f"a{_name}", f"{_name}h", f"a{_name}h"):
        _HANDLERS[getattr(math, _form)] = _from_prelude(_form, 1)
for _name in ("atan2", "pow", "fmod"):
    _HANDLERS[getattr(math, _name)] = _from_prelude(_name, 2)

_HANDLERS[math.isnan] = lambda frame, x, /: call("bool", "isnan", _real(frame, x))
_HANDLERS[math.isinf] = lambda frame, x, /: call("bool", "isinf", _real(frame, x))
_HANDLERS[library.is_double] = lambda frame, x, /: literal(_real(frame, x).type in DOUBLES)


@_handles(math.erfc)
def _erfc(frame: Frame, value: Value, /) -> Value:
    if (x := _real(frame, value)).type in DOUBLES:
        return call_helper(frame, library.double_erfc, [x])
    return call("float", "pk_erfc", x)


@_handles(math.copysign)
def _copysign(frame: Frame, x: Value, y: Value, /) -> Value:
    reals = _reals(frame, x, y)
    return call(reals[0].type, "withSignOf", *reals)


@_handles(math.log)
def _log(frame: Frame, x: Value, base: Value | None = None, /) -> Value:
    if base is None:
        if (known := scalar(x).constant) is not None and known > 0:
            return literal(math.log(known))
        return real_function(frame, "log", scalar(x))
    above, below = (real_function(frame, "log2", each) for each in _reals(frame, x, base))
    return binary(frame, above, "/", below)


@_handles(math.hypot)
def _hypot(frame: Frame, *sides: Value) -> Value:
    numbers = _reals(frame, *[literal(0.0)] * (2 - len(sides)), *sides)
    return _reduce(frame, functools.partial(real_function, frame, "hypot"), numbers)


@_handles(math.gcd)
def _gcd(frame: Frame, a: Value, b: Value, /) -> Value:
    signed = [integer(x, "gcd's argument") for x in (a, b)]
    if any(number(x).type in LONGS for x in (a, b)):
        return long_arithmetic.gcd(frame, numeric(a), numeric(b))
    if all(number(x).type != "uint" for x in (a, b)):
        term, is_doubted = checks.outcome(frame, "gcd", *signed)
        result = call("int", frame.unit.borrow(binary_operations.gcd, "int"), *signed)._replace(
            term=term
        )
        if is_doubted:
            result = frame.pin(result)
            checks.report(frame, OVERFLOW, infix("bool", result, "<", literal(0)))
        return result
    numbers = [numeric(x) for x in (a, b)]
    sizes = (x if x.type == "uint" else convert(call("int", "abs", x), "uint") for x in numbers)
    return call("uint", frame.unit.borrow(binary_operations.gcd, "uint"), *sizes)


def _of_naturals(name: str) -> _Handler:
    def handle(frame: Frame, *arguments: Value) -> Value:
        naturals = []
        is_long = any(isinstance(x, Number) and x.type in LONGS for x in arguments)
        for x in arguments:
            if x != Static(None) and (name != "isqrt" or number(x).type not in UNSIGNED):
                if number(x).type != LONG:
                    x = checks.signed(frame, x, f"{name}'s argument")
                x = checks.not_negative(frame, number(x), NEGATIVE_ARGUMENT)
                x = convert(x, LONG)._replace(constant=None) if is_long else x
            naturals.append(x)
        function = library.long_isqrt if is_long and name == "isqrt" else getattr(library, name)
        return call_helper(frame, function, naturals)

    return handle


for _name in ("isqrt", "factorial", "perm", "comb"):
    _HANDLERS[getattr(math, _name)] = _of_naturals(_name)


@_handles(math.nextafter)
def _nextafter(frame: Frame, x: Value, y: Value, /) -> Value:
    x, y = _reals(frame, x, y)
    return call(x.type, frame.unit.borrow(binary_operations.nextafter, x.type), x, y)


@_handles(math.ldexp)
def _ldexp(frame: Frame, x: Value, i: Value, /) -> Value:
    x = _real(frame, x)
    return call(x.type, "pk_scaleByPowerOfTwo", x, checks.saturated(i, "the exponent"))


@_handles(math.frexp)
def _frexp(frame: Frame, x: Value, /) -> Value:
    x = frame.pin(_real(frame, x))
    fraction = frame.unit.borrow(unary_operations.frexp_fraction, x.type)
    exponent = frame.unit.borrow(unary_operations.frexp_exponent, x.type)
    return Group((call(x.type, fraction, x), call("int", exponent, x)))


# NumPy's scalar types. No result is a constant, since that would fold as Python's numbers do.


def _to_real(type: str) -> _Handler:
    def handle(frame: Frame, x: Value, /) -> Value:
        if type == "double" and not frame.is_library:
            frame.unit.meet_double()
        return with_element(real(number(x)), type)._replace(constant=None)

    return handle


def _to_integer(type: str) -> _Handler:
    def handle(frame: Frame, value: Value, /) -> Value:
        if (x := numeric(scalar(value))).type in REALS:
            return arithmetic.to_int(frame, x, type)._replace(constant=None)
        if type == "int":
            return checks.signed(frame, x, "", OVERFLOW)
        if (x.type, type) == (ULONG, LONG):
            return long_arithmetic.from_unsigned(frame, x)
        return convert(x, type)._replace(constant=None)

    return handle


_HANDLERS |= {np.float32: _to_real("float"), np.float64: _to_real("double")}
_HANDLERS |= {np.int32: _to_integer("int"), np.uint32: _to_integer("uint")}
_HANDLERS |= {np.int64: _to_integer(LONG), np.uint64: _to_integer(ULONG)}


# pykernels


def _rank(frame: Frame, function: str) -> int:
    if frame.unit.rank is None:
        raise Unsupported(f"pk.{function}() needs @pk.kernel; this function sees only its scalars")
    return frame.unit.rank


@_handles(element.index)
def _index(frame: Frame) -> Value:
    axes = [
        Number("int", f"pk_c{axis}", low=0, high=MAX_SIZE - 1, ceiling=(f"outShape[{axis}]", -1))
        for axis in range(_rank(frame, "index"))
    ]
    axes = [axis._replace(term=given(axis.code)) for axis in axes]
    return axes[0]._replace(is_index=True) if len(axes) == 1 else Group(tuple(axes), is_index=True)


@_handles(element.output_shape)
def _output_shape(frame: Frame) -> Value:
    axes = range(_rank(frame, "output_shape"))
    return Group(tuple(sequences.size_of("outShape", axis) for axis in axes))


@_handles(element.rand)
def _rand(frame: Frame, seed: Value) -> Value:
    _rank(frame, "rand")
    frame.has_effects = True
    drawn = frame.copy(call("float", "pk_rand", convert(integer(seed, "a seed"), "uint")))
    return convert(drawn, frame.unit.python_float)


@_handles(sampling.sample)
def _sample(frame: Frame, image: Value, y: Value, x: Value, mode: Value = Static("edge")) -> Value:  # noqa: B008
    axes = image.array.rank - image.depth if isinstance(image, Input) else 0
    if not isinstance(image, Input) or not (axes == 2 or (axes == 3 and image.array.has_vectors)):
        raise Unsupported(
            "pk.sample takes an array of shape (h, w), or a float or uint8 one of shape (h, w, "
            f"2 to 4), but this is {describe(image)}"
        )
    if not isinstance(mode, Static) or mode.object not in sampling.EDGE_MODES:
        raise Unsupported(f"the mode of pk.sample is one of {', '.join(sampling.EDGE_MODES)}")
    return call_helper(frame, sampling.sample, [image, *_reals(frame, y, x), mode])


def _vector(size: int) -> _Handler:
    def handle(frame: Frame, *values: Value) -> Value:
        parts = floating(frame, *map(number, values))
        if (count := sum(part.width for part in parts)) not in (1, size):
            raise Unsupported(f"vec{size} needs {size} components or one number, not {count}")
        type = of_width(element_of(parts[0].type), size)
        return call(type, type, *parts)

    return handle


_HANDLERS |= {vectors.vec2: _vector(2), vectors.vec3: _vector(3), vectors.vec4: _vector(4)}


@_handles(vectors.Vector.dot)
def _dot(frame: Frame, v: Number, other: Value) -> Value:
    if number(other).width != v.width:
        raise Unsupported(f"dot needs another vec{v.width}, not {describe(other)}")
    v, w = floating(frame, v, number(other))
    product = call(element_of(v.type), "dot", v, w)
    return product._replace(least=0) if v.code == w.code else product


@_handles(vectors.Vector.map)
def _map(frame: Frame, v: Number, function: Value) -> Value:
    if not isinstance(function, Static) or not callable(function.object):
        raise Unsupported(f"map takes a function, such as math.sin, not {describe(function)}")
    return arithmetic.by_component(
        frame, lambda x: _real(frame, call_function(frame, function.object, [x])), v
    )


@_handles(vectors.Vector.clip)
def _clip(frame: Frame, v: Number, low: Value, high: Value) -> Value:
    def limit(*operands: Number) -> Number:
        return number(call_helper(frame, library.clip, operands))

    return arithmetic.by_component(frame, limit, v, _real(frame, low), _real(frame, high))
