"""Counting elements, or summing their weights, by bin."""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...dtypes import FLOAT32, INT32, UINT32, HostArray
from ...primitives.core import check_size, constant
from ...primitives.counting import count_keys, equal_bins
from ...primitives.faults import depending_on
from ..array import Array, ArrayLike
from ..checks import check_real
from ..conversion import asarray
from ..creation import arange
from ..elementwise import isnan, where
from ..faults import refuse_where
from ..manipulation.rows import scatter_rows
from ..reduction import basic
from .searching import edges_passed, to_edges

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
        raise TypeError("bincount: the weights must be real numbers, not complex64")
    if values.size and values.dtype == INT32 and (least := int(basic.min(values))) < 0:
        raise ValueError(f"bincount: x cannot hold negative numbers, but holds {least}")
    size = max(int(basic.max(values)) + 1 if values.size else 0, minlength)
    return _tally_all(values, size, None if amounts is None else amounts.astype(FLOAT32))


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
    values = asarray(x)
    amounts = _to_weights("histogram", weights, values)
    edges = bins
    if range is not None and _is_count("histogram", bins):
        ends = _to_range("histogram", range)
        edges = np.histogram_bin_edges(np.empty(0, _numeric(values).dtype), bins, ends)
    binned = _bin("histogram", values, x, edges, None)
    counts = _tally_all(binned.numbers, binned.widths.size, amounts)
    return counts / binned.widths / basic.sum(counts) if density else counts, binned.edges


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    /,
    bins: Any = 10,
    range: Sequence[Range] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array, Array]:
    """The float32 counts of points, with x along the first axis; and the edges in x and in y.

    `bins` is as in `histogram`, for both axes or as a pair. `range` is a pair of ranges.
    """
    xs, ys = asarray(x), asarray(y)
    if xs.ndim != 1 or xs.shape != ys.shape:
        raise ValueError(
            f"histogram2d: x and y must be 1-D and of one length, not {xs.shape} and {ys.shape}"
        )
    amounts = _to_weights("histogram2d", weights, xs)
    is_pair = getattr(bins, "ndim", 1) and hasattr(bins, "__len__") and len(bins) == 2
    x_bins, y_bins = bins if is_pair else (bins, bins)
    x_range, y_range = (None, None) if range is None else range
    rows = _bin("histogram2d", xs, x, x_bins, x_range)
    columns = _bin("histogram2d", ys, y, y_bins, y_range)
    areas = rows.widths[:, None] * columns.widths
    height, width = areas.shape
    row, column = rows.numbers.astype(UINT32), columns.numbers.astype(UINT32)
    cells = where((row < height) & (column < width), row * width + column, areas.size)
    counts = _tally_all(cells, areas.size, None if amounts is None else amounts.astype(FLOAT32))
    counts = counts.reshape(areas.shape).astype(FLOAT32)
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
    return tally(numbers.reshape(1, numbers.size), bins, weights)[0].copy()


class _Binned(NamedTuple):
    numbers: Array  # each element's bin, which is out of range if it has none
    edges: Array
    widths: Array


def _bin(operation: str, values: Array, given: ArrayLike, bins: Any, span: Range) -> _Binned:
    check_real(operation, values.dtype)
    if _is_count(operation, bins):
        if span is None and values.size:
            return _bin_over_own_range(operation, _numeric(values), operator.index(bins))
        ends = (0, 1) if span is None else _to_range(operation, span)
        bins = np.histogram_bin_edges(np.empty(0), bins, ends)
    edges = to_edges(operation, bins, given)
    message = f"{operation}: the edges must rise monotonically"
    if not edges.size:
        raise ValueError(f"{message}, but there are none")
    edges = refuse_where(edges[:-1] > edges[1:], edges, ValueError, message)
    widths = asarray(edges[1:] - edges[:-1], FLOAT32)
    return _Binned(_bin_numbers(operation, edges, values), asarray(bins, copy=True), widths)


def _bin_over_own_range(operation: str, values: Array, bins: int) -> _Binned:
    low, high = basic.min(values), basic.max(values)
    edges, ceilings = map(Array, equal_bins(low._node, high._node, bins=bins))
    numbers = _bin_numbers(operation, ceilings, values)
    if values.dtype == FLOAT32:
        message = f"{operation}: the data's range is not finite; give a range"
        edges = refuse_where(isnan(edges[0]), edges, ValueError, message)
        numbers = Array(depending_on(edges._node.checks, numbers._node))
        return _Binned(numbers, edges, edges[1:] - edges[:-1])
    span = where(low == high, 1, high.astype(UINT32) - low.astype(UINT32))
    widths = span / Array(constant(bins, (bins,), FLOAT32))
    return _Binned(where(low == high, bins // 2, numbers), edges, widths)


def _bin_numbers(operation: str, edges: Array | HostArray, values: Array) -> Array:
    is_beyond = edges_passed(operation, edges[-1:], values, "left")
    return edges_passed(operation, edges[:-1], values, "right") + is_beyond - 1


def _numeric(values: Array) -> Array:
    return values.astype(INT32) if values.itemsize == 1 else values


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
