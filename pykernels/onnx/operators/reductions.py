"""Reductions and running totals."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import pykernels as pk

from ...dtypes import Shape
from ...ops.checks import to_axes, to_axis
from .elementwise import divide
from .layout import in_order, memory_order, restore_order
from .registry import Folding, Host, Value, one, operator

# Of the module, a value and axes. It keeps the axes.
_Reducer = Callable[[Any, Value, Shape], Value]


def reduce_keeping_axes(reducer: _Reducer, x: Value, axes: Shape, xp: Any = pk) -> Value:
    order = memory_order(x)
    result = reducer(xp, in_order(x, order), tuple(sorted(map(order.index, axes))))
    return restore_order(result.astype(x.dtype, copy=False), order)


def _reduce(
    reducer: _Reducer,
    x: Value,
    axes: Host = None,
    *,
    xp: Any,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Value:
    if axes in (None, []):
        axes = () if noop_with_empty_axes else None
    axes = to_axes("reduce", axes, x.ndim)
    result = reduce_keeping_axes(reducer, x, axes, xp)
    return result if keepdims else xp.squeeze(result, axes)


def total(xp: Any, x: Value, axes: Shape) -> Value:
    return xp.sum(x, axes, x.dtype, keepdims=True)


def norm(xp: Any, x: Value, axes: Shape, order: int = 2) -> Value:
    return xp.linalg.vector_norm(
        x if xp is pk else x.astype(float), axis=axes, keepdims=True, ord=order
    )


def mean(xp: Any, x: Value, axes: Shape) -> Value:
    if x.dtype.kind == "f":
        return xp.mean(x, axes, float, keepdims=True)
    sums = total(xp, x, axes)
    return divide(sums, xp.asarray(math.prod(x.shape[axis] for axis in axes), sums.dtype), xp=xp)


def largest(xp: Any, x: Value, axes: Shape) -> Value:
    return xp.max(x, axes, keepdims=True, **_identity(x, is_highest=False))


def _smallest(xp: Any, x: Value, axes: Shape) -> Value:
    return xp.min(x, axes, keepdims=True, **_identity(x, is_highest=True))


def _identity(x: Value, is_highest: bool) -> dict[str, Any]:
    """ONNX gives the extreme of nothing a value."""
    if x.size:
        return {}
    if x.dtype.kind in "iu":
        return {"initial": np.iinfo(x.dtype).max if is_highest else np.iinfo(x.dtype).min}
    return {"initial": is_highest if x.dtype.kind == "b" else math.inf if is_highest else -math.inf}


_REDUCERS: dict[str, _Reducer] = {
    "ReduceL1": lambda xp, x, axes: total(xp, abs(x), axes),
    "ReduceL2": norm,
    "ReduceLogSum": lambda xp, x, axes: xp.log(total(xp, x, axes)),
    "ReduceMax": largest,
    "ReduceMean": mean,
    "ReduceMin": _smallest,
    "ReduceProd": lambda xp, x, axes: xp.prod(x, axes, x.dtype, keepdims=True),
    "ReduceSum": total,
    "ReduceSumSquare": lambda xp, x, axes: total(xp, x * x, axes),
}
for _name, _reducer in _REDUCERS.items():
    operator(_name, folds=Folding.SMALL)(functools.partial(_reduce, _reducer))
operator("ReduceLogSumExp")(
    functools.partial(_reduce, lambda xp, x, axes: pk.nn.logsumexp(x, axes, keepdims=True))
)


def _find(
    finder: Callable[..., Value],
    x: Value,
    *,
    axis: int = 0,
    keepdims: int = 1,
    select_last_index: int = 0,
) -> Value:
    searched = pk.flip(x, axis) if select_last_index else x
    found = finder(searched, axis, keepdims=bool(keepdims)).astype(pk.int64, copy=False)
    return x.shape[axis] - 1 - found if select_last_index else found


operator("ArgMax")(functools.partial(_find, pk.argmax))
operator("ArgMin")(functools.partial(_find, pk.argmin))


def _accumulate(
    scan: Callable[..., Value], x: Value, axis: Host, *, exclusive: int = 0, reverse: int = 0
) -> Value:
    axis = to_axis("a running total", one(axis), x.ndim)
    terms = pk.flip(x, axis) if reverse else x
    result = scan(terms, axis=axis, dtype=x.dtype, include_initial=bool(exclusive))
    result = result[(*[slice(None)] * axis, slice(x.shape[axis]))]
    return pk.flip(result, axis) if reverse else result


operator("CumSum")(functools.partial(_accumulate, pk.cumulative_sum))
operator("CumProd")(functools.partial(_accumulate, pk.cumulative_prod))
