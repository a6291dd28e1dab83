"""Reductions and scans."""

import functools
import math
from collections.abc import Callable

from ..ops import reduction
from ..ops.array import Array
from ..ops.checks import AxisLike, to_axis
from ..ops.conversion import to_inexact
from ..ops.reduction.cumulative import running
from ..ops.reduction.ignoring_nan import replace_nan
from .narrowing import accumulator
from .registry import builtin


def _register_reduction(name: str, function: Callable[..., Array]) -> None:
    @builtin(name)
    def run(x: Array, *, axis: AxisLike = None, keep_dims: bool = False) -> Array:
        return function(x, axis, keepdims=keep_dims)


def _total(function: Callable[..., Array], x: Array, axis: AxisLike, *, keepdims: bool) -> Array:
    return function(x, axis, accumulator(x) if x.dtype.kind in "biu" else None, keepdims=keepdims)


def _register_scan(name: str, *, is_product: bool) -> None:
    @builtin(name)
    def run(x: Array, *, axis: int = 0, exclusive: bool = False, reverse: bool = False) -> Array:
        axis = to_axis(name, axis, x.ndim)
        x = x.astype(accumulator(x), copy=False)
        return running(x, axis, is_product=is_product, exclusive=exclusive, reverse=reverse)


_register_reduction("All", reduction.all)
_register_reduction("Any", reduction.any)
_register_reduction("Mean", lambda x, axis, **kept: reduction.mean(to_inexact(x), axis, **kept))
_register_reduction("Min", reduction.min)
_register_reduction("Prod", functools.partial(_total, reduction.prod))
_register_reduction("Sum", functools.partial(_total, reduction.sum))
_register_scan("Cumprod", is_product=True)
_register_scan("Cumsum", is_product=False)


@builtin("Max")
def maximum(x: Array, *, reduction_indices: AxisLike = None, keep_dims: bool = False) -> Array:
    return reduction.max(x, reduction_indices, keepdims=keep_dims)


@builtin("ArgMax")
def arg_max(x: Array, *, axis: int = 0) -> Array:
    """It passes over NaN."""
    return reduction.argmax(replace_nan(x, -math.inf), axis)


@builtin("ArgMin")
def arg_min(x: Array, *, axis: int = 0) -> Array:
    """It passes over NaN."""
    return reduction.argmin(replace_nan(x, math.inf), axis)
