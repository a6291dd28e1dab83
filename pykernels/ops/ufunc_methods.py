"""`pk.add.reduce` and its like. Each takes the function, and then NumPy's arguments."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from ..defaults import requested
from ..dtypes import BOOL, INT32, INT64, UINT64, DType
from . import folds, reduction
from .array import Array, ArrayLike
from .checks import AxisLike, to_axis
from .conversion import as_arrays, asarray, check_is_array, unrounded
from .creation import arange, full
from .elementwise import where as choose
from .manipulation import add_at, broadcast_to, concatenate, moveaxis, ndim, stack
from .manipulation.advanced import Selection
from .manipulation.indexing import is_basic
from .manipulation.indices import as_given, to_places
from .ordering import argsort, searchsorted
from .promotion import Out, common_dtype, into, to_operands
from .reduction.arguments import check_not_empty, dtype_for, reduced_axes, to_mask
from .ufuncs import Ufunc

_REDUCTIONS: dict[str, Callable[..., Array]] = {
    "add": reduction.sum,
    "multiply": reduction.prod,
    "maximum": reduction.max,
    "minimum": reduction.min,
    "fmax": reduction.nanmax,
    "fmin": reduction.nanmin,
    "logical_and": reduction.min,
    "logical_or": reduction.max,
}
_SCANS = {"add": reduction.cumsum, "multiply": reduction.cumprod}
_SCATTERS = {"multiply": "multiply", "maximum": "max", "minimum": "min"}
# Neither the order nor the grouping of their elements matters.
_REORDERABLE = {
    *_REDUCTIONS,
    *("bitwise_and", "bitwise_or", "bitwise_xor", "logical_xor"),
    *("gcd", "hypot", "logaddexp", "logaddexp2"),
}


def outer(function: Ufunc[Any], a: ArrayLike, b: ArrayLike, /, **options: Any) -> Any:
    _check_binary(function, "outer")
    if ndim(a) and ndim(b):
        a, b = as_arrays(a, b)
        a = a.reshape(a.shape + (1,) * b.ndim)
    return function(a, b, **options)


def reduce(
    function: Ufunc[Array],
    array: ArrayLike,
    axis: AxisLike = 0,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    name, x = _prepared(function, "reduce", array, dtype, out)
    axes = reduced_axes(name, axis, x._node)
    count = math.prod(x.shape[each] for each in axes)
    identity = getattr(np, function.__name__).identity
    if initial is None and identity is not None and (where is not True or not count):
        initial = np.asarray(identity).astype(x.dtype)
    if function.__name__ in _REDUCTIONS:
        options = {"dtype": x.dtype} if function.__name__ in _SCANS else {}
        return _REDUCTIONS[function.__name__](
            x, axes, out=out, keepdims=keepdims, initial=initial, where=where, **options
        )
    is_reorderable = function.__name__ in _REORDERABLE
    if len(axes) > 1 and not is_reorderable:
        raise ValueError(f"{name} depends on the order of its elements, so it takes one axis")
    kept = tuple(size for each, size in enumerate(x.shape) if each not in axes)

    def as_lines(values: Array) -> Array:
        return moveaxis(values, axes, range(len(axes))).reshape(count, *kept)

    lines, mask = as_lines(x), to_mask(name, where, x._node)
    if initial is None and mask is not None:
        raise ValueError(f"{name} has no value for no elements, so where= needs initial=")
    if is_reorderable:
        neutral = asarray(np.asarray(identity).astype(x.dtype))
        lines = lines if mask is None else choose(as_lines(Array(mask)), lines, neutral)
        start = full((1, *kept), neutral if initial is None else initial, x.dtype)
        total = folds.total_by_pairs(function, concatenate([start, lines]))
    else:
        if initial is None:
            check_not_empty(name, x._node, axes)
        total, lines = (
            (lines[0], lines[1:]) if initial is None else (full(kept, initial, x.dtype), lines)
        )
        chosen = None if mask is None else as_lines(Array(mask))
        for step in folds.steps(name, len(lines)):
            joined = function(total, lines[step], where=True if chosen is None else chosen[step])
            total = joined if chosen is None else choose(chosen[step], joined, total)
    shape = tuple(1 if each in axes else size for each, size in enumerate(x.shape))
    return into(out, Array(total.reshape(shape if keepdims else kept)._node))


def accumulate(
    function: Ufunc[Array],
    array: ArrayLike,
    axis: int = 0,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
) -> Array:
    name, x = _prepared(function, "accumulate", array, dtype, out)
    lines = moveaxis(x, axis := to_axis(name, axis, x.ndim), 0)
    if function.__name__ in _SCANS:
        return _SCANS[function.__name__](x, axis, x.dtype, out)
    if function.__name__ in _REORDERABLE:
        lines = folds.running_by_pairs(function, lines)
    elif x.size:
        lines = stack(list(folds.running_in_turn(name, function, lines)))
    return into(out, moveaxis(lines, 0, axis).copy())


def reduceat(
    function: Ufunc[Array],
    array: ArrayLike,
    indices: ArrayLike,
    axis: int = 0,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
) -> Array:
    name, x = _prepared(function, "reduceat", array, dtype, out)
    lines = moveaxis(x, axis := to_axis(name, axis, x.ndim), 0)
    given = as_given(indices)
    if given.ndim != 1 or given.dtype.kind not in "iu":
        raise TypeError(f"{name} takes a vector of integers, not {given.dtype} of {given.shape}")
    message = f"{name}: index {{}} is out of bounds for axis {axis} with size {len(lines)}"
    starts = Array(to_places(given, 0, len(lines) - 1, IndexError, message))
    stops = concatenate([starts, full(1, len(lines), INT32)])[1:]
    if function.__name__ in _REORDERABLE:
        totals = folds.spans_by_pairs(function, lines, starts, stops)
    else:
        totals = folds.spans_in_turn(name, function, lines, starts, stops)
    return into(out, moveaxis(totals, 0, axis).copy())


def at(function: Ufunc[Array], a: Array, indices: Any, b: ArrayLike | None = None, /) -> None:
    name = f"{function.__name__}.at"
    check_is_array(name, a)
    if function.nout > 1 or (b is None) != (function.nin == 1):
        raise ValueError(f"{name} needs a function of one result, and a value for each operand")
    key = indices if isinstance(indices, tuple) else (indices,)
    others = [] if b is None else [b]
    if is_basic(key):  # none repeats
        target = a[key if ... in key else (*key, ...)]
        function(target, *others, out=target)
        return
    is_same_dtype = b is not None and common_dtype(*to_operands([a.reshape(-1), b])) is a.dtype
    if b is not None and function.__name__ == "add":
        add_at(a, key, b)
    elif is_same_dtype and function.__name__ == "subtract":
        add_at(a, key, -asarray(others[0], a.dtype))
    elif is_same_dtype and function.__name__ in _SCATTERS and a.dtype.kind in "iuf":
        Selection(a, key, name).write(
            asarray(others[0], a.dtype)._node, _SCATTERS[function.__name__]
        )
    else:
        _at_by_sorting(name, function, a, key, others, is_same_dtype)


def _at_by_sorting(
    name: str,
    function: Ufunc[Array],
    a: Array,
    key: tuple[Any, ...],
    others: list[ArrayLike],
    is_same_dtype: bool,
) -> None:
    """Each update works out all that happens to its element, so it does not matter which wins."""
    places = arange(a.size, dtype=INT32).reshape(a.shape)[key]
    if not places.size:
        return
    order = argsort(places, None)
    values = [
        asarray(x, a.dtype if is_same_dtype else None) if ndim(x) or is_same_dtype else x
        for x in others
    ]
    values = [
        folds.rows(broadcast_to(x, places.shape).reshape(-1), order) if isinstance(x, Array) else x
        for x in values
    ]
    places = folds.rows(places.reshape(-1), order)
    starts, stops = (searchsorted(places, places, side).astype(INT32) for side in ("left", "right"))
    flat = a.flatten()
    totals = folds.rows(flat, places)
    if is_same_dtype and function.__name__ in _REORDERABLE:
        function(totals, folds.spans_by_pairs(function, asarray(values[0]), starts, stops), totals)
    else:
        for step in folds.steps(name, int((stops - starts).max())):
            operands = [folds.rows(x, starts + step) if isinstance(x, Array) else x for x in values]
            function(totals, *operands, out=totals, where=starts + step < stops)
    Selection(flat, (places,), mode="drop").write(totals._node)
    a[...] = flat.reshape(a.shape)


def _check_binary(function: Ufunc[Any], method: str) -> str:
    if function.nin != 2 or (function.nout != 1 and method != "outer"):
        raise ValueError(f"{method} needs a function of two arrays, unlike {function.__name__}")
    return f"{function.__name__}.{method}"


def _prepared(
    function: Ufunc[Array], method: str, array: ArrayLike, dtype: npt.DTypeLike | None, out: Out
) -> tuple[str, Array]:
    """The method's name, and the array in a dtype that the function gives back."""
    name, x = _check_binary(function, method), asarray(unrounded(array, dtype))
    dtype = dtype_for(x, dtype, out)
    wanted: DType = x.dtype if dtype is None else requested(dtype)
    if function.__name__.startswith("logical_"):
        wanted = BOOL
    elif dtype is None and function.__name__ in _SCANS and wanted.kind in "biu":
        wanted = UINT64 if wanted.kind == "u" else INT64
    given = function(nothing := full(0, 0, wanted), nothing).dtype
    if given != wanted and (dtype is not None or given is BOOL):
        raise TypeError(f"{name}: {function.__name__} of {wanted} gives {given}, and not {wanted}")
    return name, asarray(x, given)
