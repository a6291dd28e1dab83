"""The distinct elements of an array. Each function reads back one number: how many there are."""

import functools
import math
from typing import Any, NamedTuple

from ...dtypes import FLOAT64, INT32, INT64, INTEGER_RANGES, UINT32, complex_for, real_part
from ...primitives.core import constant
from ...primitives.small_integers import narrowed
from ...primitives.sort import from_keys, sort_keys, to_keys
from ..array import Array, ArrayLike
from ..assembly.padding import pad
from ..checks import to_axis
from ..conversion import asarray
from ..elementwise import isnan, where
from ..manipulation.joining import concatenate, stack
from ..manipulation.rows import segment_bounds
from ..manipulation.shaping import moveaxis
from ..manipulation.taking import take
from ..precision import float_for
from ..promotion import common_dtype
from ..reduction import basic, cumulative
from .exact import to_comparable
from .searching import isin, search_rows
from .sorting import argsort, complex_columns, lexical_order, sort

_MOST_ITEMS_TO_PAIR = 2**16  # two of their ranks fit in one key


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def unique(
    x: ArrayLike,
    /,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
) -> Any:
    """The distinct elements, or slices along `axis`, in order. It reads back their number.

    The flags add, in a tuple: where each first occurs, which of them each element is, and how
    often each occurs. NaNs count as one, unless `equal_nan` is False or they are in slices.
    """
    x = asarray(x)
    equal_nan = equal_nan and (axis is None or x.ndim == 1)
    with_order = return_index or (return_inverse and not equal_nan)
    groups = Groups("unique", x, axis, equal_nan, with_order=with_order)
    extras = [
        *([groups.first_indices] if return_index else []),
        *([groups.inverse()] if return_inverse else []),
        *([groups.counts()] if return_counts else []),
    ]
    return (
        (groups.values(), *(each.astype(INT64) for each in extras)) if extras else groups.values()
    )


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """All that `unique` can give, with each NaN distinct. It reads back the number of values."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """Distinct values and their counts, with each NaN distinct. It reads back their number."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """Distinct values, and the indices that rebuild `x` from them. It reads back their number."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: ArrayLike, /) -> Array:
    """The distinct values in order, with each NaN distinct. It reads back their number."""
    values: Array = unique(x, equal_nan=False)
    return values


def union1d(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The distinct values that are in either array, in order. It reads back their number."""
    return _in_precision_of(unique(concatenate(to_comparable(x1, x2), None)), x1, x2)


def intersect1d(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The distinct values that are in both arrays, in order. It reads back their number."""
    first, others = to_comparable(x1, x2)
    values = unique_values(first)
    dtype = common_dtype(values._node, others.reshape(-1)._node)
    return _in_precision_of(values[isin(values, others)].astype(dtype), x1, x2)


def setdiff1d(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The distinct values of x1 that are not in x2, in order. It reads back their number."""
    first, others = to_comparable(x1, x2)
    values = unique(first)
    return _in_precision_of(values[isin(values, others, invert=True)], x1)


def setxor1d(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The distinct values that are in just one array, in order. It reads back their number."""
    a, b = to_comparable(x1, x2)
    return _in_precision_of(sort(concatenate([setdiff1d(a, b), setdiff1d(b, a)])), x1, x2)


def _in_precision_of(values: Array, *given: ArrayLike) -> Array:
    """Python's floats were compared as doubles, but they give the default float."""
    if real_part(values.dtype) is not FLOAT64:
        return values
    real = float_for(*given)
    return values.astype(complex_for(real) if values.dtype.kind == "c" else real)


_take = functools.partial(take, mode="clip")  # these indices need no check


class Groups:
    """An array's items, which are its elements or its slices, sorted into runs of equal ones."""

    def __init__(
        self, operation: str, x: Array, axis: int | None, equal_nan: bool, *, with_order: bool
    ) -> None:
        self._dtype, x = x.dtype, Array(narrowed(x._node))
        self._x = x.reshape(-1) if axis is None else x
        self._axis = to_axis(operation, axis or 0, self._x.ndim)
        count = self._x.shape[self._axis]
        self._inverse_shape = x.shape if axis is None else (count,)
        self._order: Array | None = None
        has_one_key = self._x.ndim == 1 and x.dtype.kind != "c"
        self._key_finds_group = has_one_key and (equal_nan or x.dtype.kind != "f")
        if has_one_key:
            keys, *order = sort_keys(
                to_keys(self._x._node), k=self._x.shape[-1], with_positions=with_order
            )
            self._order = Array(order[0]) if order else None
            self._keys = Array(keys)[None]
        else:
            columns = _key_columns(moveaxis(self._x, self._axis, -1), equal_nan)
            self._order = _order_of_columns(columns)
            self._keys = _take(columns, self._order, 1)

        differs = self._keys[:, 1:] != self._keys[:, :-1]
        if x.dtype.kind in "fc" and not equal_nan:
            differs = differs | (self._keys[:, 1:] == INTEGER_RANGES[self._keys.dtype][-1])
        self._numbers = cumulative.cumsum(
            pad(basic.any(differs, 0), (min(count, 1), 0)), dtype=INT32
        )
        groups = int(self._numbers[-1]) + 1 if count else 0
        self._bounds = segment_bounds(self._numbers, groups)

    @functools.cached_property
    def first_indices(self) -> Array:
        assert self._order is not None
        return _take(self._order, self._bounds[:-1])

    @functools.cached_property
    def _first_keys(self) -> Array:
        return _take(self._keys, self._bounds[:-1])

    def values(self) -> Array:
        if self._order is None:
            return Array(from_keys(self._first_keys._node, self._x.dtype)).astype(self._dtype)
        return _take(self._x, self.first_indices, self._axis).astype(self._dtype)

    def inverse(self) -> Array:
        if self._key_finds_group:
            keys = Array(to_keys(self._x.reshape(self._inverse_shape)._node))
            return search_rows("unique", self._first_keys, keys, "left")
        assert self._order is not None
        return _take(self._numbers, argsort(self._order).reshape(self._inverse_shape))

    def counts(self) -> Array:
        return self._bounds[1:] - self._bounds[:-1]


def _key_columns(items: Array, equal_nan: bool) -> Array:
    """A matrix with a column of keys for each item along the last axis."""
    count = items.shape[-1]
    items = items.reshape(math.prod(items.shape[:-1]), count)
    if items.size == 0:
        return Array(constant(0, (1, count), UINT32))
    if items.dtype.kind != "c":
        return Array(to_keys(items._node))
    if equal_nan:
        items = where(isnan(items), math.nan, items)
    parts = [Array(to_keys(part)) for part, _ in complex_columns(items._node)]
    return stack(parts, 1).reshape(-1, count)


def _order_of_columns(keys: Array) -> Array:
    """Each round merges pairs of rows into one, by rank, so wide items take few sorts."""
    while len(keys) > 3 and keys.shape[1] <= _MOST_ITEMS_TO_PAIR:
        ranks = search_rows("unique", sort(keys), keys, "left").astype(UINT32)
        ranks = pad(ranks, ((0, len(keys) % 2), (0, 0)))
        keys = (ranks[::2] << 16) | ranks[1::2]
    return Array(lexical_order([(row._node, False) for row in keys]))
