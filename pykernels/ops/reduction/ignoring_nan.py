"""Reductions that leave NaN out. A slice of nothing but NaN gives no warning: that needs a read."""

from collections.abc import Callable

import numpy as np
import numpy.typing as npt

from ...primitives.comparison import unless_nan
from ...primitives.reduction import NANMAX, NANMIN, Reducer, reduce
from .. import elementwise
from ..array import Array, ArrayLike
from ..checks import AxisLike
from ..conversion import asarray, to_node
from ..elementwise.logic import pick
from ..faults import refuse_where
from . import basic, cumulative, statistics
from .arguments import check_not_empty, check_reduces, reduced_axes


def replace_nan(x: ArrayLike, value: float) -> Array:
    x = asarray(x)
    return Array(unless_nan(x._node, value)) if x.dtype.kind in "fc" else x


def _is_number(x: Array) -> Array | bool:
    return ~elementwise.isnan(x) if x.dtype.kind in "fc" else True


def nansum(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    *,
    keepdims: bool = False,
) -> Array:
    """The sum, with NaN counted as 0."""
    return basic.sum(replace_nan(x, 0), axis, dtype, keepdims=keepdims)


def nanprod(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    *,
    keepdims: bool = False,
) -> Array:
    """The product, with NaN counted as 1."""
    return basic.prod(replace_nan(x, 1), axis, dtype, keepdims=keepdims)


def nancumsum(
    x: ArrayLike, /, axis: int | None = None, dtype: npt.DTypeLike | None = None
) -> Array:
    """Running sums, with NaN counted as 0."""
    return cumulative.cumsum(replace_nan(x, 0), axis, dtype)


def nancumprod(
    x: ArrayLike, /, axis: int | None = None, dtype: npt.DTypeLike | None = None
) -> Array:
    """Running products, with NaN counted as 1."""
    return cumulative.cumprod(replace_nan(x, 1), axis, dtype)


def nanmean(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    *,
    keepdims: bool = False,
) -> Array:
    """The mean of the elements that are not NaN."""
    x = asarray(x)
    return statistics.mean(x, axis, dtype, keepdims=keepdims, where=_is_number(x))


def nanvar(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    correction: float | None = None,
) -> Array:
    """The variance of the elements that are not NaN; NaN where they are no more than `ddof`."""
    lost = statistics.degrees_lost("nanvar", ddof, correction)
    return _spread(statistics.var, asarray(x), axis, dtype, lost, keepdims)


def nanstd(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    correction: float | None = None,
) -> Array:
    """The square root of `nanvar`."""
    lost = statistics.degrees_lost("nanstd", ddof, correction)
    return _spread(statistics.std, asarray(x), axis, dtype, lost, keepdims)


def _spread(
    measure: Callable[..., Array],
    x: Array,
    axis: AxisLike,
    dtype: npt.DTypeLike | None,
    ddof: float,
    keepdims: bool,
) -> Array:
    is_number = _is_number(x)
    spread = measure(x, axis, dtype, ddof=ddof, keepdims=keepdims, where=is_number)
    if is_number is True or ddof <= 1:
        return spread  # where the count is no more than 1, that is 0 / 0 already
    has_enough = basic.count_nonzero(is_number, axis, keepdims=keepdims) > ddof
    return pick(has_enough, spread, np.nan)


def _extreme(name: str, reducer: Reducer, x: ArrayLike, axis: AxisLike, keepdims: bool) -> Array:
    node = to_node(x)
    axes = reduced_axes(name, axis, node)
    check_reduces(name, reducer, node)
    check_not_empty(name, node, axes)
    return Array(reduce(node, reducer=reducer, axes=axes, keepdims=bool(keepdims)))


def nanmax(x: ArrayLike, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """The largest element that is not NaN; NaN if there is none."""
    return _extreme("nanmax", NANMAX, x, axis, keepdims)


def nanmin(x: ArrayLike, /, axis: AxisLike = None, *, keepdims: bool = False) -> Array:
    """The smallest element that is not NaN; NaN if there is none."""
    return _extreme("nanmin", NANMIN, x, axis, keepdims)


def _position(
    find: Callable[..., Array], worst: float, x: ArrayLike, axis: int | None, keepdims: bool
) -> Array:
    x = asarray(x)
    position = find(replace_nan(x, worst), axis, keepdims=keepdims)
    if (is_number := _is_number(x)) is True:
        return position
    message = f"nan{find.__name__}: All-NaN slice encountered"
    return refuse_where(~basic.any(is_number, axis), position, ValueError, message)


def nanargmax(x: ArrayLike, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """As `argmax`, with NaN counted as -inf. A slice of nothing but NaN raises."""
    return _position(basic.argmax, -np.inf, x, axis, keepdims)


def nanargmin(x: ArrayLike, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """As `argmin`, with NaN counted as inf. A slice of nothing but NaN raises."""
    return _position(basic.argmin, np.inf, x, axis, keepdims)
