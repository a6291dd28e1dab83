"""Element-wise arithmetic. Operands broadcast and promote as in NumPy; integers wrap."""

from collections.abc import Callable

import numpy as np

from ...dtypes import COMPLEX64, INTEGER_RANGES
from ...graph.build import constant
from ...graph.node import Node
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


def fmod(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The remainder of a division that rounds towards zero, with the sign of x1."""
    return call_like(np.fmod, binary.fmod, x1, x2)


def divmod(x1: ArrayLike, x2: ArrayLike, /) -> tuple[Array, Array]:
    """(x1 // x2, x1 % x2)."""
    operands = promote_for(np.divmod, to_operand(x1), to_operand(x2))
    return Array(binary.floor_divide(*operands)), Array(binary.remainder(*operands))


def reciprocal(x: ArrayLike, /) -> Array:
    """1 / x. An integer's is rounded towards zero, and that of 0 is 0."""
    return call_like(np.reciprocal, unary.reciprocal, x)


def gcd(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The greatest common divisor."""
    return call_like(np.gcd, binary.gcd, x1, x2)


def lcm(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The least common multiple."""
    a, b = promote_for(np.lcm, to_operand(x1), to_operand(x2))
    share = unary.absolute(binary.floor_divide(a, binary.gcd(a, b)))
    return Array(binary.multiply(share, unary.absolute(b)))


_CHEAP_POWERS: dict[object, Callable[[Node], Node]] = {
    -1: unary.reciprocal,
    0.5: unary.sqrt,
    1: unary.identity,
    2: unary.square,
    3: lambda x: binary.multiply(unary.square(x), x),
    4: lambda x: unary.square(unary.square(x)),
}


def power(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 ** x2."""
    base, exponent = promote_for(np.power, to_operand(x1), to_operand(x2))
    if base.dtype.kind == "i" and not isinstance(x2, Array) and np.any(np.less(x2, 0)):
        raise ValueError("power: integers cannot be raised to negative integer powers; use floats")
    if isinstance(x2, int | float | np.number) and x2 in _CHEAP_POWERS:
        return Array(_CHEAP_POWERS[x2](base))
    return Array(binary.power(base, exponent))


def float_power(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 ** x2, with integers converted to float32."""
    return call_like(np.float_power, binary.power, x1, x2)


def polyval(p: ArrayLike, x: ArrayLike) -> Array:
    """The polynomial with coefficients `p`, highest power first, at each element of x."""
    coefficients, x = p if isinstance(p, Array) else np.asarray(p), asarray(x)
    if not coefficients.ndim:
        raise ValueError(f"polyval takes a sequence of coefficients, not {p!r}")
    total = Array(constant(0, x.shape, x.dtype))
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


def maximum(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The larger of each pair; NaN if either is NaN."""
    return call_like(np.maximum, binary.maximum, x1, x2)


def minimum(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The smaller of each pair; NaN if either is NaN."""
    return call_like(np.minimum, binary.minimum, x1, x2)


def fmax(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The larger of each pair, ignoring a NaN."""
    return call_like(np.fmax, binary.fmax, x1, x2)


def fmin(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The smaller of each pair, ignoring a NaN."""
    return call_like(np.fmin, binary.fmin, x1, x2)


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


def clip(
    x: ArrayLike,
    /,
    min: ArrayLike | None = None,
    max: ArrayLike | None = None,
    *,
    a_min: ArrayLike | None = None,
    a_max: ArrayLike | None = None,
) -> Array:
    """Limit each element to [min, max]. None leaves a side open, and NaN stays NaN.

    `a_min` and `a_max` are NumPy's older names for the bounds.
    """
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise ValueError("clip: a bound is given twice, as min and a_min or as max and a_max")
    min, max = a_min if min is None else min, a_max if max is None else max
    x = asarray(x)
    if limits := INTEGER_RANGES.get(x.dtype):
        # As in NumPy, a bound that no element can pass is no overflow.
        min = None if type(min) is int and min <= limits.start else min
        max = None if type(max) is int and max >= limits.stop else max
    if min is None:
        return x.copy() if max is None else minimum(x, max)
    return maximum(x, min) if max is None else Array(clip_kernel(*promote(x, min, max)))
