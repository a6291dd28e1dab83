"""Counting elements, or summing their weights, by bin."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...dtypes import BOOL, FLOAT32, FLOAT64, INT64, UINT8, UINT32, WIDE, DType, HostArray
from ...primitives.core import MAX_SIZE, check_size, constant
from ...primitives.counting import bin_numbers, count_keys, equal_bins
from ...primitives.faults import depending_on
from ...primitives.small_integers import narrowed
from ..array import Array, ArrayLike
from ..checks import check_real
from ..conversion import asarray, unrounded
from ..creation import arange
from ..elementwise import ceil, isfinite, multiply, where
from ..faults import refuse_where
from ..manipulation import ndim
from ..manipulation.rows import scatter_rows
from ..precision import float_for, is_untyped, to_exact
from ..promotion import common_dtype
from ..reduction import basic
from .bin_counts import count_bins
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
    bins: int | str | ArrayLike = 10,
    range: Range = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """The count in each bin, and the edges. A bin holds its left edge; the last holds both.

    `bins` is a number of equal bins over `range`, by default that of the data; or rising edges.
    A rule chooses the number, and reads back: "auto", "fd", "doane", "scott", "stone", "rice",
    "sturges" or "sqrt".
    """
    binned, amounts = _bin_line("histogram", x, bins, range, weights)
    counts = _tally_all(binned.numbers, binned.edges.size - 1, amounts)
    return counts / binned.widths() / basic.sum(counts) if density else counts, binned.edges


def histogram_bin_edges(
    a: ArrayLike,
    bins: int | str | ArrayLike = 10,
    range: Range = None,
    weights: ArrayLike | None = None,
) -> Array:
    """The edges that `histogram` gives."""
    return _bin_line("histogram_bin_edges", a, bins, range, weights)[0].edges


def _bin_line(
    operation: str, x: ArrayLike, bins: Any, span: Range, weights: ArrayLike | None
) -> "tuple[_Binned, Array | None]":
    values = asarray(to_exact(x))
    check_real(operation, values.dtype)
    amounts = _to_weights(operation, weights, values, real := float_for(x))
    if isinstance(bins, str):
        if amounts is not None:
            raise TypeError(f"{operation}: the rule {bins!r} takes no weights; give a count")
        ends = None if span is None else _to_range(operation, span)
        bins = count_bins(operation, bins, _numeric(values), ends, histogram)
    return _bin(operation, values, bins, span, real, _numeric(values).dtype), amounts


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
    is_pair = getattr(bins, "ndim", 1) and hasattr(bins, "__len__") and len(bins) == 2
    counts, (x_edges, y_edges) = _count_points(
        "histogram2d", [x, y], bins if is_pair else (bins, bins), range, density, weights
    )
    return counts, x_edges, y_edges


def histogramdd(
    sample: Any,
    bins: Any = 10,
    range: Sequence[Range] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, list[Array]]:
    """As `histogram2d`, for an array with a row for each point, or a list of their coordinates."""
    points = sample.T if isinstance(sample, Array | np.ndarray) else sample
    coordinates = list(points) if len(points) and ndim(points[0]) else [points]
    is_list = getattr(bins, "ndim", 1) and hasattr(bins, "__len__")
    each_bins = bins if is_list else [bins] * len(coordinates)
    return _count_points("histogramdd", coordinates, each_bins, range, density, weights)


def _count_points(
    operation: str,
    coordinates: Sequence[ArrayLike],
    bins: Sequence[Any],
    spans: Sequence[Range] | None,
    density: bool | None,
    weights: ArrayLike | None,
) -> tuple[Array, list[Array]]:
    lines = [asarray(to_exact(each)) for each in coordinates]
    check_real(operation, *(line.dtype for line in lines))
    if lines[0].ndim != 1 or len({line.shape for line in lines}) > 1:
        shapes = " and ".join(str(line.shape) for line in lines)
        raise ValueError(
            f"{operation}: the coordinates must be 1-D and of one length, not {shapes}"
        )
    spans = [None] * len(lines) if spans is None else spans
    if not len(bins) == len(spans) == len(lines):
        raise ValueError(f"{operation}: each of the {len(lines)} axes needs its bins and its range")
    common, real = common_dtype(*(line._node for line in lines)), float_for(*coordinates)
    amounts = _to_weights(operation, weights, lines[0], real)
    lines = [line.astype(common) if np.can_cast(line.dtype, common) else line for line in lines]
    axes = [_bin(operation, *each, real, FLOAT64) for each in zip(lines, bins, spans, strict=True)]
    check_size(shape := tuple(axis.edges.size - 1 for axis in axes))
    cells: Any = 0
    for axis, size in zip(axes, shape, strict=True):
        numbers = axis.numbers.astype(UINT32)
        cells = where((numbers < size) & (cells < MAX_SIZE), cells * size + numbers, MAX_SIZE)
    dtype = float_for(*coordinates, amounts)
    counts = _tally_all(cells, math.prod(shape), None if amounts is None else amounts.astype(dtype))
    counts = counts.reshape(shape).astype(dtype)
    if density:
        volumes = functools.reduce(multiply.outer, (axis.widths() for axis in axes))
        counts = counts / volumes / basic.sum(counts)
    return counts, [axis.edges for axis in axes]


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
        raise ValueError(f"{operation}: a rule such as {bins!r} is for one axis; give a count")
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


def _to_weights(
    operation: str, weights: ArrayLike | None, values: Array, real: DType | None = None
) -> Array | None:
    amounts = None if weights is None else asarray(unrounded(weights, real))
    if amounts is not None and amounts.shape != values.shape:
        raise ValueError(
            f"{operation}: the weights have shape {amounts.shape}, but the data has {values.shape}"
        )
    return amounts
