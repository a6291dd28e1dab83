"""Finding places in sorted arrays."""

import numpy as np

from ...dtypes import BOOL, FLOAT32, INT32, INTEGER_RANGES, DType, HostArray
from ...primitives import search, sort
from ...primitives.gather import take
from ..array import Array, ArrayLike
from ..checks import check_real
from ..conversion import asarray, to_inexact
from ..elementwise import isnan, where
from ..elementwise.arithmetic import half_difference, interpolate
from ..elementwise.logic import pick
from ..faults import refuse_where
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


def digitize(x: ArrayLike, /, bins: ArrayLike, right: bool = False) -> Array:
    """The number of each element's bin, among edges that rise or fall.

    A bin holds its lower edge, or with `right` its upper one.
    """
    edges, values = to_edges("digitize", bins, x), asarray(x)
    side = "left" if right else "right"
    does_both = (edges[:-1] > edges[1:]).any() & (edges[:-1] < edges[1:]).any()
    message = "digitize: the bins must rise or fall monotonically"
    edges = refuse_where(does_both, edges, ValueError, message)
    if isinstance(edges, Array):
        falls = edges[0] > edges[-1] if edges.size else False
        places = edges_passed("digitize", where(falls, edges[::-1], edges), values, side)
        return pick(falls, edges.size - places, places)
    if not np.any(edges[:-1] > edges[1:]):
        return edges_passed("digitize", edges, values, side)
    return edges.size - edges_passed("digitize", edges[::-1], values, side)


def isin(element: ArrayLike, test_elements: ArrayLike, /, *, invert: bool = False) -> Array:
    """Whether each element equals any of the test elements. NaN equals nothing."""
    values, tests = asarray(element), asarray(test_elements).reshape(-1)
    check_real("isin", values.dtype, tests.dtype)
    tests = Array(sort.sort(tests._node))
    first, end = (search_rows("isin", tests, values, side) for side in ("left", "right"))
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
    x, xp, fp = asarray(x), asarray(xp), to_inexact(fp)
    if xp.ndim != 1 or xp.shape != fp.shape or not xp.size:
        raise ValueError(
            f"interp: xp and fp must be 1-D, not empty and of one length, but have shapes "
            f"{xp.shape} and {fp.shape}"
        )
    passed = search_rows("interp", xp, x, "right")
    x0, y0, x1, y1 = (
        Array(take(points._node, places._node, 0))
        for places in (passed - 1, passed)
        for points in (xp, fp)
    )
    is_between = (passed > 0) & (passed < xp.size)
    width = where(is_between, half_difference(x1, x0), 1)
    done, left_over = (
        where(is_between, half_difference(*ends), beyond) / width
        for ends, beyond in (((x, x0), 0), ((x1, x), 1))
    )
    y = interpolate(y0, y1, done, left_over)
    y = where(passed == 0, fp[0] if left is None else asarray(left, fp.dtype), y)
    y = where(x > xp[-1], fp[-1] if right is None else asarray(right, fp.dtype), y)
    return pick(isnan(x), x, y)


def to_edges(operation: str, bins: ArrayLike, x: ArrayLike) -> Array | HostArray:
    """Edges on the host keep their precision, unless `x` loses its own on the way to the GPU."""
    edges = bins if isinstance(bins, Array) else np.asarray(bins)
    if edges.ndim != 1:
        raise ValueError(f"{operation}: the edges must be 1-D, but have shape {edges.shape}")
    if edges.dtype.kind not in "biuf":
        raise TypeError(f"{operation}: the edges must be real numbers, not {edges.dtype}")
    if isinstance(edges, Array):
        return edges
    is_narrowed = not isinstance(x, Array) and np.asarray(x).dtype == np.float64
    return edges.astype(FLOAT32 if is_narrowed else np.float64)


def edges_passed(operation: str, edges: Array | HostArray, x: Array, side: str) -> Array:
    """As `searchsorted`. Host edges are rounded in the direction that changes no comparison."""
    if isinstance(edges, Array):
        return search_rows(operation, edges, x, side)
    if x.dtype.kind in "fc":
        with np.errstate(over="ignore"):
            near = edges.astype(FLOAT32)
            is_off, towards = (near < edges, np.inf) if side == "right" else (near > edges, -np.inf)
            near = np.where(is_off, np.nextafter(near, np.float32(towards)), near)
        return search_rows(operation, asarray(near), x, side)
    x = x.astype(INT32) if x.dtype == BOOL else x
    limits, exact = INTEGER_RANGES[x.dtype], edges.astype(np.float64)
    least = np.ceil(exact) if side == "right" else np.floor(exact) + 1
    least = np.maximum(least[least < limits.stop], limits.start)
    return search_rows(operation, asarray(least, x.dtype), x, "right")


def search_rows(operation: str, rows: Array, values: Array, side: str) -> Array:
    """Search one row for all values, or each row for its own. Mixed dtypes compare exactly."""
    if side not in ("left", "right"):
        raise ValueError(f"{operation}: the side is 'left' or 'right', not {side!r}")
    check_real(operation, rows.dtype, values.dtype)

    def places(needles: Array, side: str) -> Array:
        return Array(search.searchsorted(rows._node, needles._node, side=side))

    if values.dtype != rows.dtype and rows.itemsize == 1:
        rows = rows.astype(rows.dtype if values.dtype == BOOL else values.dtype)
    if values.dtype == rows.dtype or values.itemsize == 1:
        return places(values.astype(rows.dtype), side)
    near, is_above, is_below = _nearest(values, rows.dtype)
    goes_right = is_above if side == "left" else ~is_below
    return pick(goes_right, places(near, "right"), places(near, "left"))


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
