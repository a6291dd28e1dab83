"""Medians and quantiles."""

import math

import numpy as np

from ...dtypes import FLOAT32, INT32
from ...primitives import views
from ...primitives.core import constant
from ...primitives.quantile import METHODS, quantile_places, to_fixed_point
from ...primitives.sort import sort
from .. import elementwise
from ..array import Array, ArrayLike
from ..checks import AxisLike, to_axes
from ..conversion import to_node, to_real
from ..elementwise.arithmetic import interpolate
from ..faults import refuse_where
from ..manipulation.taking import take_along_axis
from ..reduction import basic


def median(x: ArrayLike, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """The middle value, or the mean of the two middle ones. NaN if there is any."""
    return _median(_SortedRows("median", x, axis, keepdims, skips_nan=False))


def nanmedian(x: ArrayLike, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """The median of the elements that are not NaN."""
    return _median(_SortedRows("nanmedian", x, axis, keepdims, skips_nan=True))


def quantile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: AxisLike = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """The values that fractions `q` of the elements lie below. The axes of `q` come first.

    The method is "linear", "lower", "higher", "midpoint" or "nearest".
    """
    return _quantile(_SortedRows("quantile", x, axis, keepdims, skips_nan=False), q, 1, method)


def nanquantile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: AxisLike = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """As `quantile`, of the elements that are not NaN."""
    return _quantile(_SortedRows("nanquantile", x, axis, keepdims, skips_nan=True), q, 1, method)


def percentile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: AxisLike = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """As `quantile`, with `q` from 0 to 100."""
    return _quantile(_SortedRows("percentile", x, axis, keepdims, skips_nan=False), q, 100, method)


def nanpercentile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: AxisLike = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """As `percentile`, of the elements that are not NaN."""
    rows = _SortedRows("nanpercentile", x, axis, keepdims, skips_nan=True)
    return _quantile(rows, q, 100, method)


class _SortedRows:
    """One sorted row for each result. With no elements to reduce, a row holds one NaN."""

    def __init__(
        self, operation: str, x: ArrayLike, axis: AxisLike, keepdims: bool, *, skips_nan: bool
    ) -> None:
        node = to_real(operation, x)
        axes = sorted(to_axes(operation, axis, node.ndim))
        kept = [k for k in range(node.ndim) if k not in axes]
        self.operation = operation
        self._skips_nan = skips_nan
        self._shape = tuple(
            1 if k in axes else size for k, size in enumerate(node.shape) if keepdims or k in kept
        )
        rows, count = math.prod(self._shape), math.prod(node.shape[k] for k in axes)
        lines = views.reshape(views.transpose(node, (*kept, *axes)), shape=(rows, count))
        self._values = Array(sort(lines) if count else constant(math.nan, (rows, 1), FLOAT32))

    def counts(self) -> Array:
        """How many elements take part: a column with one for each row, or one for all."""
        if self._skips_nan and self._values.dtype == FLOAT32:
            return basic.count_nonzero(~elementwise.isnan(self._values), 1, keepdims=True)
        return Array(constant(self._values.shape[1], (1, 1), INT32))

    def at(self, places: Array) -> Array:
        return take_along_axis(self._values, places, mode="clip")

    def finish(self, results: Array, q_shape: tuple[int, ...]) -> Array:
        if not self._skips_nan and self._values.dtype == FLOAT32:
            last = self._values[:, -1:]
            results = elementwise.where(elementwise.isnan(last), last, results)
        return results.T.reshape((*q_shape, *self._shape)).copy()


def _median(rows: _SortedRows) -> Array:
    counts = rows.counts()
    lower, upper = rows.at((counts - 1) >> 1), rows.at(counts >> 1)
    return rows.finish(0.5 * lower + 0.5 * upper, ())


def _quantile(rows: _SortedRows, q: ArrayLike, whole: int, method: str) -> Array:
    if method not in METHODS:
        raise ValueError(f"{rows.operation}: the method is one of {list(METHODS)}, not {method!r}")
    given = q if isinstance(q, Array) else np.asarray(q)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"{rows.operation}: q must hold real numbers, not {given.dtype}")
    message = f"{rows.operation}: q must be from 0 to {whole}, but is {{}}"
    given = refuse_where(~((given >= 0) & (given <= whole)), given, ValueError, message)
    fractions = (given / whole).reshape(-1)
    if not isinstance(fractions, Array) and fractions.dtype != FLOAT32:
        fractions = to_fixed_point(fractions)
    places = quantile_places(rows.counts()._node, to_node(fractions), method=method)
    below, above, weight = map(Array, places)
    if method in ("lower", "higher", "nearest"):
        return rows.finish(rows.at(below), given.shape)
    lower, upper = rows.at(below).astype(FLOAT32), rows.at(above).astype(FLOAT32)
    results = interpolate(lower, upper, weight, 1 - weight)
    return rows.finish(results, given.shape)
