"""The one door through which nodes are made."""

import functools
import importlib
import math
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeAlias

import numpy as np

from .. import primitives
from ..dtypes import (
    FLOAT16,
    FLOAT32,
    INT32,
    INT64,
    INTEGER_RANGES,
    UINT64,
    DType,
    Scalar,
    Shape,
    check_fits,
)
from ..errors import OutOfMemoryError
from ..graph.node import CONSTANT, Attributes, Node
from ..symbols.sizes import varies

_Parameters = ParamSpec("_Parameters")

MAX_SIZE = 2**30  # shaders index with 32-bit ints, and look a little past the end

# A shape and a dtype, or a node where the operation comes down to simpler ones.
Result: TypeAlias = tuple[Shape, DType] | Node
# `rule(dy, y, *inputs, **attributes)` gives one input's gradient, or None for zero. `y` is the
# result and `dy` its gradient.
Rule: TypeAlias = Callable[..., Node | None]

# It is given each new node of this task, and returns the node to use: tapes note it, and lowering
# replaces it with kernels.
listener: ContextVar[Callable[[Node], Node] | None] = ContextVar("listener", default=None)


class Primitive:
    """One kind of operation. A node holds the attributes named in `varying` as its `values`."""

    def __init__(self, name: str, family: str, varying: tuple[str, ...] = ()) -> None:
        self.name = name
        self.family = family
        self.varying = varying
        self.gradient: Rule | None = None  # it takes the input's position first
        self.batching: Callable[..., Any] | None = None  # see batching.py

    def __repr__(self) -> str:
        return f"<primitive {self.name}>"

    def keywords(self, node: Node) -> dict[str, Any]:
        """The attributes of a node, as they were passed."""
        return dict([*node.attributes, *zip(self.varying, node.values, strict=True)])


Operation: TypeAlias = Primitive | Callable[..., Any]  # or the function that makes its nodes


def apply(
    operation: Primitive,
    inputs: tuple[Node, ...],
    shape: Shape,
    dtype: DType,
    values: tuple[Any, ...] = (),
    attributes: Attributes = (),
) -> Node:
    node = Node(operation, inputs, shape, dtype, values, attributes)
    if not 0 < node.size <= MAX_SIZE:
        return constant(0, shape, dtype)  # it is empty, or this raises
    hear = listener.get()
    first = inputs[0].dtype if inputs else dtype
    is_long = dtype is INT64 or first is INT64 or dtype is UINT64 or first is UINT64
    if (
        is_long
        and not getattr(hear, "is_lowering", False)
        and (small := _small_integers().instead(node))
    ):
        return small  # type: ignore[no-any-return]
    return node if hear is None else hear(node)


@functools.cache
def _small_integers() -> Any:
    """It knows most primitives, which all need this module."""
    return importlib.import_module(f"{__package__}.small_integers")


def primitive(
    *varying: str,
) -> Callable[[Callable[_Parameters, Result]], Callable[_Parameters, Node]]:
    """Make an operation from the rule for its result, a function of nodes and keywords.

    The keywords named in `varying` are numbers, or tuples of them, that may change without a new
    plan. The others must be hashable.
    """

    def define(rule: Callable[..., Result]) -> Callable[..., Node]:
        operation = Primitive(rule.__name__.lstrip("_"), family_of(rule.__module__), varying)
        defaults, keywords = rule.__kwdefaults__ or {}, rule.__code__.co_kwonlyargcount

        @functools.wraps(rule)
        def call(*inputs: Node, **attrs: Any) -> Node:
            result = rule(*inputs, **attrs)
            if type(result) is Node:
                return result
            if len(attrs) < keywords:
                attrs = defaults | attrs
            values = tuple(map(attrs.pop, varying)) if varying else ()
            shape, dtype = result  # type: ignore[misc]
            return apply(operation, inputs, shape, dtype, values, tuple(attrs.items()))

        call.primitive = operation  # type: ignore[attr-defined]
        return call

    return define


def primitive_of_several(
    *varying: str,
) -> Callable[
    [Callable[_Parameters, tuple[Shape, tuple[DType, ...]]]], Callable[_Parameters, list[Node]]
]:
    """The same for results of one shape and several dtypes. It can have no gradient."""

    def define(rule: Callable[..., tuple[Shape, tuple[DType, ...]]]) -> Callable[..., list[Node]]:
        operation = Primitive(rule.__name__, family_of(rule.__module__), varying)

        @functools.wraps(rule)
        def call(*inputs: Node, **attrs: Any) -> list[Node]:
            shape, dtypes = rule(*inputs, **attrs)
            values = tuple(map(attrs.pop, varying))
            # A tape follows the whole if it would follow any part.
            dtype = next((each for each in dtypes if each.kind in "fc"), dtypes[0])
            whole = apply(operation, inputs, shape, dtype, values, tuple(attrs.items()))
            return [part(whole, index=k, dtype=each) for k, each in enumerate(dtypes)]

        call.primitive = operation  # type: ignore[attr-defined]
        return call

    return define


def family_of(module: str) -> str:
    return module.rpartition(".")[2]


def primitive_of(function: Any) -> Primitive:
    return function if isinstance(function, Primitive) else function.primitive


def define_gradient(operation: Operation, *rules: Rule | None) -> None:
    """Give a primitive one rule for each input: None where the gradient is always zero."""

    def choose(position: int, *arguments: Any, **attrs: Any) -> Node | None:
        rule = rules[position]
        return rule(*arguments, **attrs) if rule else None

    define_gradient_by_position(operation, choose)


def define_gradient_by_position(operation: Operation, rule: Rule) -> None:
    """For any number of inputs: `rule(position, dy, y, *inputs, **attributes)`."""
    primitive_of(operation).gradient = rule


@primitive()
def part(whole: Node, *, index: int, dtype: DType) -> Result:
    """One of the results of a primitive that has several."""
    return whole.shape, dtype


@primitive()
def copy(x: Node) -> Result:
    """The same value as a node of its own, which costs nothing."""
    return x.shape, x.dtype


define_gradient(part, lambda dy, y, whole, **_: dy)
define_gradient(copy, lambda dy, y, x: dy)


def constant(value: Scalar, shape: Shape, dtype: DType) -> Node:
    """An array of one value, which takes no memory."""
    values: tuple[Any, ...]
    if dtype is FLOAT16:
        with np.errstate(over="ignore"):
            values = (float(np.float16(value)),)  # type: ignore[arg-type]
    elif dtype is FLOAT32 or dtype.kind == "f":
        is_free = varies(value) and -(2**53) < value < 2**53  # type: ignore[operator]
        values = (value if is_free else float(value),)  # type: ignore[arg-type]
    elif dtype.kind == "c":
        values = (float(value.real), float(value.imag))
    elif dtype in INTEGER_RANGES:
        whole: Any = value if varies(value) else int(value)  # type: ignore[arg-type]
        check_fits(whole, dtype)
        values = (whole,)
    else:
        values = (int(bool(value)),)
    if shape:
        check_size(shape)
        is_long = dtype is INT64 or dtype is UINT64
        if is_long and -(2**31) <= whole < 2**31 and 0 not in shape:
            return primitives.unary.cast(Node(CONSTANT, (), shape, INT32, values), dtype)
    return Node(CONSTANT, (), shape, dtype, values)


def check_size(shape: Shape) -> None:
    if math.prod(shape) > MAX_SIZE:
        raise OutOfMemoryError(
            f"an array of shape {shape} has {math.prod(shape):,} elements, and the limit is "
            f"{MAX_SIZE:,}"
        )
