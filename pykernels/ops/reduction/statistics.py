"""Means and variances. Integers never wrap, and keep their digits until the result is rounded."""

import warnings
from typing import Literal, overload

import numpy.typing as npt

from ...defaults import default_float, requested
from ...dtypes import (
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT64,
    INTEGER_RANGES,
    WIDE,
    DType,
    Shape,
    complex_for,
    unsigned_for,
)
from ...graph.node import Node
from ...primitives import binary, statistics, views
from ...primitives.comparison import select
from ...primitives.core import constant
from ...primitives.reduction import MIN, Reducer, reduce
from ...primitives.small_integers import narrowed
from ...primitives.statistics import MEAN_SQUARE, ROOT_MEAN_SQUARE
from ...primitives.unary import cast, imag, real
from ...symbols.sizes import varies
from ..array import Array, ArrayLike
from ..checks import AxisLike
from ..conversion import as_arrays, to_node, unrounded
from ..faults import refuse_where
from ..manipulation.shaping import reshape, transpose
from ..precision import float_for, inexact_dtype
from ..promotion import Out, deliver, promote
from .arguments import count_along, dtype_for, reduced_axes, to_mask, total


def _as_requested(operation: str, given: ArrayLike, dtype: npt.DTypeLike | None) -> Node:
    """Integers stay, until they have been added."""
    if dtype is None:
        return to_node(given)
    x = to_node(unrounded(given, dtype))
    if (wanted := requested(dtype)).kind not in "fc":
        raise TypeError(f"{operation}: dtype must be a float or complex, not {wanted}")
    return x if x.dtype.kind in "biu" and wanted.kind == "f" else to_node(Array(x), wanted)


def _float_of_result(x: Node, dtype: npt.DTypeLike | None, axes: Shape, keepdims: bool) -> DType:
    """For integers. A scalar keeps its digits."""
    is_scalar = len(axes) == x.ndim and not (keepdims and axes) and x.dtype.kind != "b"
    return FLOAT64 if dtype is None and is_scalar else requested(dtype)


def _total(x: Node, axes: Shape, keepdims: bool, dtype: DType | None = None) -> Node:
    """The sum as floats. Integers are added exactly, unless they could pass 64 bits."""
    if x.dtype.kind in "fc":
        return total(x, axes, bool(keepdims))
    x = narrowed(x)
    exact = total(cast(x, FLOAT64 if x.dtype.itemsize == 8 else INT64), axes, bool(keepdims))
    return cast(exact, default_float() if dtype is None else dtype)


def _mean(x: Node, axes: Shape, keepdims: bool, mask: Node | None, dtype: DType) -> Node:
    """`dtype` is the result's, if `x` holds integers."""
    chosen = x if mask is None else select(mask, x, 0)
    if x.dtype.kind in "fc":
        count = None if mask is None else _total(mask, axes, True, _at_least_single(x.dtype))
        return statistics.average(chosen, axes, count, keepdims=bool(keepdims))
    held = _at_least_single(dtype)
    divisor = count_along(x, axes) if mask is None else _total(mask, axes, keepdims, held)
    return cast(binary.divide(_total(chosen, axes, keepdims, held), divisor), dtype)


def _at_least_single(dtype: DType) -> DType:
    """A real float that can hold a count."""
    return FLOAT64 if dtype in WIDE else FLOAT32


def translated(x: Node, axes: Shape, mask: Node | None = None, dtype: DType | None = None) -> Node:
    """Floats with the differences of `x`: large integers are measured from the least of them."""
    if x.dtype.kind in "fc":
        return x
    x = narrowed(x)
    if x.dtype.itemsize >= 4:
        chosen = x if mask is None else select(mask, x, INTEGER_RANGES[x.dtype][-1])
        least = reduce(chosen, reducer=MIN, axes=axes, keepdims=True)
        x = cast(binary.subtract(x, least), unsigned_for(x.dtype))
    return cast(x, default_float() if dtype is None else dtype)


def half_deviations(x: Array, axes: Shape) -> Array:
    return Array(statistics.half_deviations(translated(x._node, axes), axes))


def root_mean_square(x: Array, axes: Shape) -> Array:
    return Array(
        statistics.average(cast(x._node, inexact_dtype(x.dtype)), axes, reducer=ROOT_MEAN_SQUARE)
    )


def _spread(
    reducer: Reducer, x: Node, axes: Shape, keepdims: bool, mask: Node | None, ddof: float
) -> Node:
    """From the deviations themselves: E[x^2] - E[x]^2 would cancel."""
    if x.dtype.kind == "c":
        parts = (_spread(reducer, part(x), axes, keepdims, mask, ddof) for part in (real, imag))
        return (binary.add if reducer is MEAN_SQUARE else binary.hypot)(*parts)
    if x.dtype is FLOAT16:
        return cast(_spread(reducer, cast(x, FLOAT32), axes, keepdims, mask, ddof), FLOAT16)
    count = None if mask is None else _total(mask, axes, True, x.dtype)
    halves = statistics.half_deviations(x, axes, mask, count)
    if count is None and varies(size := count_along(x, axes)):
        count = constant(size, (), x.dtype)
    if count is None:
        quarter: Node | float = max(count_along(x, axes) - ddof, 0) / 4
    else:
        quarter = binary.multiply(binary.maximum(binary.subtract(count, ddof), 0), 0.25)
    return statistics.average(halves, axes, quarter, reducer=reducer, keepdims=bool(keepdims))


def _checked_spread(
    operation: str,
    x: ArrayLike,
    axis: AxisLike,
    dtype: npt.DTypeLike | None,
    out: Out,
    ddof: float,
    keepdims: bool,
    where: ArrayLike,
) -> Array:
    node = _as_requested(operation, x, dtype := dtype_for(x, dtype, out))
    axes = reduced_axes(operation, axis, node)
    if ddof >= count_along(node, axes):
        warnings.warn("Degrees of freedom <= 0 for slice", RuntimeWarning, stacklevel=3)
    reducer = MEAN_SQUARE if operation == "var" else ROOT_MEAN_SQUARE
    mask, held = to_mask(operation, where, node), _float_of_result(node, dtype, axes, keepdims)
    floats = translated(node, axes, mask, _at_least_single(held))
    result = _spread(reducer, floats, axes, keepdims, mask, ddof)
    return deliver(result if dtype is None else cast(result, held), out)


def mean(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """The mean; NaN for no elements. That of a whole array of integers is float64."""
    dtype = dtype if out is None else dtype_for(x, dtype, out)
    node = _as_requested("mean", x, dtype)
    axes = reduced_axes("mean", axis, node)
    if node.size == 0 and count_along(node, axes) == 0:
        warnings.warn("Mean of empty slice", RuntimeWarning, stacklevel=2)
    held = _float_of_result(node, dtype, axes, keepdims)
    return deliver(_mean(node, axes, keepdims, to_mask("mean", where, node), held), out)


def degrees_lost(operation: str, ddof: float, correction: float | None) -> float:
    if correction is not None and ddof != 0:
        raise ValueError(
            f"{operation} takes ddof or correction, but was given both: {ddof} and {correction}"
        )
    return float(ddof if correction is None else correction)


def var(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    correction: float | None = None,
) -> Array:
    """The sum of |x - mean| ** 2, divided by the count less `ddof`, also called `correction`."""
    lost = degrees_lost("var", ddof, correction)
    return _checked_spread("var", x, axis, dtype, out, lost, keepdims, where)


def std(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    correction: float | None = None,
) -> Array:
    """The standard deviation: the square root of `var`."""
    lost = degrees_lost("std", ddof, correction)
    return _checked_spread("std", x, axis, dtype, out, lost, keepdims, where)


@overload
def average(
    x: ArrayLike,
    /,
    axis: AxisLike = ...,
    weights: ArrayLike | None = ...,
    returned: Literal[False] = ...,
    *,
    keepdims: bool = ...,
) -> Array: ...
@overload
def average(
    x: ArrayLike,
    /,
    axis: AxisLike = ...,
    weights: ArrayLike | None = ...,
    *,
    returned: Literal[True],
    keepdims: bool = ...,
) -> tuple[Array, Array]: ...
def average(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Array | tuple[Array, Array]:
    """The weighted mean, and with `returned` the sum of the weights too.

    Weights have the shape of `x`, or of its axes `axis`.
    """
    node = to_node(unrounded(x, float_for(weights)) if isinstance(x, list | tuple) else x)
    axes = reduced_axes("average", axis, node)
    if weights is None:
        result = mean(Array(node), axes, keepdims=keepdims)._node
        scale = constant(count_along(node, axes), (), result.dtype)
    else:
        values, given = as_arrays(Array(node), weights)
        aligned = _aligned_weights(given, node.shape, None if axis is None else axes)
        node, factors = promote(values, aligned)
        if node.dtype.kind not in "fc" or (values.dtype.kind in "biu" and default_float() in WIDE):
            held = _float_of_result(node, None, axes, keepdims)
            held = complex_for(held) if node.dtype.kind == "c" else held
            node, factors = cast(values._node, held), cast(aligned._node, held)
        scale = _total(factors, axes, keepdims)
        means = Array(_weighted_mean(node, factors, axes, bool(keepdims)))
        message = "average: the weights sum to zero"
        result = refuse_where(Array(scale) == 0, means, ZeroDivisionError, message)._node
    if returned:
        return Array(result), Array(views.broadcast(scale, shape=result.shape))
    return Array(result)


def _weighted_mean(x: Node, weights: Node, axes: Shape, keepdims: bool) -> Node:
    """Weights are brought near 1 first, so that no product leaves the range."""
    if weights.size:
        weights, _ = statistics.split_exponent(weights, axes)
    terms = binary.multiply(x, weights)
    if weights.dtype.kind == "c":
        return binary.divide(
            *(statistics.average(each, axes, keepdims=keepdims) for each in (terms, weights))
        )
    return statistics.average(terms, axes, _total(weights, axes, True), keepdims=keepdims)


def _aligned_weights(weights: Array, shape: Shape, axes: Shape | None) -> Array:
    if weights.shape == shape:
        return weights
    if axes is None:
        raise TypeError(f"average: weights of shape {weights.shape} for shape {shape} need an axis")
    if weights.shape != (wanted := tuple(shape[axis] for axis in axes)):
        raise ValueError(
            f"average: weights for axes {axes} of shape {shape} must have shape {wanted}, not "
            f"{weights.shape}"
        )
    in_order = transpose(weights, sorted(range(len(axes)), key=axes.__getitem__))
    return reshape(in_order, [size if axis in axes else 1 for axis, size in enumerate(shape)])
