"""Rounding to whole numbers and to decimal places."""

import operator

import numpy as np

from ...dtypes import BOOL, COMPLEX64, FLOAT32, INTEGER_RANGES
from ...graph.node import Node
from ...kernels import binary, comparison, unary
from ..array import Array, ArrayLike
from ..conversion import to_node
from ..promotion import call_like, promote_for, to_operand


def floor(x: ArrayLike, /) -> Array:
    """Round down."""
    return call_like(np.floor, unary.floor, x)


def ceil(x: ArrayLike, /) -> Array:
    """Round up."""
    return call_like(np.ceil, unary.ceil, x)


def trunc(x: ArrayLike, /) -> Array:
    """Round towards zero."""
    return call_like(np.trunc, unary.trunc, x)


def rint(x: ArrayLike, /) -> Array:
    """Round to the nearest whole number, and halves to the even one."""
    return call_like(np.rint, unary.rint, x)


def round(x: ArrayLike, /, decimals: int = 0) -> Array:
    """Round to some decimal places, and halves to even. Negative places are tens, hundreds..."""
    node, decimals = to_node(x), operator.index(decimals)
    if node.dtype == COMPLEX64:
        parts = (_round_floats(part(node), decimals) for part in (unary.real, unary.imag))
        return Array(binary.make_complex(*parts))
    if node.dtype == FLOAT32:
        return Array(_round_floats(node, decimals))
    if decimals >= 0:
        return Array(node)
    if node.dtype == BOOL:
        raise TypeError(f"round: booleans cannot be rounded to {decimals} decimals")
    return _round_integers(Array(node), 10 ** min(-decimals, 10))


def _round_floats(x: Node, decimals: int) -> Node:
    if decimals == 0:
        return unary.rint(x)
    # Float32 holds no larger power of ten, and no digits beyond it.
    scale = 10.0 ** min(abs(decimals), 38)
    if decimals < -38:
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


def modf(x: ArrayLike, /) -> tuple[Array, Array]:
    """The fractional and the whole part, each with the sign of x."""
    (node,) = promote_for(np.modf, to_operand(x))
    whole = unary.trunc(node)
    fraction = comparison.select(unary.isinf(node), 0.0, binary.subtract(node, whole))
    return Array(binary.copysign(fraction, node)), Array(whole)
