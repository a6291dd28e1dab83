"""Finding places in sorted arrays."""

import math
from typing import TypeVar

import numpy as np

from ...dtypes import (
    BOOL,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    UINT8,
    UINT32,
    UINT64,
    DType,
    HostArray,
    complex_for,
)
from ...primitives import search
from ...primitives.gather import take
from ...primitives.small_integers import narrowed
from ..array import Array, ArrayLike
from ..checks import check_choice, check_real
from ..conversion import asarray
from ..elementwise import isnan, where
from ..elementwise.differences import half_difference, interpolate
from ..elementwise.logic import pick
from ..faults import refuse_where
from ..manipulation.indices import to_indices
from ..manipulation.joining import concatenate
from ..precision import float_for, to_exact
from ..promotion import needs_doubles
from .exact import holds, nearest, rounded_one_way, to_comparable
from .sorting import argsort, sort

_Values = TypeVar("_Values", Array, HostArray)

_SIDES = ("left", "right")
_SEARCHED_AS = {BOOL: UINT8, FLOAT16: FLOAT32}


def searchsorted(
    a: ArrayLike, v: ArrayLike, /, side: str = "left", sorter: ArrayLike | None = None
) -> Array:
    """Where each of `v` belongs in the sorted 1-D `a`: "left" or "right" of any equal elements.

    If `a` is not sorted, `sorter` gives the indices that sort it. Values are compared exactly,
    whatever their dtypes, and Python's floats keep all their digits.
    """
    row = to_exact(a)
    if row.ndim != 1:
        raise ValueError(f"searchsorted: the sorted array must be 1-D, but has shape {row.shape}")
    if sorter is not None:
        order = to_indices("searchsorted", sorter, row.size, 0)
        if order.shape != row.shape:
            raise ValueError(f"searchsorted: the sorter has shape {order.shape}, not {row.shape}")
        row = Array(take(asarray(row)._node, order, 0))
    return search_row("searchsorted", row, to_exact(v), side).astype(INT64)


def digitize(x: ArrayLike, /, bins: ArrayLike, right: bool = False) -> Array:
    """The number of each element's bin, among edges that rise or fall.

    A bin holds its lower edge, or with `right` its upper one.
    """
    edges, values = to_edges("digitize", bins), to_exact(x)
    check_real("digitize", values.dtype)
    side = "left" if right else "right"
    does_both = (edges[:-1] > edges[1:]).any() & (edges[:-1] < edges[1:]).any()
    message = "digitize: the bins must rise or fall monotonically"
    edges = refuse_where(does_both, edges, ValueError, message)
    if isinstance(edges, Array):
        falls = edges[0] > edges[-1] if edges.size else False
        places = search_row("digitize", where(falls, edges[::-1], edges), values, side)
        places = pick(falls, edges.size - places, places)
    elif np.any(edges[:-1] > edges[1:]):
        places = edges.size - search_row("digitize", edges[::-1], values, side)
    else:
        places = search_row("digitize", edges, values, side)
    return places.astype(INT64)


def isin(element: ArrayLike, test_elements: ArrayLike, /, *, invert: bool = False) -> Array:
    """Whether each element equals any of the test elements. NaN equals nothing."""
    values, tests = to_comparable(element, test_elements)
    tests = sort(tests, None)
    first, end = (search_row("isin", tests, values, side) for side in _SIDES)
    is_found = (first < end) & ~isnan(values)
    return ~is_found if invert else is_found


def interp(
    x: ArrayLike,
    /,
    xp: ArrayLike,
    fp: ArrayLike,
    left: ArrayLike | None = None,
    right: ArrayLike | None = None,
) -> Array:
    """Interpolate linearly between the points (xp, fp), where xp rises.

    Beyond them the result is `left` or `right`, by default the nearest of `fp`.
    """
    real = float_for(x, xp, fp)
    x, xp = to_comparable(x, xp)
    fp = asarray(fp, complex_for(real) if to_exact(fp).dtype.kind == "c" else real)
    if xp.ndim != 1 or xp.shape != fp.shape or not xp.size:
        raise ValueError(
            f"interp: xp and fp must be 1-D, not empty and of one length, but have shapes "
            f"{xp.shape} and {fp.shape}"
        )
    shape, x = x.shape, x.reshape(-1)  # a float64 with no axes would count as a Python float
    passed = search_rows("interp", xp, x, "right")
    x0, y0, x1, y1 = (
        Array(take(points._node, places._node, 0))
        for places in (passed - 1, passed)
        for points in (xp, fp)
    )
    is_between = (passed > 0) & (passed < xp.size)
    width, *parts = _distances(x0, x, x1, real)
    width = where(is_between, width, 1)
    done, left_over = (
        (where(is_between, part, beyond) / width).astype(real)
        for part, beyond in zip(parts, (0, 1), strict=True)
    )
    y = interpolate(y0, y1, done, left_over)
    y = where(passed == 0, fp[0] if left is None else asarray(left, fp.dtype), y)
    y = where(x > xp[-1], fp[-1] if right is None else asarray(right, fp.dtype), y)
    return Array(pick(isnan(x), math.nan, y).reshape(shape)._node)


def _distances(start: Array, x: Array, stop: Array, dtype: DType) -> list[Array]:
    """In proportion: from start to stop, and the two parts into which `x` cuts that."""
    start, x, stop = (Array(narrowed(each._node)) for each in (start, x, stop))
    pairs = ((stop, start), (x, start), (stop, x))
    if x.dtype.kind != "f" and start.dtype.kind != "f":
        held = UINT64 if max(x.itemsize, start.itemsize) > 4 else UINT32
        return [(a.astype(held) - b.astype(held)).astype(dtype) for a, b in pairs]
    is_double = FLOAT64 in (x.dtype, start.dtype)
    if is_double or needs_doubles([x._node, start._node], dtype, is_exact=True):
        dtype = FLOAT64
    return [half_difference(a.astype(dtype), b.astype(dtype)) for a, b in pairs]


def to_edges(operation: str, bins: ArrayLike) -> Array | HostArray:
    edges = to_exact(bins)
    if edges.ndim != 1:
        raise ValueError(f"{operation}: the edges must be 1-D, but have shape {edges.shape}")
    if edges.dtype.kind == "c":
        raise TypeError(f"{operation}: the edges must be real numbers, not {edges.dtype}")
    return edges


def search_row(
    operation: str, row: Array | HostArray, values: Array | HostArray, side: str
) -> Array:
    """Places in one row, as int32.

    Host data is rounded to the other side's dtype, in the direction that changes no comparison.
    """
    check_choice(operation, "the side", side, _SIDES)
    if "c" in (row.dtype.kind, values.dtype.kind):
        return _search_complex(asarray(row), asarray(values), side)
    is_left = side == "left"
    if not isinstance(row, Array):
        values = _searchable(asarray(values))
        near, is_lost = rounded_one_way(_searchable(row), values.dtype, upwards=not is_left)
        places = search_rows(operation, asarray(near[~is_lost]), values, side)
        return places + int(is_lost.sum()) if is_left and is_lost.any() else places
    if isinstance(values, Array):
        return search_rows(operation, row, values, side)
    row = _searchable(row)
    near, is_lost = rounded_one_way(_searchable(values), row.dtype, upwards=is_left)
    places = search_rows(operation, row, asarray(near), side)
    return pick(is_lost, row.size if is_left else 0, places) if is_lost.any() else places


def search_rows(operation: str, rows: Array, values: Array, side: str) -> Array:
    """Search one row for all values, or each row for its own. Mixed dtypes compare exactly."""
    check_choice(operation, "the side", side, _SIDES)
    check_real(operation, rows.dtype, values.dtype)
    rows, values = _searchable(rows), _searchable(values)

    def places(needles: Array, side: str) -> Array:
        return Array(search.searchsorted(rows._node, needles._node, side=side))

    if holds(values.dtype, rows.dtype) and rows.size <= values.size:
        rows = rows.astype(values.dtype)
    if holds(rows.dtype, values.dtype):
        return places(values.astype(rows.dtype), side)
    near, is_above, is_below = nearest(values, rows.dtype)
    goes_right = is_above if side == "left" else ~is_below
    return pick(goes_right, places(near, "right"), places(near, "left"))


def _search_complex(row: Array, values: Array, side: str) -> Array:
    """A value's rank among both arrays, less its rank among the values."""
    dtype = np.result_type(row.dtype, values.dtype)
    row, needles = row.astype(dtype), values.astype(dtype).reshape(-1)
    both, first = ([needles, row], 0) if side == "left" else ([row, needles], row.size)
    ranks = argsort(argsort(concatenate(both)))[first : first + needles.size]
    return Array((ranks - argsort(argsort(needles))).astype(INT32).reshape(values.shape)._node)


def _searchable(x: _Values) -> _Values:
    if isinstance(x, Array):
        x = Array(narrowed(x._node))
    return x.astype(_SEARCHED_AS.get(x.dtype, x.dtype), copy=False)
