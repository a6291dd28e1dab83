"""Finding places in sorted arrays."""

from ...dtypes import BOOL, COMPLEX64, FLOAT32, INTEGER_RANGES, DType
from ...kernels import search
from ...kernels.gather import take
from ..array import Array, ArrayLike
from ..conversion import asarray
from ..elementwise.logic import where
from ..manipulation.indices import to_indices


def searchsorted(
    a: ArrayLike, v: ArrayLike, /, side: str = "left", sorter: ArrayLike | None = None
) -> Array:
    """Where each of `v` belongs in the sorted 1-D `a`: "left" or "right" of any equal elements.

    If `a` is not sorted, `sorter` gives the indices that sort it.
    """
    a = asarray(a)
    if a.ndim != 1:
        raise ValueError(f"searchsorted: the sorted array must be 1-D, but has shape {a.shape}")
    if sorter is not None:
        order = to_indices("searchsorted", sorter, a.size, 0)
        if order.shape != a.shape:
            raise ValueError(f"searchsorted: the sorter has shape {order.shape}, not {a.shape}")
        a = Array(take(a._node, order, 0))
    return search_rows("searchsorted", a, asarray(v), side)


def search_rows(operation: str, rows: Array, values: Array, side: str) -> Array:
    """Search one row for all values, or each row for its own. Mixed dtypes compare exactly."""
    if side not in ("left", "right"):
        raise ValueError(f"{operation}: the side is 'left' or 'right', not {side!r}")
    if COMPLEX64 in (rows.dtype, values.dtype):
        raise TypeError(f"{operation} takes real numbers, not complex64")

    def places(needles: Array, side: str) -> Array:
        return Array(search.searchsorted(rows._node, needles._node, side=side))

    if values.dtype != rows.dtype and rows.itemsize == 1:
        rows = rows.astype(rows.dtype if values.dtype == BOOL else values.dtype)
    if values.dtype == rows.dtype or values.itemsize == 1:
        return places(values.astype(rows.dtype), side)
    near, is_above, is_below = _nearest(values, rows.dtype)
    goes_right = is_above if side == "left" else ~is_below
    return where(goes_right, places(near, "right"), places(near, "left"))


def _nearest(values: Array, dtype: DType) -> tuple[Array, Array, Array]:
    """A neighbour of each value in another dtype; and where the value is above it, and below it."""
    near = values.astype(dtype)
    back = near.astype(values.dtype)
    if dtype == FLOAT32:
        has_overflowed = near >= float(INTEGER_RANGES[values.dtype].stop)
        return near, (values > back) & ~has_overflowed, (values < back) | has_overflowed
    limits = INTEGER_RANGES[dtype]
    is_under, is_over = values < limits.start, ~(values < limits.stop)
    near = where(is_over, limits.stop - 1, where(is_under, limits.start, near))
    return near, is_over | ((values > back) & ~is_under), is_under | ((values < back) & ~is_over)
