"""Element-wise arithmetic. Operands broadcast and promote as in NumPy; integers wrap."""

from collections.abc import Callable

import numpy as np

from ...dtypes import FLOAT16, INT64, INTEGER_RANGES, canonical
from ...graph.node import Node
from ...primitives import binary, unary
from ...primitives.comparison import clip as clip_kernel
from ...primitives.core import constant
from ..array import Array, ArrayLike
from ..conversion import as_arrays, unrounded
from ..faults import in_range
from ..precision import float_for
from ..promotion import (
    Out,
    as_dtype,
    call_like,
    common_dtype,
    deliver,
    plain_floats,
    to_operands,
)
from ..ufuncs import masked, to_mask, ufunc
from .numbers import with_all_digits


@ufunc
def add(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 + x2."""
    return call_like(np.add, binary.add, x1, x2)


@ufunc
def subtract(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 - x2."""
    return call_like(np.subtract, binary.subtract, x1, x2)


@ufunc
def multiply(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 * x2."""
    return call_like(np.multiply, binary.multiply, x1, x2)


@ufunc
def divide(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 / x2. Integers give the default float."""
    return call_like(np.divide, binary.divide, x1, x2)


@ufunc
def floor_divide(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 // x2, rounded down. An integer divided by 0 gives 0."""
    return call_like(np.floor_divide, binary.floor_divide, x1, x2)


@ufunc
def remainder(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 % x2, with the sign of x2."""
    return call_like(np.remainder, binary.remainder, x1, x2)


@ufunc
def fmod(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The remainder of a division that rounds towards zero, with the sign of x1."""
    return call_like(np.fmod, binary.fmod, x1, x2)


@ufunc
def divmod(x1: ArrayLike, x2: ArrayLike, /) -> tuple[Array, Array]:
    """(x1 // x2, x1 % x2)."""
    return floor_divide(x1, x2), remainder(x1, x2)


@ufunc
def reciprocal(x: ArrayLike, /) -> Array:
    """1 / x. An integer's is rounded towards zero, and that of 0 is 0."""
    return call_like(np.reciprocal, unary.reciprocal, x)


@ufunc
def gcd(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The greatest common divisor."""
    return call_like(np.gcd, binary.gcd, x1, x2)


@ufunc
def lcm(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The least common multiple."""
    return call_like(np.lcm, _lcm, x1, x2)


def _lcm(a: Node, b: Node) -> Node:
    share = unary.absolute(binary.floor_divide(a, binary.gcd(a, b)))
    return binary.multiply(share, unary.absolute(b))


_CHEAP_POWERS: dict[object, Callable[[Node], Node]] = {
    -1: unary.reciprocal,
    0.5: unary.sqrt,
    1: unary.identity,
    2: unary.square,
    3: lambda x: binary.multiply(unary.square(x), x),
    4: lambda x: unary.square(unary.square(x)),
}


@ufunc
def power(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 ** x2."""

    def kernel(base: Node, exponent: Node) -> Node:
        if base.dtype.kind == "i":
            message = "power: integers cannot be raised to negative integer powers; use floats"
            if isinstance(x2, Array):
                exponent = in_range(
                    exponent, 0, INTEGER_RANGES[base.dtype][-1], ValueError, message
                )
            elif np.less(x2, 0).any():
                raise ValueError(message)
        # Hashing a traced float would tie the trace to its value. In float16, the products that
        # make a cube would each be rounded.
        is_cheap = isinstance(x2, (int, float, np.number)) and x2 in (*_CHEAP_POWERS,)
        if is_cheap and not (base.dtype is FLOAT16 and x2 in (3, 4)):
            return _CHEAP_POWERS[x2](base)
        return binary.power(base, exponent)

    return call_like(np.power, kernel, x1, x2)


@ufunc
def float_power(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 ** x2, in floats even for integers."""
    return call_like(np.float_power, binary.power, x1, x2)


def polyval(p: ArrayLike, x: ArrayLike) -> Array:
    """The polynomial with coefficients `p`, highest power first, at each element of x."""
    coefficients = p if isinstance(p, Array) else np.asarray(p)
    if isinstance(p, list | tuple) and coefficients.dtype.kind == "i":
        coefficients = coefficients.astype(INT64)  # Pyodide's NumPy makes them int32
    if not coefficients.ndim:
        raise ValueError(f"polyval takes a sequence of coefficients, not {p!r}")
    x = as_arrays(p, x)[1] if isinstance(x, list | tuple) else Array(with_all_digits(x))
    dtype = x.dtype
    if x.ndim and isinstance(p, Array | np.ndarray):  # one coefficient alone would not widen x
        dtype = common_dtype(x._node, constant(0, (1,), canonical(p.dtype)))
    total = Array(constant(0, x.shape, dtype))
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@ufunc
def maximum(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The larger of each pair; NaN if either is NaN."""
    return call_like(np.maximum, binary.maximum, x1, x2)


@ufunc
def minimum(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The smaller of each pair; NaN if either is NaN."""
    return call_like(np.minimum, binary.minimum, x1, x2)


@ufunc
def fmax(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The larger of each pair, ignoring a NaN."""
    return call_like(np.fmax, binary.fmax, x1, x2)


@ufunc
def fmin(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The smaller of each pair, ignoring a NaN."""
    return call_like(np.fmin, binary.fmin, x1, x2)


@ufunc
def negative(x: ArrayLike, /) -> Array:
    """-x."""
    return call_like(np.negative, unary.negative, x)


@ufunc
def positive(x: ArrayLike, /) -> Array:
    """+x."""
    return call_like(np.positive, unary.identity, x)


@ufunc
def square(x: ArrayLike, /) -> Array:
    """x * x."""
    return call_like(np.square, unary.square, x)


@ufunc
def absolute(x: ArrayLike, /) -> Array:
    """The magnitude of each element."""
    return call_like(np.absolute, unary.magnitude, x)


def clip(
    x: ArrayLike,
    /,
    min: ArrayLike | None = None,
    max: ArrayLike | None = None,
    out: Out = None,
    *,
    where: ArrayLike = True,
    a_min: ArrayLike | None = None,
    a_max: ArrayLike | None = None,
) -> Array:
    """Limit each element to [min, max]. None leaves a side open, and NaN stays NaN.

    `a_min` and `a_max` are NumPy's older names for the bounds.
    """
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise ValueError("clip: a bound is given twice, as min and a_min or as max and a_max")
    min, max = a_min if min is None else min, a_max if max is None else max
    if where is not True:
        return masked(clip(x, min, max), out, to_mask("clip", where))
    if nodes := plain_floats((x, min, max)):
        return deliver(clip_kernel(*nodes), out)
    x = Array(with_all_digits(unrounded(x, float_for(min, max)) if type(x) in (list, tuple) else x))
    if limits := INTEGER_RANGES.get(x.dtype):
        # As in NumPy, a bound that no element can pass is no overflow.
        min = None if min.__class__ is int and min <= limits[0] else min
        max = None if max.__class__ is int and max >= limits[-1] else max
    if min is None:
        return deliver(x._node, out) if max is None else minimum(x, max, out=out)
    if max is None:
        return maximum(x, min, out=out)
    operands = to_operands([x, min, max])
    if not any(isinstance(each, Node) for each in operands):
        return minimum(maximum(x, min), max, out=out)
    dtype = common_dtype(*operands)
    return deliver(clip_kernel(*[as_dtype(each, dtype) for each in operands]), out)
