"""Rounding to whole numbers and to decimal places."""

import math
import operator

import numpy as np

from ...dtypes import BOOL, FLOAT16, FLOAT32, INTEGER_RANGES
from ...graph.node import Node
from ...primitives import binary, comparison, unary
from ..array import Array, ArrayLike
from ..promotion import Out, call_like, deliver
from ..ufuncs import ufunc
from .numbers import each_result, with_all_digits


@ufunc
def floor(x: ArrayLike, /) -> Array:
    """Round down."""
    return call_like(np.floor, unary.floor, x)


@ufunc
def ceil(x: ArrayLike, /) -> Array:
    """Round up."""
    return call_like(np.ceil, unary.ceil, x)


@ufunc
def trunc(x: ArrayLike, /) -> Array:
    """Round towards zero."""
    return call_like(np.trunc, unary.trunc, x)


@ufunc
def rint(x: ArrayLike, /) -> Array:
    """Round to the nearest whole number, and halves to the even one."""
    return call_like(np.rint, unary.rint, x)


def round(x: ArrayLike, /, decimals: int = 0, out: Out = None) -> Array:
    """Round to some decimal places, and halves to even. Negative places are tens, hundreds..."""
    node, decimals = with_all_digits(x), operator.index(decimals)
    if node.dtype.kind == "c":
        parts = (_round_floats(part(node), decimals) for part in (unary.real, unary.imag))
        return deliver(binary.make_complex(*parts), out)
    if node.dtype.kind == "f":
        return deliver(_round_floats(node, decimals), out)
    if node.dtype == BOOL:
        if decimals:
            raise TypeError(f"round: booleans cannot be rounded to {decimals} decimals")
        return rint(Array(node), out=out)
    if decimals >= 0:
        return deliver(node, out)
    return deliver(_round_integers(Array(node), 10 ** min(-decimals, 20))._node, out)


def _round_floats(x: Node, decimals: int) -> Node:
    if decimals == 0:
        return unary.rint(x)
    most = int(math.log10(np.finfo(x.dtype).max))
    if x.dtype is FLOAT16 and abs(decimals) > most:
        return unary.cast(_round_floats(unary.cast(x, FLOAT32), decimals), FLOAT16)
    # The dtype holds no larger power of ten, and no digits beyond it.
    scale = 10.0 ** min(abs(decimals), most)
    if decimals < -most:
        return binary.multiply(x, 0.0)
    if decimals < 0:
        return binary.multiply(unary.rint(binary.divide(x, scale)), scale)
    scaled = binary.multiply(x, scale)
    return comparison.select(unary.isinf(scaled), x, binary.divide(unary.rint(scaled), scale))


def _round_integers(x: Array, unit: int) -> Array:
    if unit not in INTEGER_RANGES[x.dtype]:
        return x * 0
    count = x // unit
    rounds_up = x - count * unit + (count & 1) > unit // 2
    return (count + rounds_up) * unit


@ufunc
def modf(x: ArrayLike, /) -> tuple[Array, Array]:
    """The fractional and the whole part, each with the sign of x."""
    return each_result(np.modf, _fraction, unary.trunc, x)


def _fraction(x: Node) -> Node:
    fraction = comparison.select(unary.isinf(x), 0.0, binary.subtract(x, unary.trunc(x)))
    return binary.copysign(fraction, x)
