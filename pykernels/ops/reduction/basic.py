"""Sums, products, extremes and truth tests along axes.

`axis` is one axis, a tuple of them, or None for all, and `keepdims` leaves them with size 1.
"""

import numpy.typing as npt

from ...dtypes import BOOL, FLOAT32, INT64, UINT8, Shape
from ...graph.node import Node
from ...primitives import binary, reduction
from ...primitives.comparison import select
from ...primitives.elementwise import Elementwise
from ...primitives.reduction import Reducer, reduce
from ...primitives.unary import cast
from ..array import Array, ArrayLike
from ..checks import AxisLike, to_axis
from ..conversion import asarray, to_node, unrounded
from ..promotion import Out, deliver, into
from .arguments import (
    accumulated,
    check_not_empty,
    check_reduces,
    reduced_axes,
    to_mask,
    total,
)

_FOLDS: dict[str, tuple[Reducer, Elementwise, int | None]] = {
    "sum": (reduction.SUM, binary.add, 0),
    "prod": (reduction.PROD, binary.multiply, 1),
    "any": (reduction.MAX, binary.maximum, 0),
    "all": (reduction.MIN, binary.minimum, 1),
    "max": (reduction.MAX, binary.maximum, None),
    "min": (reduction.MIN, binary.minimum, None),
}


def _fold(
    name: str,
    x: Node,
    axes: Shape,
    keepdims: bool,
    initial: ArrayLike | None,
    where: ArrayLike,
    out: Out = None,
) -> Array:
    reducer, combine, identity = _FOLDS[name]
    check_reduces(name, reducer, x)
    start = None if initial is None else to_node(initial, x.dtype)
    if start is not None and start.shape:
        raise ValueError(f"{name}: initial must be one number, but its shape is {start.shape}")
    neutral = start if identity is None else identity
    if neutral is None:
        check_not_empty(name, x, axes)
    if (mask := to_mask(name, where, x)) is not None:
        if neutral is None:
            raise ValueError(f"{name} has no value for no elements, so where= needs initial=")
        x = select(mask, x, neutral)
    if reducer is reduction.PROD:
        reducer = reduction.product_for(x.dtype)
    if reducer is reduction.SUM:
        result = total(x, axes, bool(keepdims))
    else:
        result = reduce(x, reducer=reducer, axes=axes, keepdims=bool(keepdims))
    return deliver(result if start is None else combine(result, start), out)


def sum(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The sum. Booleans and integers are added in 64 bits."""
    node = x._node if type(x) is Array else to_node(unrounded(x, dtype))
    axes = reduced_axes("sum", axis, node)
    is_usual = node.dtype is FLOAT32 and dtype is out is initial is None and where is True
    if is_usual:
        return Array(reduce(node, reducer=reduction.SUM, axes=axes, keepdims=bool(keepdims)))
    return _fold("sum", accumulated(node, dtype, out), axes, keepdims, initial, where, out)


def prod(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The product. Booleans and integers are multiplied in 64 bits."""
    node = accumulated(to_node(unrounded(x, dtype)), dtype, out)
    return _fold("prod", node, reduced_axes("prod", axis, node), keepdims, initial, where, out)


def max(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The largest element; NaN if there is one."""
    node = to_node(x)
    return _fold("max", node, reduced_axes("max", axis, node), keepdims, initial, where, out)


def min(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The smallest element; NaN if there is one."""
    node = to_node(x)
    return _fold("min", node, reduced_axes("min", axis, node), keepdims, initial, where, out)


def ptp(x: ArrayLike, /, axis: AxisLike = None, out: Out = None, keepdims: bool = False) -> Array:
    """The largest element less the smallest."""
    x = asarray(x)
    return into(out, max(x, axis, keepdims=keepdims) - min(x, axis, keepdims=keepdims))


def any(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """Whether any element is true, or not zero."""
    node = to_node(x, BOOL)
    return _fold("any", node, reduced_axes("any", axis, node), keepdims, None, where, out)


def all(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """Whether every element is true, or not zero."""
    node = to_node(x, BOOL)
    return _fold("all", node, reduced_axes("all", axis, node), keepdims, None, where, out)


def count_nonzero(x: ArrayLike, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """How many elements are true, or not zero."""
    node = cast(to_node(x, BOOL), INT64)
    return _fold("sum", node, reduced_axes("count_nonzero", axis, node), keepdims, None, True)


def _position(name: str, reducer: Reducer, x: ArrayLike, axis: int | None, keepdims: bool) -> Array:
    node = to_node(x)
    if axis is not None and type(axis) is not int:
        axis = to_axis(name, axis, node.ndim)
    axes = reduced_axes(name, axis, node)
    check_not_empty(name, node, axes)
    node = cast(node, UINT8) if node.dtype == BOOL else node
    check_reduces(name, reducer, node)
    return Array(cast(reduce(node, reducer=reducer, axes=axes, keepdims=bool(keepdims)), INT64))


def argmax(
    x: ArrayLike, /, axis: int | None = None, out: Out = None, *, keepdims: bool = False
) -> Array:
    """Where the first largest element or the first NaN is; with no axis, in the flattened array."""
    return into(out, _position("argmax", reduction.ARGMAX, x, axis, keepdims))


def argmin(
    x: ArrayLike, /, axis: int | None = None, out: Out = None, *, keepdims: bool = False
) -> Array:
    """Where the first least element or the first NaN is; with no axis, in the flattened array."""
    return into(out, _position("argmin", reduction.ARGMIN, x, axis, keepdims))


amax, amin = max, min  # NumPy's other spellings
