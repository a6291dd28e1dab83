"""Loops whose body is traced once, and then repeated on the GPU with no Python for each pass.

A body cannot read or branch on what changes between passes, or write to an array that it captured.
What it carries may be nested in tuples, lists, dicts and dataclasses, and keeps its shapes and
dtypes. Each pass draws its own random numbers.
"""

import contextlib
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..dtypes import BOOL, COMPLEX128, FLOAT64, INT32, INT64, INTEGER_RANGES, DType
from ..graph.node import Node
from ..ops.array import Array, stand_in
from ..ops.conversion import to_node
from ..primitives.binary import add, bitwise_and
from ..primitives.comparison import select
from ..primitives.core import constant
from ..primitives.stand_ins import is_alive
from ..primitives.unary import cast
from ..schedule.recording import is_traced
from ..scopes import setting
from .confinement import confined
from .loop_body import Step
from .loop_gradient import loop
from .trees import flatten_like, flattened, unflatten

# The kinds of dtype that each number can become.
_KINDS = {bool: "biufc", int: "iufc", float: "fc", np.float64: "fc", complex: "c"}
_WIDEST = {"f": FLOAT64, "c": COMPLEX128}
_DOUBLES = {float: FLOAT64, complex: COMPLEX128}
_MOST_PASSES = INTEGER_RANGES[INT32][-1]


def scan(
    function: Callable[[Any, Any], tuple[Any, Any]],
    init: Any,
    xs: Any = None,
    length: int | None = None,
    reverse: bool = False,
) -> tuple[Any, Any]:
    """Call `carry, y = function(carry, x)` for each `x` along the first axis of `xs`.

    It returns the last carry, and the `y`s stacked. `xs` and `y` may be nested, or None; with no
    `xs`, give `length`. With `reverse` it starts from the end, and each `y` stays beside its `x`.
    A gradient keeps the carry of every pass, and computes the rest again.
    """
    carry, (nesting, leaves) = _Carry("scan", init), flattened(xs)
    nodes = [to_node(x) for x in leaves if x is not None]
    indices = _indices("scan", _common_length(nodes, length))
    row_nesting: Any = None
    rows: list[Any] = []

    def step(index: Node, carried: list[Node], slices: list[Node]) -> tuple[list[Node], list[Node]]:
        nonlocal row_nesting, rows
        x = _refilled(nesting, leaves, list(map(Array, slices)))
        with carry.confining():
            pair = function(carry.arrays(carried), x)
            if not (isinstance(pair, tuple | list) and len(pair) == 2):
                raise TypeError("scan: the function must return (carry, y), where y may be None")
            row_nesting, rows = flattened(pair[1])
            return carry.nodes(pair[0]), [to_node(y) for y in rows if y is not None]

    finals, stacks = carry.through(step, nodes, indices[::-1] if reverse else indices)
    return carry.arrays(finals), _refilled(row_nesting, rows, list(map(Array, stacks)))


def fori_loop(lower: Any, upper: Any, body: Callable[[Array, Any], Any], init: Any) -> Any:
    """Call `carry = body(i, carry)` for `i` in `range(lower, upper)`, and return the last carry.

    `i` is an int64 Array. If a bound is traced or mapped, this is a `while_loop`, and so has no
    gradient.
    """
    if any(isinstance(end, Array) and is_traced(end._node) for end in (lower, upper)):
        first, last = (Array(cast(_bound(end), INT64)) for end in (lower, upper))
        state = while_loop(lambda s: s[0] < last, lambda s: (s[0] + 1, body(*s)), (first, init))
        return state[1]
    carry, start = _Carry("fori_loop", init), operator.index(lower)

    def step(index: Node, carried: list[Node], _: list[Node]) -> tuple[list[Node], list[Node]]:
        number = cast(index, INT64)
        with carry.confining():
            i = Array(add(number, start) if start else number)
            return carry.nodes(body(i, carry.arrays(carried))), []

    indices = _indices("fori_loop", max(operator.index(upper) - start, 0))
    return carry.arrays(carry.through(step, [], indices)[0])


def while_loop(condition: Callable[[Any], Any], body: Callable[[Any], Any], init: Any) -> Any:
    """Call `carry = body(carry)` for as long as `condition(carry)`, and return the last carry.

    The condition is read back after batches of passes, so the call waits for the GPU. Passes after
    it has failed change nothing, and raise nothing. It has no gradient.
    """
    carry = _Carry("while_loop", init)

    def step(index: Node, carried: list[Node], _: list[Node]) -> tuple[list[Node], list[Node]]:
        *before, counted = carried
        with carry.confining(), setting(is_alive, counted):
            test = to_node(condition(carry.arrays(before)))
            if test.shape or test.dtype is not BOOL:
                raise TypeError(
                    f"while_loop: the condition must give one bool, not {test.dtype} of shape "
                    f"{test.shape}; compare it, or use pk.any or pk.all"
                )
            is_alive.set(counts := bitwise_and(counted, test))
            pairs = zip(carry.nodes(body(carry.arrays(before))), before, strict=True)
        return [
            *(old if new is old else select(counts, new, old) for new, old in pairs),
            counts,
        ], []

    finals, _ = carry.through(step, [], None, is_alive.get() or constant(True, (), BOOL))
    return carry.arrays(finals[:-1])


class _NeedsOtherDtypes(Exception):
    """A carried value began as a Python number, and the body gives it another dtype."""


class _Carry:
    """The nest that a loop carries, and the nodes of its arrays."""

    def __init__(self, name: str, init: Any) -> None:
        self._name = name
        self._nesting, self._leaves = flattened(init)
        self._given = [x for x in self._leaves if x is not None]
        self._init = [to_node(x, _DOUBLES.get(x.__class__)) for x in self._given]
        self._tried: set[tuple[int, DType]] = set()

    def through(
        self, step: Step, xs: list[Node], indices: range | None, *more: Node
    ) -> tuple[list[Node], list[Node]]:
        while True:
            with contextlib.suppress(_NeedsOtherDtypes):
                return loop(step, [*self._init, *more], xs, indices)

    def confining(self) -> contextlib.AbstractContextManager[None]:
        return confined(
            f"the body of pk.{self._name} can write only to its carry and to arrays that it makes; "
            "carry the array, or write to a copy"
        )

    def arrays(self, nodes: Sequence[Node]) -> Any:
        return _refilled(self._nesting, self._leaves, list(map(stand_in, self._given, nodes)))

    def nodes(self, carry: Any) -> list[Node]:
        """Of a carry that the body returned."""
        what = f"{self._name}: the carry that the body returns"
        leaves = flatten_like(what, carry, self._nesting)
        if [x is None for x in leaves] != [x is None for x in self._leaves]:
            raise TypeError(f"{what} must have None just where the first one has")
        found = (x for x in leaves if x is not None)
        nodes = [
            to_node(x, old.dtype if _can_become(x, old.dtype) else None)
            for x, old in zip(found, self._init, strict=True)
        ]
        are_retyped = [self._retype(k, x.dtype) for k, x in enumerate(nodes)]
        for old, new, is_retyped in zip(self._init, nodes, are_retyped, strict=True):
            if old.shape != new.shape or not (is_retyped or old.dtype is new.dtype):
                raise TypeError(
                    f"{what} has {new.dtype} of shape {new.shape} where the first one has "
                    f"{old.dtype} of shape {old.shape}; every pass must keep both"
                )
        if any(are_retyped):
            raise _NeedsOtherDtypes
        return nodes

    def _retype(self, k: int, returned: DType) -> bool:
        """A Python number stays a double, as in a Python loop, unless an array narrows it."""
        given, held = self._given[k], self._init[k].dtype
        if returned is held or not _can_become(given, returned):
            return False
        dtype = returned if returned.kind == held.kind else _WIDEST.get(returned.kind, returned)
        if (k, dtype) in self._tried:
            return False
        self._tried.add((k, dtype))
        self._init[k] = to_node(given, dtype)
        return True


def _can_become(value: Any, dtype: DType) -> bool:
    return dtype.kind in _KINDS.get(value.__class__, "")


def _refilled(nesting: Any, leaves: list[Any], arrays: list[Array]) -> Any:
    """The nest, with the arrays in place of the leaves that are not None."""
    rest = iter(arrays)
    return unflatten(nesting, (None if leaf is None else next(rest) for leaf in leaves))


def _bound(end: Any) -> Node:
    if (node := to_node(end)).shape or node.dtype.kind not in "iu":
        raise TypeError(
            f"fori_loop: a bound is one integer, not {node.dtype} of shape {node.shape}"
        )
    return node


def _common_length(xs: list[Node], length: int | None) -> int:
    if not all(x.shape for x in xs):
        raise ValueError("scan: xs has a value with no axes; capture it, or give it a first axis")
    lengths = [x.shape[0] for x in xs] + ([] if length is None else [length])
    if not lengths:
        raise ValueError("scan needs xs or length")
    if any(each != lengths[0] for each in lengths):
        raise ValueError(f"scan: xs and length must agree, but they have the lengths {lengths}")
    return operator.index(lengths[0])


def _indices(name: str, count: int) -> range:
    if not 0 <= count <= _MOST_PASSES:
        raise ValueError(f"{name} makes from 0 to {_MOST_PASSES:,} passes, not {count:,}")
    return range(count)
