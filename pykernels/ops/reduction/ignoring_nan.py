"""Reductions that leave NaN out. A slice of nothing but NaN gives no warning: that needs a read."""

from collections.abc import Callable

import numpy as np
import numpy.typing as npt

from ...primitives.comparison import select, unless_nan
from ...primitives.reduction import NANMAX, NANMIN, Reducer, reduce
from .. import elementwise
from ..array import Array, ArrayLike
from ..checks import AxisLike
from ..conversion import asarray, to_node, unrounded
from ..elementwise.logic import pick
from ..faults import refuse_where
from ..promotion import Out, into
from . import basic, cumulative, statistics
from .arguments import check_not_empty, check_reduces, dtype_for, reduced_axes, to_mask


def replace_nan(x: ArrayLike, value: float) -> Array:
    x = asarray(x)
    return Array(unless_nan(x._node, value)) if x.dtype.kind in "fc" else x


def _is_number(x: Array, where: ArrayLike = True) -> ArrayLike:
    if x.dtype.kind not in "fc":
        return where
    return ~elementwise.isnan(x) if where is True else ~elementwise.isnan(x) & where


def nansum(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The sum, with NaN counted as 0."""
    return basic.sum(
        replace_nan(unrounded(x, dtype), 0), axis, dtype, out, keepdims, initial, where
    )


def nanprod(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The product, with NaN counted as 1."""
    return basic.prod(
        replace_nan(unrounded(x, dtype), 1), axis, dtype, out, keepdims, initial, where
    )


def nancumsum(
    x: ArrayLike, /, axis: int | None = None, dtype: npt.DTypeLike | None = None, out: Out = None
) -> Array:
    """Running sums, with NaN counted as 0."""
    return cumulative.cumsum(replace_nan(unrounded(x, dtype), 0), axis, dtype, out)


def nancumprod(
    x: ArrayLike, /, axis: int | None = None, dtype: npt.DTypeLike | None = None, out: Out = None
) -> Array:
    """Running products, with NaN counted as 1."""
    return cumulative.cumprod(replace_nan(unrounded(x, dtype), 1), axis, dtype, out)


def nanmean(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """The mean of the elements that are not NaN."""
    x = asarray(unrounded(x, dtype))
    return statistics.mean(x, axis, dtype, out, keepdims, where=_is_number(x, where))


def nanvar(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    correction: float | None = None,
) -> Array:
    """The variance of the elements that are not NaN; NaN where they are no more than `ddof`."""
    lost = statistics.degrees_lost("nanvar", ddof, correction)
    return _spread(statistics.var, x, axis, dtype, out, lost, keepdims, where)


def nanstd(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    correction: float | None = None,
) -> Array:
    """The square root of `nanvar`."""
    lost = statistics.degrees_lost("nanstd", ddof, correction)
    return _spread(statistics.std, x, axis, dtype, out, lost, keepdims, where)


def _spread(
    measure: Callable[..., Array],
    x: ArrayLike,
    axis: AxisLike,
    dtype: npt.DTypeLike | None,
    out: Out,
    ddof: float,
    keepdims: bool,
    where: ArrayLike,
) -> Array:
    x = asarray(unrounded(x, dtype))
    is_number, dtype = _is_number(x, where), dtype_for(x, dtype, out)
    spread = measure(x, axis, dtype, ddof=ddof, keepdims=keepdims, where=is_number)
    if x.dtype.kind in "fc" and ddof > 1:  # a count of no more than 1 gives 0 / 0 already
        has_enough = basic.count_nonzero(is_number, axis, keepdims=keepdims) > ddof
        spread = pick(has_enough, spread, np.nan)
    return into(out, spread)


def _extreme(
    name: str,
    reducer: Reducer,
    x: ArrayLike,
    axis: AxisLike,
    keepdims: bool,
    initial: ArrayLike | None,
    where: ArrayLike,
) -> Array:
    node = to_node(x)
    axes = reduced_axes(name, axis, node)
    check_reduces(name, reducer, node)
    if initial is None and where is True:
        check_not_empty(name, node, axes)
        return Array(reduce(node, reducer=reducer, axes=axes, keepdims=bool(keepdims)))
    if initial is None:
        raise ValueError(f"{name} has no value for no elements, so where= needs initial=")
    plain, better = (
        (basic.max, elementwise.fmax) if reducer is NANMAX else (basic.min, elementwise.fmin)
    )
    start = Array(to_node(initial, node.dtype))
    if not node.size:
        return plain(Array(node), axes, None, keepdims, start)
    if (mask := to_mask(name, where, node)) is not None:
        node = select(mask, node, start._node)
    return better(Array(reduce(node, reducer=reducer, axes=axes, keepdims=bool(keepdims))), start)


def nanmax(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The largest element that is not NaN; NaN if there is none."""
    return into(out, _extreme("nanmax", NANMAX, x, axis, keepdims, initial, where))


def nanmin(
    x: ArrayLike,
    /,
    axis: AxisLike = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """The smallest element that is not NaN; NaN if there is none."""
    return into(out, _extreme("nanmin", NANMIN, x, axis, keepdims, initial, where))


def _position(
    find: Callable[..., Array], worst: float, x: ArrayLike, axis: int | None, keepdims: bool
) -> Array:
    x = asarray(x)
    position = find(replace_nan(x, worst), axis, keepdims=keepdims)
    if (is_number := _is_number(x)) is True:
        return position
    message = f"nan{find.__name__}: All-NaN slice encountered"
    return refuse_where(~basic.any(is_number, axis), position, ValueError, message)


def nanargmax(
    x: ArrayLike, /, axis: int | None = None, out: Out = None, *, keepdims: bool = False
) -> Array:
    """As `argmax`, with NaN counted as -inf. A slice of nothing but NaN raises."""
    return into(out, _position(basic.argmax, -np.inf, x, axis, keepdims))


def nanargmin(
    x: ArrayLike, /, axis: int | None = None, out: Out = None, *, keepdims: bool = False
) -> Array:
    """As `argmin`, with NaN counted as inf. A slice of nothing but NaN raises."""
    return into(out, _position(basic.argmin, np.inf, x, axis, keepdims))
