"""Kernels that sort and search."""

from collections.abc import Sequence

from ..ops import ordering
from ..ops.array import Array
from ..ops.manipulation import take
from ..ops.ordering.searching import search_rows
from ..ops.ordering.sets import Groups
from .narrowing import alike
from .registry import builtin, check_rank


@builtin("TopK")
def top_k(x: Array, *, k: int, sorted: bool = True) -> Sequence[Array]:
    return ordering.top_k(x, k, sorted=sorted)


@builtin("SearchSorted")
def search_sorted(sorted_sequence: Array, values: Array, *, side: str = "left") -> Array:
    check_rank("SearchSorted", "sortedSequence", sorted_sequence, 2)
    check_rank("SearchSorted", "values", values, 2)
    if len(values) != len(sorted_sequence):
        raise ValueError(
            f"SearchSorted: shapes {sorted_sequence.shape} and {values.shape} need as many rows"
        )
    sorted_sequence, values = alike(sorted_sequence, values)
    return search_rows("SearchSorted", sorted_sequence, values, side)


@builtin("Unique")
def unique(x: Array, *, axis: int = 0) -> list[Array]:
    """The values come in the order in which they first occur. It reads back their number."""
    groups = Groups("Unique", x, axis, equal_nan=True, with_order=True)
    order = ordering.argsort(groups.first_indices)
    values = take(x, take(groups.first_indices, order), axis)
    return [values, take(ordering.argsort(order), groups.inverse())]
