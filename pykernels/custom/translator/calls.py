"""Calls a user's helper, or the handler that one of the `*_calls` modules has for a function."""

import functools
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType
from typing import Any, TypeAlias

from . import library
from .arithmetic import binary, floating, truth
from .frame import Frame
from .terms import Call, placeholder
from .unit import constant
from .values import (
    LocalList,
    Number,
    Unsupported,
    Value,
    leaves,
    literal,
    open_ints,
    scalar,
    with_terms,
)

Handler: TypeAlias = Callable[..., Value]
HANDLERS: dict[Any, Handler] = {}
_FOREIGN_PACKAGES = ("numpy", "pykernels", "random")
_signature = functools.lru_cache(maxsize=512)(inspect.signature)


def call_function(
    frame: Frame, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value] = {}
) -> Value:
    name = getattr(function, "__name__", type(function).__name__)
    own = frame.unit.dialect.handler(frame, function) if frame.unit.dialect else None
    function = getattr(function, "_python_function", None) or function  # another kernel
    if function.__hash__ and (handler := own or HANDLERS.get(function)):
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
    return combine(frame, lambda a, b: binary(frame, a, symbol, b), tests)


def combine(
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


def handles(*functions: Any) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(functions, handler))
        return handler

    return register


def as_reals(frame: Frame, *values: Value) -> list[Number]:
    return floating(frame, *map(scalar, values))


def as_real(frame: Frame, value: Value) -> Number:
    return as_reals(frame, value)[0]
