"""Arrays of indices, and NumPy's objects that build arrays from slices."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...dtypes import Shape
from ..array import Array, ArrayLike
from ..conversion import asarray
from ..creation import arange, linspace, meshgrid, ones
from ..manipulation import column_stack, concatenate, flatnonzero, nonzero, shape, stack
from ..promotion import promote


def _sequence(item: Any) -> Any:
    """A slice as a range, whose imaginary step counts points instead."""
    if isinstance(item, str):
        raise TypeError(f"r_ and c_ take no directive such as {item!r}; use pk.concatenate")
    if not isinstance(item, slice):
        return item
    if isinstance(item.step, complex):
        return linspace(item.start or 0, item.stop, int(abs(item.step)))
    return arange(item.start or 0, item.stop, 1 if item.step is None else item.step)


def _parts(key: Any) -> list[Array]:
    items = key if isinstance(key, tuple) else (key,)
    return [Array(node) for node in promote(*map(_sequence, items))]


class _Grid:
    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        grids = meshgrid(*_parts(key), indexing="ij", sparse=self._sparse)
        return grids[0] if isinstance(key, slice) else grids if self._sparse else stack(grids)


class _Rows:
    def __getitem__(self, key: Any) -> Array:
        return concatenate([part if part.ndim else part[None] for part in _parts(key)])


class _Columns:
    def __getitem__(self, key: Any) -> Array:
        return concatenate([column_stack([x]) if x.ndim < 2 else x for x in _parts(key)], axis=-1)


mgrid, ogrid, r_, c_ = _Grid(sparse=False), _Grid(sparse=True), _Rows(), _Columns()


def ix_(*args: ArrayLike) -> tuple[Array, ...]:
    """Index arrays that take every combination of some vectors. A boolean one reads back."""
    vectors = [asarray(vector) for vector in args]
    if any(vector.ndim != 1 for vector in vectors):
        raise ValueError(f"ix_ takes vectors, not shapes {[vector.shape for vector in vectors]}")
    vectors = [flatnonzero(x) if x.dtype == bool or not x.size else x for x in vectors]
    return meshgrid(*vectors, indexing="ij", sparse=True)


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    """The indices of the main diagonal."""
    return tuple(arange(n) for _ in range(ndim))


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The indices on and below diagonal k of an n by m matrix. They are listed on the host."""
    return tuple(map(asarray, np.tril_indices(n, k, m)))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The indices on and above diagonal k of an n by m matrix. They are listed on the host."""
    return tuple(map(asarray, np.triu_indices(n, k, m)))


def diag_indices_from(arr: ArrayLike) -> tuple[Array, ...]:
    """`diag_indices` for an array whose two or more axes have one size."""
    if len(sizes := shape(arr)) < 2 or len(set(sizes)) > 1:
        raise ValueError(f"diag_indices_from needs two or more axes of one size, not {sizes}")
    return diag_indices(sizes[0], len(sizes))


def _matrix_shape(operation: str, arr: ArrayLike) -> Shape:
    if len(sizes := shape(arr)) != 2:
        raise ValueError(f"{operation} takes a matrix, not shape {sizes}")
    return sizes


def tril_indices_from(arr: ArrayLike, k: int = 0) -> tuple[Array, ...]:
    """`tril_indices` for the shape of a matrix."""
    rows, columns = _matrix_shape("tril_indices_from", arr)
    return tril_indices(rows, k, columns)


def triu_indices_from(arr: ArrayLike, k: int = 0) -> tuple[Array, ...]:
    """`triu_indices` for the shape of a matrix."""
    rows, columns = _matrix_shape("triu_indices_from", arr)
    return triu_indices(rows, k, columns)


def mask_indices(n: int, mask_func: Callable[..., ArrayLike], k: Any = 0) -> tuple[Array, ...]:
    """The indices that `mask_func(ones, k)` keeps of n by n. It reads back their number."""
    return nonzero(mask_func(ones((n, n), int), k))
