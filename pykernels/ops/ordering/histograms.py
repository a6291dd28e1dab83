"""Counting elements, or summing their weights, by bin."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...dtypes import BOOL, FLOAT32, FLOAT64, INT64, UINT8, UINT32, WIDE, DType, HostArray
from ...primitives.core import check_size, constant
from ...primitives.counting import bin_numbers, count_keys, equal_bins
from ...primitives.faults import depending_on
from ...primitives.small_integers import narrowed
from ..array import Array, ArrayLike
from ..checks import check_real
from ..conversion import asarray
from ..creation import arange
from ..elementwise import ceil, isfinite, where
from ..faults import refuse_where
from ..manipulation.rows import scatter_rows
from ..promotion import common_dtype
from ..reduction import basic
from .exact import float_for, is_untyped, to_exact
from .searching import search_row, to_edges

Range: TypeAlias = Sequence[float] | None


def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0) -> Array:
    """How often each integer from 0 up occurs in a 1-D array, or the sum of its weights.

    It reads back the least and the greatest element, which sets the result's length.
    """
    values, minlength = asarray(x), operator.index(minlength)
    if values.ndim != 1:
        raise ValueError(f"bincount: x must be 1-D, but has shape {values.shape}")
    if values.size and values.dtype.kind not in "biu":
        raise TypeError(f"bincount counts integers, not {values.dtype}; histogram takes floats")
    if minlength < 0:
        raise ValueError(f"bincount: minlength cannot be negative, but is {minlength}")
    amounts = _to_weights("bincount", weights, values)
    if amounts is not None and amounts.dtype.kind == "c":
        raise TypeError(f"bincount: the weights must be real numbers, not {amounts.dtype}")
    if values.size and values.dtype.kind == "i" and (least := int(basic.min(values))) < 0:
        raise ValueError(f"bincount: x cannot hold negative numbers, but holds {least}")
    size = max(int(basic.max(values)) + 1 if values.size else 0, minlength)
    return _tally_all(values, size, None if amounts is None else amounts.astype(float_for(amounts)))


def histogram(
    x: ArrayLike,
    /,
    bins: int | ArrayLike = 10,
    range: Range = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """The count in each bin, and the edges. A bin holds its left edge; the last holds both.

    `bins` is a number of equal bins over `range`, by default that of the data; or rising edges.
    """
    values = asarray(to_exact(x))
    check_real("histogram", values.dtype)
    amounts = _to_weights("histogram", weights, values)
    binned = _bin("histogram", values, bins, range, float_for(x), _numeric(values).dtype)
    counts = _tally_all(binned.numbers, binned.edges.size - 1, amounts)
    return counts / binned.widths() / basic.sum(counts) if density else counts, binned.edges


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    /,
    bins: Any = 10,
    range: Sequence[Range] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array, Array]:
    """The counts of points as floats, with x along the first axis; and the edges in x and in y.

    `bins` is as in `histogram`, for both axes or as a pair. `range` is a pair of ranges.
    """
    xs, ys = asarray(to_exact(x)), asarray(to_exact(y))
    check_real("histogram2d", xs.dtype, ys.dtype)
    if xs.ndim != 1 or xs.shape != ys.shape:
        raise ValueError(
            f"histogram2d: x and y must be 1-D and of one length, not {xs.shape} and {ys.shape}"
        )
    amounts = _to_weights("histogram2d", weights, xs)
    is_pair = getattr(bins, "ndim", 1) and hasattr(bins, "__len__") and len(bins) == 2
    x_bins, y_bins = bins if is_pair else (bins, bins)
    x_range, y_range = (None, None) if range is None else range
    common, real = common_dtype(xs._node, ys._node), float_for(x, y)
    xs, ys = (each.astype(common) if np.can_cast(each.dtype, common) else each for each in (xs, ys))
    rows = _bin("histogram2d", xs, x_bins, x_range, real, FLOAT64)
    columns = _bin("histogram2d", ys, y_bins, y_range, real, FLOAT64)
    areas = rows.widths()[:, None] * columns.widths()
    height, width = areas.shape
    row, column = rows.numbers.astype(UINT32), columns.numbers.astype(UINT32)
    cells = where((row < height) & (column < width), row * width + column, areas.size)
    dtype = float_for(x, y, amounts)
    counts = _tally_all(cells, areas.size, None if amounts is None else amounts.astype(dtype))
    counts = counts.reshape(areas.shape).astype(dtype)
    return counts / areas / basic.sum(counts) if density else counts, rows.edges, columns.edges


def tally(numbers: Array, bins: int, weights: Array | None) -> Array:
    """In each row, the count of each number below `bins`, or the sum of its weights."""
    keys, rows = numbers.astype(UINT32), len(numbers)
    check_size((rows, bins))
    if weights is None:
        return Array(count_keys(keys._node, bins=bins))
    if rows > 1:
        starts = arange(rows, dtype=UINT32)[:, None] * bins
        keys = where(keys < bins, keys + starts, rows * bins)
    return scatter_rows(Array(constant(0, (rows, bins), weights.dtype)), keys, weights, 2, "add")


def _tally_all(numbers: Array, bins: int, weights: Array | None) -> Array:
    totals = tally(numbers.reshape(1, numbers.size), bins, weights)[0]
    return totals.astype(INT64) if weights is None else totals.copy()


class _Binned(NamedTuple):
    numbers: Array  # each element's bin, which is out of range if it has none
    edges: Array
    widths: Callable[[], Array]


def _bin(
    operation: str, values: Array, bins: Any, span: Range, real: DType, spaced_as: DType
) -> _Binned:
    """Doubles that the caller did not give are returned as `real`.

    Equal bins over a given range have the edges that NumPy gives to data of the dtype `spaced_as`.
    """
    edges: Array | HostArray
    if not (is_count := _is_count(operation, bins)):
        edges = to_edges(operation, bins)
        message = f"{operation}: the edges must rise monotonically"
        if not edges.size:
            raise ValueError(f"{message}, but there are none")
        edges = refuse_where(edges[:-1] > edges[1:], edges, ValueError, message)
        numbers = _bin_numbers(operation, edges, values)
    elif span is None and values.size:
        numbers, edges = _bin_over_own_range(operation, _numeric(values), operator.index(bins))
    else:
        ends = (0, 1) if span is None else _to_range(operation, span)
        edges = np.histogram_bin_edges(np.empty(0, spaced_as), bins, ends)
        edges = asarray(edges) if edges.dtype == values.dtype == FLOAT32 else edges
        numbers = _equal_bin_numbers(operation, edges, values)
    is_double = edges.dtype == FLOAT64
    dtype = real if is_double and (is_count or is_untyped(bins)) else edges.dtype

    def widths() -> Array:
        steps = _numeric(edges)[1:] - _numeric(edges)[:-1]
        return asarray(steps, FLOAT64 if dtype == FLOAT64 else real)

    return _Binned(numbers, asarray(edges, dtype, copy=True), widths)


def _bin_over_own_range(operation: str, values: Array, bins: int) -> tuple[Array, Array]:
    """Each element's bin, and the edges. Those of integers are doubles, as in NumPy."""
    values = Array(narrowed(values._node))
    values = values.astype(FLOAT64) if values.dtype in WIDE else values
    low, high = basic.min(values).reshape(1), basic.max(values).reshape(1)
    if values.dtype.kind != "f":
        edges = _equal_edges(low.astype(FLOAT64), high.astype(FLOAT64), bins)
        numbers = _bin_numbers(operation, ceil(edges).astype(values.dtype), values)
        return where(low == high, bins // 2, numbers), edges
    edges = _equal_edges(low, high, bins)
    numbers = _equal_bin_numbers(operation, edges, values)
    message = f"{operation}: the data's range is not finite; give a range"
    edges = refuse_where(~isfinite(edges[0]), edges, ValueError, message)
    return Array(depending_on(edges._node.checks, numbers._node)), edges


def _equal_edges(low: Array, high: Array, bins: int) -> Array:
    """With the very roundings of NumPy's. The first is not finite unless the range is."""
    if low.dtype is FLOAT32:
        return Array(equal_bins(low[0]._node, high[0]._node, bins=bins))
    low, high = where(low == high, low - 0.5, low), where(low == high, high + 0.5, high)
    places = arange(bins + 1)
    return where(places == bins, high, places.astype(low.dtype) * ((high - low) / bins) + low)


def _equal_bin_numbers(operation: str, edges: Array | HostArray, values: Array) -> Array:
    if isinstance(edges, Array) and edges.dtype is values.dtype is FLOAT32:
        return Array(bin_numbers(edges._node, values._node))
    return _bin_numbers(operation, edges, values)


def _bin_numbers(operation: str, edges: Array | HostArray, values: Array) -> Array:
    is_beyond = search_row(operation, edges[-1:], values, "left")
    return search_row(operation, edges[:-1], values, "right") + is_beyond - 1


def _numeric(values: Any) -> Any:
    return values.astype(UINT8) if values.dtype == BOOL else values


def _is_count(operation: str, bins: Any) -> bool:
    if isinstance(bins, str):
        raise ValueError(
            f"{operation}: estimators such as {bins!r} are not supported; give a count"
        )
    if bins.ndim if isinstance(bins, Array) else np.ndim(bins):
        return False
    if operator.index(bins) < 1:
        raise ValueError(f"{operation}: the number of bins must be positive, but is {bins}")
    return True


def _to_range(operation: str, span: Sequence[Any]) -> tuple[Any, Any]:
    """Ends that are on the GPU are read, as they would be by `float()`."""
    low, high = (end.numpy()[()] if isinstance(end, Array) else end for end in span)
    if not (np.isfinite(low) and np.isfinite(high) and low <= high):
        raise ValueError(f"{operation}: the range must be finite and rise, but is {low} to {high}")
    return low, high


def _to_weights(operation: str, weights: ArrayLike | None, values: Array) -> Array | None:
    amounts = None if weights is None else asarray(weights)
    if amounts is not None and amounts.shape != values.shape:
        raise ValueError(
            f"{operation}: the weights have shape {amounts.shape}, but the data has {values.shape}"
        )
    return amounts
