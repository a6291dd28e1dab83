"""Medians and quantiles."""

import math

import numpy as np

from ...defaults import default_float
from ...dtypes import FLOAT32, FLOAT64, INT32, DType, HostArray, Shape
from ...primitives import views
from ...primitives.core import constant
from ...primitives.quantile import METHODS, quantile_places, to_fixed_point
from ...primitives.sort import sort
from .. import elementwise
from ..array import Array, ArrayLike
from ..checks import AxisLike, check_choice, to_axes
from ..conversion import to_node, to_real, unrounded
from ..elementwise.differences import interpolate
from ..faults import refuse_where
from ..manipulation.taking import take_along_axis
from ..precision import float_for, inexact_dtype
from ..promotion import Kind, Out, into, needs_doubles, result_of
from ..reduction import basic


def median(
    x: ArrayLike, /, axis: AxisLike = None, out: Out = None, *, keepdims: bool = False
) -> Array:
    """The middle value, or the mean of the two middle ones. NaN if there is any.

    That of a whole array of integers is a float64 scalar, as is one quantile of it.
    """
    return into(out, _median(_SortedRows("median", x, axis, keepdims)))


def nanmedian(
    x: ArrayLike, /, axis: AxisLike = None, out: Out = None, *, keepdims: bool = False
) -> Array:
    """The median of the elements that are not NaN."""
    return into(out, _median(_SortedRows("nanmedian", x, axis, keepdims)))


def quantile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """The values that fractions `q` of the elements lie below. The axes of `q` come first.

    The method is "linear", "lower", "higher", "midpoint" or "nearest".
    """
    return into(out, _quantile("quantile", x, q, 1, axis, keepdims, method))


def nanquantile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """As `quantile`, of the elements that are not NaN."""
    return into(out, _quantile("nanquantile", x, q, 1, axis, keepdims, method))


def percentile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """As `quantile`, with `q` from 0 to 100."""
    return into(out, _quantile("percentile", x, q, 100, axis, keepdims, method))


def nanpercentile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: AxisLike = None,
    out: Out = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """As `percentile`, of the elements that are not NaN."""
    return into(out, _quantile("nanpercentile", x, q, 100, axis, keepdims, method))


class _SortedRows:
    """One sorted row for each result. With no elements to reduce, a row holds one NaN."""

    def __init__(self, operation: str, x: ArrayLike, axis: AxisLike, keepdims: bool) -> None:
        node = to_real(operation, x)
        axes = sorted(to_axes(operation, axis, node.ndim))
        kept = [k for k in range(node.ndim) if k not in axes]
        self._skips_nan = operation.startswith("nan")
        self._shape = tuple(
            1 if k in axes else size for k, size in enumerate(node.shape) if keepdims or k in kept
        )
        rows, count = math.prod(self._shape), math.prod(node.shape[k] for k in axes)
        lines = views.reshape(views.transpose(node, (*kept, *axes)), shape=(rows, count))
        real = inexact_dtype(node.dtype)
        self._values = Array(sort(lines) if count else constant(math.nan, (rows, 1), real))

    def float_dtypes(self, q_kind: Kind = float, q_shape: Shape = ()) -> tuple[DType, DType]:
        """That of a result between two elements, and that in which it is computed."""
        values = self._values._node
        if values.dtype.kind != "f" and q_kind is float and not (self._shape or q_shape):
            return FLOAT64, FLOAT64
        dtype = result_of(default_float(), values.dtype, q_kind)
        is_wide = dtype is FLOAT64 or needs_doubles([values], FLOAT32, is_exact=True)
        return dtype, FLOAT64 if is_wide else FLOAT32

    def counts(self) -> Array:
        """How many elements take part: a column with one for each row, or one for all."""
        if self._skips_nan and self._values.dtype.kind == "f":
            return basic.sum(~elementwise.isnan(self._values), 1, INT32, keepdims=True)
        return Array(constant(self._values.shape[1], (1, 1), INT32))

    def at(self, places: Array) -> Array:
        return take_along_axis(self._values, places, mode="clip")

    def finish(self, results: Array, q_shape: Shape) -> Array:
        if not self._skips_nan and self._values.dtype.kind == "f":
            last = self._values[:, -1:]
            results = elementwise.where(elementwise.isnan(last), last, results)
        return results.T.reshape((*q_shape, *self._shape)).copy()


def _median(rows: _SortedRows) -> Array:
    counts, (dtype, held) = rows.counts(), rows.float_dtypes()
    lower, upper = (rows.at(places).astype(held) for places in ((counts - 1) >> 1, counts >> 1))
    middle = 0.5 * lower + 0.5 * upper
    if held is FLOAT64:  # halving a subnormal first would round it
        middle = elementwise.where(abs(middle) < 1, 0.5 * (lower + upper), middle)
    return rows.finish(middle.astype(dtype), ())


def _quantile(
    name: str, x: ArrayLike, q: ArrayLike, whole: int, axis: AxisLike, keepdims: bool, method: str
) -> Array:
    x = unrounded(x, float_for(q)) if isinstance(x, list | tuple) else x
    rows = _SortedRows(name, x, axis, keepdims)
    check_choice(name, "the method", method, METHODS)
    given = q if isinstance(q, Array) else np.asarray(q)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"{name}: q must hold real numbers, not {given.dtype}")
    message = f"{name}: q must be from 0 to {whole}, but is {{}}"
    given = refuse_where(~((given >= 0) & (given <= whole)), given, ValueError, message)
    if method == "linear" and whole == 1 and given.dtype.kind != "f":
        method = "lower"  # each is an end, and NumPy then keeps the dtype
    picks = method in ("lower", "higher", "nearest")
    dtype, held = rows.float_dtypes(_kind_of(q, given), given.shape)
    fractions = _fractions(given, whole, FLOAT32 if picks else held)
    places = quantile_places(rows.counts()._node, to_node(fractions), method=method)
    below, above, weight = map(Array, places)
    if picks:
        return rows.finish(rows.at(below), given.shape)
    lower, upper, weight = (each.astype(held) for each in (rows.at(below), rows.at(above), weight))
    return rows.finish(interpolate(lower, upper, weight, 1 - weight).astype(dtype), given.shape)


def _kind_of(q: ArrayLike, given: Array | HostArray) -> Kind:
    """What `q` counts as in promotion."""
    if not given.ndim:
        is_python = isinstance(q, int | float) and not isinstance(q, np.generic)
        if is_python or (
            default_float() is FLOAT32 and (given.dtype.kind != "f" or given.dtype == FLOAT64)
        ):
            return float
    return (
        default_float() if isinstance(q, list | tuple) or given.dtype.kind != "f" else given.dtype
    )


def _fractions(q: Array | HostArray, whole: int, held: DType) -> Array | HostArray:
    """As `quantile_places` takes them, for weights of the dtype `held`."""
    if isinstance(q, Array):
        return (q if q.dtype.kind == "f" else q.astype(held)).reshape(-1) / whole
    fractions = q.reshape(-1) / whole
    return (
        to_fixed_point(fractions) if fractions.dtype == FLOAT64 and held is FLOAT32 else fractions
    )
