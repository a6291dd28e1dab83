"""Sorting and selection. NaN comes last in both directions, and -0.0 equals 0.0."""

import operator
from collections.abc import Sequence

from ...dtypes import INT32, INT64, complex_for
from ...graph.node import Node
from ...primitives import sort as kernels
from ...primitives import unary, views
from ...primitives.gather import take_along_axis
from ..array import Array, ArrayLike
from ..checks import ShapeLike, check_choice, to_axis, to_ints
from ..conversion import to_node
from ..precision import inexact_dtype

_STABLE_KINDS = {"quicksort": False, "heapsort": False, "mergesort": True, "stable": True}


def sort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> Array:
    """A sorted copy along an axis, or of all elements if it is None. NaN is always last.

    Every `kind` is a merge sort. Asking for a stable one keeps -0.0 and 0.0 in their first order.
    """
    is_stable = _is_stable("sort", kind, stable)
    lines, axis = _to_lines("sort", x, axis)
    if lines.dtype.kind == "c" or (is_stable and lines.dtype.kind == "f"):
        return _from_lines(_in_order(lines, _order(lines, bool(descending))), axis)
    return _from_lines(kernels.sort(lines, descending=bool(descending)), axis)


def argsort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> Array:
    """The indices that would sort an axis. Whatever the `kind`, equal elements keep their order."""
    _is_stable("argsort", kind, stable)
    node = to_node(x)
    lines, axis = _to_lines("argsort", Array(node) if node.ndim else Array(node)[None], axis)
    return _to_indices(_order(lines, bool(descending)), axis)


def sort_complex(a: ArrayLike) -> Array:
    """`sort` along the last axis, as complex numbers."""
    ordered = sort(a)
    return ordered.astype(complex_for(inexact_dtype(ordered.dtype)))


def top_k(
    x: ArrayLike, k: int, /, *, axis: int | None = -1, mode: str = "largest", sorted: bool = True
) -> tuple[Array, Array]:
    """The k "largest" or "smallest" elements along an axis, and their indices.

    They come best first, even if `sorted` is False. Of equal elements the earlier is taken, and
    NaN is taken last.
    """
    check_choice("top_k", "the mode", mode, ("largest", "smallest"))
    lines, axis = _to_lines("top_k", x, axis)
    k = operator.index(k)
    if not 0 <= k <= lines.shape[-1]:
        raise ValueError(f"top_k: k must be from 0 to the axis's size, {lines.shape[-1]}, not {k}")
    order = _order(lines, mode == "largest", k)
    return _from_lines(_in_order(lines, order), axis), _to_indices(order, axis)


def partition(
    x: ArrayLike, /, kth: ShapeLike, axis: int | None = -1, *, descending: bool | None = None
) -> Array:
    """A copy with each `kth` element in its sorted place, between the lower and the higher ones.

    It costs a full sort. For the few best elements, `top_k` is faster.
    """
    return sort(_checked_kth("partition", x, kth, axis), axis, descending=descending)


def argpartition(
    x: ArrayLike, /, kth: ShapeLike, axis: int | None = -1, *, descending: bool | None = None
) -> Array:
    """The indices that would partition an axis. It costs a full sort, unlike `top_k`."""
    return argsort(_checked_kth("argpartition", x, kth, axis), axis, descending=descending)


def lexsort(keys: Sequence[ArrayLike] | Array, /, axis: int = -1) -> Array:
    """The indices that sort by the last key, then among equals by the one before it, and so on."""
    nodes = [to_node(key) for key in keys]
    if len(shapes := {node.shape for node in nodes}) != 1:
        raise ValueError(f"lexsort needs one or more keys of one shape, not {sorted(shapes)}")
    axis = to_axis("lexsort", axis, nodes[0].ndim)
    columns: list[tuple[Node, bool]] = []
    for node in reversed(nodes):
        lines = _swap_with_last(node, axis)
        columns += complex_columns(lines) if lines.dtype.kind == "c" else [(lines, False)]
    return _to_indices(lexical_order(columns), axis)


def lexical_order(columns: Sequence[tuple[Node, bool]]) -> Node:
    """The stable order by the first (values, descending), then by the next among equals, and on."""
    *earlier, (values, descending) = columns
    order = kernels.argsort(values, descending=descending)
    for values, descending in reversed(earlier):
        order = _in_order(order, kernels.argsort(_in_order(values, order), descending=descending))
    return order


def complex_columns(x: Node, descending: bool = False) -> list[tuple[Node, bool]]:
    """NumPy's order: by the real part and then the imaginary, once NaNs in either are set apart."""
    parts = Array(unary.real(x)), Array(unary.imag(x))
    real_is_nan, imag_is_nan = ((part != part).astype(INT32) for part in parts)
    kind = 2 * real_is_nan + imag_is_nan
    return [(kind._node, False), *((part._node, descending) for part in parts)]


def _order(lines: Node, descending: bool, k: int | None = None) -> Node:
    if lines.dtype.kind == "c":
        return Array(lexical_order(complex_columns(lines, descending)))[..., :k]._node
    return kernels.argsort(lines, descending=descending, k=k)


def _in_order(lines: Node, order: Node) -> Node:
    return take_along_axis(lines, order, axis=lines.ndim - 1)


def _to_lines(operation: str, x: ArrayLike, axis: int | None) -> tuple[Node, int]:
    """The array with `axis` swapped to the end, and that axis counted from 0."""
    node = to_node(x)
    if axis is None:
        return views.reshape(node, shape=(node.size,)), 0
    axis = to_axis(operation, axis, node.ndim)
    return _swap_with_last(node, axis), axis


def _from_lines(lines: Node, axis: int) -> Array:
    return Array(_swap_with_last(lines, axis))


def _to_indices(order: Node, axis: int) -> Array:
    return _from_lines(unary.cast(order, INT64), axis)


def _swap_with_last(x: Node, axis: int) -> Node:
    last = x.ndim - 1
    return (
        x
        if axis == last
        else views.transpose(x, (*range(axis), last, *range(axis + 1, last), axis))
    )


def _is_stable(operation: str, kind: str | None, stable: bool | None) -> bool:
    if kind is None:
        return bool(stable)
    if stable is not None:
        raise ValueError(f"{operation}: give kind or stable, not both ({kind!r} and {stable})")
    check_choice(operation, "the kind", kind, _STABLE_KINDS)
    return _STABLE_KINDS[kind]


def _checked_kth(operation: str, x: ArrayLike, kth: ShapeLike, axis: int | None) -> Array:
    node = to_node(x)
    size = node.size if axis is None else node.shape[to_axis(operation, axis, node.ndim)]
    for place in to_ints(kth):
        if node.size and not -size <= place < size:
            raise ValueError(
                f"{operation}: kth {place} is out of bounds for an axis of size {size}"
            )
    return Array(node)
