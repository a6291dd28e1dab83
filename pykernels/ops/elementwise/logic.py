"""Element-wise comparisons, bit operations and selection."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, overload

import numpy as np

from ... import ops
from ...dtypes import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INTEGER_RANGES,
    UINT8,
    UINT64,
    double_for,
    real_part,
    unsigned_for,
)
from ...graph.node import Node
from ...primitives import binary, comparison, unary
from ...primitives.core import constant
from ...primitives.elementwise import Elementwise
from ...schedule.floats import TracedFloat
from ...symbols.stand_ins import pinned
from ..array import Array, ArrayLike, writable
from ..conversion import to_node, unrounded
from ..promotion import (
    Operand,
    as_dtype,
    call_like,
    common_dtype,
    needs_doubles,
    plain_floats,
    promote,
    to_operand,
)
from ..ufuncs import ufunc

_ON_NUMBERS: dict[str, Callable[..., bool]] = {
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
}
# An integer n is below a number y just when it is below ceil(y), and so on.
_ROUNDING_ON_THE_LEFT = {"less": math.floor, "less_equal": math.ceil}
_ROUNDING_ON_THE_RIGHT = {"less": math.ceil, "less_equal": math.floor}


def _compare(kernel: Elementwise, x1: ArrayLike, x2: ArrayLike) -> Array:
    """Integers are compared by value, even where no dtype holds both sides."""
    if nodes := plain_floats((x1, x2)):
        return Array(kernel(*nodes))
    a, b = _to_side(x1, x2), _to_side(x2, x1)
    if isinstance(a, Node):
        if not isinstance(b, Node):
            b = _beside(a, b, _ROUNDING_ON_THE_RIGHT.get(kernel.name))
        elif {a.dtype.kind, b.dtype.kind} == {"i", "u"} and UINT64 in (a.dtype, b.dtype):
            return Array(_compare_mixed_signs(kernel, a, b))
    elif isinstance(b, Node):
        a = _beside(b, a, _ROUNDING_ON_THE_LEFT.get(kernel.name))
    else:
        return Array(constant(_ON_NUMBERS[kernel.name](a, b), (), BOOL))
    dtype = common_dtype(a, b)
    is_special = any(type(side) is float and not math.isfinite(side) for side in (a, b))
    if (
        dtype.kind in "fc"
        and not is_special
        and needs_doubles((a, b), real_part(dtype), is_exact=True)
    ):
        dtype = double_for(dtype)
    return Array(kernel(as_dtype(a, dtype), as_dtype(b, dtype)))


def _compare_mixed_signs(kernel: Elementwise, a: Node, b: Node) -> Node:
    is_first_signed = a.dtype.kind == "i"
    is_negative = comparison.less(a if is_first_signed else b, 0)
    if_negative = _ON_NUMBERS[kernel.name](not is_first_signed, is_first_signed)
    unsigned = kernel(unary.cast(a, UINT64), unary.cast(b, UINT64))
    return comparison.select(is_negative, if_negative, unsigned)


def _to_side(value: Any, other: ArrayLike) -> Operand:
    """A NumPy integer gives its exact value: its dtype cannot change that of the result.

    So does a list, unless it meets floats of less precision.
    """
    if type(value) is list or type(value) is tuple:
        dtype = getattr(other, "dtype", FLOAT64)
        value = unrounded(value, dtype if dtype.kind in "fc" else FLOAT64)
    side = to_operand(value.item() if isinstance(value, np.integer) else value)
    if type(side) is not TracedFloat or (isinstance(other, Array) and other.dtype.kind in "fc"):
        return side
    return side.as_node(FLOAT32) if side.compares_with_integers_as_float32() else pinned(side)


def _beside(x: Node, number: Any, rounding: Callable[[float], int] | None) -> Any:
    """A number that compares with each element as this one does, and needs no rounding."""
    if x.dtype.kind in "fc" or isinstance(number, complex):
        return number
    if isinstance(number, float):
        if not math.isfinite(number):
            return number
        if rounding is None and not number.is_integer():
            return math.nan
        number = (rounding or int)(number)
    held = INTEGER_RANGES.get(x.dtype, range(2))
    if held.start <= number < held.stop:
        return number
    return math.inf if number > 0 else -math.inf


@ufunc
def equal(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 == x2."""
    return _compare(comparison.equal, x1, x2)


@ufunc
def not_equal(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 != x2."""
    return _compare(comparison.not_equal, x1, x2)


@ufunc
def less(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 < x2."""
    return _compare(comparison.less, x1, x2)


@ufunc
def less_equal(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 <= x2."""
    return _compare(comparison.less_equal, x1, x2)


@ufunc
def greater(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 > x2."""
    return _compare(comparison.less, x2, x1)


@ufunc
def greater_equal(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 >= x2."""
    return _compare(comparison.less_equal, x2, x1)


@ufunc
def logical_and(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Whether both are nonzero."""
    return Array(binary.bitwise_and(to_node(x1, BOOL), to_node(x2, BOOL)))


@ufunc
def logical_or(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Whether either is nonzero."""
    return Array(binary.bitwise_or(to_node(x1, BOOL), to_node(x2, BOOL)))


@ufunc
def logical_xor(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Whether exactly one is nonzero."""
    return Array(binary.bitwise_xor(to_node(x1, BOOL), to_node(x2, BOOL)))


@ufunc
def logical_not(x: ArrayLike, /) -> Array:
    """Whether each element is zero."""
    return Array(unary.invert(to_node(x, BOOL)))


@ufunc
def bitwise_and(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 & x2."""
    return call_like(np.bitwise_and, binary.bitwise_and, x1, x2)


@ufunc
def bitwise_or(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 | x2."""
    return call_like(np.bitwise_or, binary.bitwise_or, x1, x2)


@ufunc
def bitwise_xor(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 ^ x2."""
    return call_like(np.bitwise_xor, binary.bitwise_xor, x1, x2)


@ufunc
def left_shift(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 << x2."""
    return call_like(np.left_shift, binary.left_shift, x1, x2)


@ufunc
def right_shift(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 >> x2."""
    return call_like(np.right_shift, binary.right_shift, x1, x2)


@ufunc
def invert(x: ArrayLike, /) -> Array:
    """~x: each bit flipped, or `not` for booleans."""
    return call_like(np.invert, unary.invert, x)


@ufunc
def bitwise_count(x: ArrayLike, /) -> Array:
    """How many bits of abs(x) are set, as uint8."""
    return call_like(np.bitwise_count, _count_bits, x)


def _count_bits(x: Node) -> Node:
    """Neighbouring fields are added, each twice as wide as the last."""
    counts = Array(unary.cast(unary.absolute(x), unsigned_for(x.dtype)))
    for level in range((8 * x.dtype.itemsize).bit_length() - 1):
        mask = INTEGER_RANGES[counts.dtype][-1] // (2 ** (width := 1 << level) + 1)
        counts = (counts & mask) + (counts >> width & mask)
    return unary.cast(counts._node, UINT8)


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
    return writable(pick(condition, x1, x2)._node)


def pick(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike) -> Array:
    """`where` as the last step of a function, whose result with no axes is a scalar."""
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
    return writable(chosen)
