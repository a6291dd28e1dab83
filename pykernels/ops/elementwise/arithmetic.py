"""Element-wise arithmetic. Operands broadcast and promote as in NumPy; integers wrap."""

import numpy as np

from ...dtypes import COMPLEX64, INTEGER_RANGES
from ...kernels import binary, unary
from ...kernels.clip import clip as clip_kernel
from ..array import Array, ArrayLike
from ..conversion import asarray, to_node
from ..promotion import call_like, promote, promote_for, to_operand


def add(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 + x2."""
    return call_like(np.add, binary.add, x1, x2)


def subtract(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 - x2."""
    return call_like(np.subtract, binary.subtract, x1, x2)


def multiply(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 * x2."""
    return call_like(np.multiply, binary.multiply, x1, x2)


def divide(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 / x2. Integers give float32."""
    return call_like(np.divide, binary.divide, x1, x2)


def floor_divide(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 // x2, rounded down. An integer divided by 0 gives 0."""
    return call_like(np.floor_divide, binary.floor_divide, x1, x2)


def remainder(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 % x2, with the sign of x2."""
    return call_like(np.remainder, binary.remainder, x1, x2)


def power(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 ** x2."""
    base, exponent = promote_for(np.power, to_operand(x1), to_operand(x2))
    if base.dtype.kind == "i" and not isinstance(x2, Array) and np.any(np.less(x2, 0)):
        raise ValueError("power: integers cannot be raised to negative integer powers; use floats")
    if type(x2) in (int, float) and x2 in (2, 3, 4):
        squared = unary.square(base)
        return Array(squared if x2 == 2 else binary.multiply(squared, base if x2 == 3 else squared))
    return Array(binary.power(base, exponent))


def maximum(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The larger of each pair; NaN if either is NaN."""
    return call_like(np.maximum, binary.maximum, x1, x2)


def minimum(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The smaller of each pair; NaN if either is NaN."""
    return call_like(np.minimum, binary.minimum, x1, x2)


def negative(x: ArrayLike, /) -> Array:
    """-x."""
    return call_like(np.negative, unary.negative, x)


def positive(x: ArrayLike, /) -> Array:
    """+x."""
    return call_like(np.positive, unary.identity, x)


def square(x: ArrayLike, /) -> Array:
    """x * x."""
    return call_like(np.square, unary.square, x)


def absolute(x: ArrayLike, /) -> Array:
    """The magnitude of each element."""
    node = to_node(x)
    return Array((unary.complex_absolute if node.dtype == COMPLEX64 else unary.absolute)(node))


def clip(x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Array:
    """Limit each element to [min, max]. None leaves a side open, and NaN stays NaN."""
    x = asarray(x)
    if limits := INTEGER_RANGES.get(x.dtype):
        # As in NumPy, a bound that no element can pass is no overflow.
        min = None if type(min) is int and min <= limits.start else min
        max = None if type(max) is int and max >= limits.stop else max
    if min is None:
        return x.copy() if max is None else minimum(x, max)
    return maximum(x, min) if max is None else Array(clip_kernel(*promote(x, min, max)))
