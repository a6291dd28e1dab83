"""Python's numbers as the arguments of functions that NumPy cannot work out for us on the host."""

from collections.abc import Callable

import numpy as np

from ...defaults import default_float
from ...dtypes import COMPLEX128, FLOAT64
from ...graph.node import Node
from ...primitives.unary import cast
from ..array import Array, ArrayLike
from ..conversion import to_node
from ..promotion import Operand, as_dtype, call_like, kind_of, to_operand


def with_all_digits(x: ArrayLike) -> Node:
    """As `to_node`, but a Python float is a double."""
    operand = to_operand(x)
    return to_node(x) if operand.__class__ is int else _as_double(operand)


def as_inexact(x: ArrayLike) -> Node:
    """As `with_all_digits`, with floats for integers."""
    node = _as_double(to_operand(x))
    return node if node.dtype.kind in "fc" else cast(node, default_float())


def each_result(
    ufunc: np.ufunc, first: Callable[[Node], Node], second: Callable[[Node], Node], x: ArrayLike
) -> tuple[Array, Array]:
    """`call_like` for a ufunc with two results."""
    if isinstance(operand := to_operand(x), Node):
        return call_like(ufunc, first, Array(operand)), call_like(ufunc, second, Array(operand))
    return Array(first(node := _as_double(operand))), Array(second(node))


def _as_double(operand: Operand) -> Node:
    if isinstance(operand, Node):
        return operand
    return as_dtype(operand, COMPLEX128 if kind_of(operand) is complex else FLOAT64)
