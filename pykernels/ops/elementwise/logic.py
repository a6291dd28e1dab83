"""Element-wise comparisons, bit operations and selection."""

from collections.abc import Sequence
from typing import overload

import numpy as np

from ... import ops
from ...dtypes import BOOL, INT32, INTEGER_RANGES, UINT32
from ...graph.node import Node
from ...kernels import binary, comparison, unary
from ...kernels.elementwise import Elementwise
from ..array import Array, ArrayLike
from ..conversion import to_node
from ..promotion import Operand, as_dtype, call_like, common_dtype, promote, to_operand


def _compare(kernel: Elementwise, x1: ArrayLike, x2: ArrayLike) -> Array:
    """Integers are compared by value, even where no GPU dtype holds both sides."""
    a, b = to_operand(x1), to_operand(x2)
    a, b = _infinite_if_beyond(a, b), _infinite_if_beyond(b, a)
    if isinstance(a, Node) and isinstance(b, Node) and {a.dtype, b.dtype} == {INT32, UINT32}:
        is_negative = comparison.less(a if a.dtype == INT32 else b, 0)
        if_negative = kernel(as_dtype(int(b.dtype == INT32), INT32), int(a.dtype == INT32))
        otherwise = kernel(unary.cast(a, UINT32), unary.cast(b, UINT32))
        return Array(comparison.select(is_negative, if_negative, otherwise))
    dtype = common_dtype(a, b)
    return Array(kernel(as_dtype(a, dtype), as_dtype(b, dtype)))


def _infinite_if_beyond(value: Operand, other: Operand) -> Operand:
    if isinstance(value, int) and isinstance(other, Node) and other.dtype.kind in "biu":
        limits = INTEGER_RANGES[common_dtype(other, value)]
        if not limits.start <= value < limits.stop:
            return np.inf if value > 0 else -np.inf
    return value


def equal(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 == x2."""
    return _compare(comparison.equal, x1, x2)


def not_equal(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 != x2."""
    return _compare(comparison.not_equal, x1, x2)


def less(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 < x2."""
    return _compare(comparison.less, x1, x2)


def less_equal(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 <= x2."""
    return _compare(comparison.less_equal, x1, x2)


def greater(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 > x2."""
    return _compare(comparison.less, x2, x1)


def greater_equal(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 >= x2."""
    return _compare(comparison.less_equal, x2, x1)


def logical_and(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Whether both are nonzero."""
    return Array(binary.bitwise_and(to_node(x1, BOOL), to_node(x2, BOOL)))


def logical_or(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Whether either is nonzero."""
    return Array(binary.bitwise_or(to_node(x1, BOOL), to_node(x2, BOOL)))


def logical_xor(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Whether exactly one is nonzero."""
    return Array(binary.bitwise_xor(to_node(x1, BOOL), to_node(x2, BOOL)))


def logical_not(x: ArrayLike, /) -> Array:
    """Whether each element is zero."""
    return Array(unary.invert(to_node(x, BOOL)))


def bitwise_and(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 & x2."""
    return call_like(np.bitwise_and, binary.bitwise_and, x1, x2)


def bitwise_or(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 | x2."""
    return call_like(np.bitwise_or, binary.bitwise_or, x1, x2)


def bitwise_xor(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 ^ x2."""
    return call_like(np.bitwise_xor, binary.bitwise_xor, x1, x2)


def left_shift(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 << x2."""
    return call_like(np.left_shift, binary.left_shift, x1, x2)


def right_shift(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 >> x2."""
    return call_like(np.right_shift, binary.right_shift, x1, x2)


def invert(x: ArrayLike, /) -> Array:
    """~x: each bit flipped, or `not` for booleans."""
    return call_like(np.invert, unary.invert, x)


@overload
def where(condition: ArrayLike, /) -> tuple[Array, ...]: ...
@overload
def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike, /) -> Array: ...
def where(
    condition: ArrayLike, x1: ArrayLike | None = None, x2: ArrayLike | None = None, /
) -> Array | tuple[Array, ...]:
    """x1 where the condition holds, and x2 elsewhere. Alone, it is `nonzero`, which reads back."""
    if x1 is None and x2 is None:
        return ops.manipulation.nonzero(condition)
    if x1 is None or x2 is None:
        raise ValueError("where takes both x1 and x2, or neither")
    return Array(comparison.select(to_node(condition, BOOL), *promote(x1, x2)))


def select(
    condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0
) -> Array:
    """The choice beside the first condition that holds, or the default where none does."""
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        raise ValueError(
            "select needs one or more conditions and a choice for each, but has "
            f"{len(condlist)} and {len(choicelist)}"
        )
    chosen, *choices = promote(default, *choicelist)
    for condition, choice in reversed(list(zip(condlist, choices, strict=True))):
        chosen = comparison.select(to_node(condition, BOOL), choice, chosen)
    return Array(chosen)
