"""Where a sparse matrix has entries, apart from their values."""

import functools
import math

from ..dtypes import BOOL, INT32, UINT32, Shape
from ..graph.node import Node
from ..ops.array import Array
from ..ops.conversion import asarray
from ..ops.creation import arange, ones
from ..ops.manipulation import concatenate
from ..ops.manipulation.indices import true_positions
from ..ops.manipulation.rows import segment_bounds, take_rows
from ..primitives.scatter import segments_of_places
from ..primitives.sort import argsort
from ..primitives.sparse import sparse_product
from ..primitives.views import reshape
from ..schedule.evaluate import evaluate


class Pattern:
    """It never changes, so matrices share one, and what is worked out from it is kept."""

    _is_opaque_to_jit = True

    def __init__(self, indices: Array, indptr: Array, shape: Shape) -> None:
        self._indices, self._indptr, self.shape = indices._node, indptr._node, shape
        self.count = indices.size
        evaluate([self._indices, self._indptr])

    @classmethod
    def of_sorted(cls, rows: Array, columns: Array, shape: Shape) -> "Pattern":
        return cls(columns, segment_bounds(rows, shape[0]), shape)

    @property
    def indices(self) -> Array:
        return Array(self._indices)

    @property
    def indptr(self) -> Array:
        return Array(self._indptr)

    @property
    def rows(self) -> Array:
        return Array(segments_of_places(self._indptr, self.count))

    def times(self, data: Array, x: Array) -> Array:
        """The product of the matrix that has these values with dense rows of their dtype."""
        if x.dtype is BOOL:
            return self.times(asarray(data, UINT32), asarray(x, UINT32)) != 0
        depth, *rest = x.shape
        matrix = reshape(x._node, shape=(depth, math.prod(rest)))
        product = sparse_product(data._node, self._indices, self._indptr, matrix)
        return Array(reshape(product, shape=(self.shape[0], *rest)))

    def without_repeats(self, data: Array) -> tuple[Array, "Pattern"]:
        """Compressed rows may list a place twice, and it then holds the sum."""
        if not self._has_repeats:
            return data, self
        return compress(data, self.rows, self.indices, self.shape)

    @functools.cached_property
    def _has_repeats(self) -> bool:
        return compress(self.indices, self.rows, self.indices, self.shape)[1].count < self.count

    def transposed(self, data: Array) -> tuple[Array, "Pattern"]:
        order, pattern = self._transposition
        return picked(data, Array(order)), pattern

    @functools.cached_property
    def _transposition(self) -> tuple[Node, "Pattern"]:
        order = _sorting(self.indices)
        evaluate([order._node])
        rows, columns = picked(self.indices, order), picked(self.rows, order)
        return order._node, Pattern.of_sorted(rows, columns, self.shape[::-1])


def picked(x: Array, places: Array) -> Array:
    """`x[places]`, where those are known to be in range."""
    return take_rows(x, places, 1)


def _sorting(keys: Array) -> Array:
    return Array(argsort(keys._node)) if keys.size else keys


def compress(values: Array, rows: Array, columns: Array, shape: Shape) -> tuple[Array, Pattern]:
    """Sort entries, and add up those that share a place. It reads back how many are left.

    `values` has an element for each entry, or a row if several matrices are to have the pattern.
    """
    if not rows.size:
        return values, Pattern.of_sorted(rows, columns, shape)
    if shape[0] * shape[1] < 2**31:
        order = _sorting(rows * shape[1] + columns)
    else:
        order = picked(by_column := _sorting(columns), _sorting(picked(rows, by_column)))
    rows, columns, count = picked(rows, order), picked(columns, order), order.size
    is_new = (rows[1:] != rows[:-1]) | (columns[1:] != columns[:-1])
    starts = Array(true_positions(concatenate([ones(1, BOOL), is_new])))
    pattern = Pattern.of_sorted(picked(rows, starts), picked(columns, starts), shape)
    if starts.size == count:
        return picked(values, order), pattern
    bounds = concatenate([starts, arange(count, count + 1, dtype=INT32)])
    runs = Pattern(order, bounds, (starts.size, count))
    return runs.times(ones(count, values.dtype), values), pattern
