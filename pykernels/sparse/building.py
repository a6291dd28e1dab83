"""Sparse matrices of regular shapes."""

import operator
from typing import Any

import numpy as np
import numpy.typing as npt

from ..dtypes import INT32
from ..ops.conversion import as_arrays, asarray
from ..ops.creation import arange, ones
from ..ops.manipulation import broadcast_to, concatenate
from ..ops.precision import inexact_dtype, promoted
from .csr import csr_array, csr_matrix, issparse
from .pattern import Pattern, compress
from .reading import to_matrix_shape

_FLOATS: Any = object()  # as in SciPy, integers become floats unless dtype=None is given


def diags_array(
    diagonals: Any,
    /,
    *,
    offsets: Any = 0,
    shape: Any = None,
    format: str | None = None,
    dtype: npt.DTypeLike | None = _FLOATS,
) -> csr_array:
    """The matrix with these diagonals, at these offsets above the main one.

    A diagonal of one number is repeated, if a shape is given. It reads back, as triplets do.
    """
    _check_format(format)
    if np.ndim(offsets) == 0:
        diagonals, offsets = [diagonals], [offsets]
    offsets = [operator.index(offset) for offset in offsets]
    if not 0 < len(diagonals) == len(offsets) == len(set(offsets)):
        raise ValueError(f"{len(diagonals)} diagonals need as many different offsets: {offsets}")
    if dtype is _FLOATS or dtype is None:
        lines = promoted(*as_arrays(*diagonals))
        dtype = lines[0].dtype if dtype is None else inexact_dtype(lines[0].dtype)
    lines = [asarray(line, dtype) for line in diagonals]
    shape = to_matrix_shape((lines[0].size + abs(offsets[0]),) * 2 if shape is None else shape)
    entries = []
    for line, offset in zip(lines, offsets, strict=True):
        row, column = max(-offset, 0), max(offset, 0)
        length = min(shape[0] - row, shape[1] - column)
        if length < 0 or line.ndim > 1 or 1 != line.size < length:
            raise ValueError(
                f"a diagonal of shape {line.shape} does not fit offset {offset} of {shape}"
            )
        steps = arange(length, dtype=INT32)
        values = broadcast_to(line.reshape(-1)[:length], length)
        entries.append((values, steps + row, steps + column))
    data, rows, columns = map(concatenate, zip(*entries, strict=True))
    return csr_array._of(*compress(data, rows, columns, shape))


def diags(
    diagonals: Any,
    offsets: Any = 0,
    shape: Any = None,
    format: str | None = None,
    dtype: npt.DTypeLike | None = _FLOATS,
) -> csr_matrix:
    """`diags_array`, as a `csr_matrix`."""
    return csr_matrix(
        diags_array(diagonals, offsets=offsets, shape=shape, format=format, dtype=dtype)
    )


def eye_array(
    m: int,
    n: int | None = None,
    *,
    k: int = 0,
    dtype: npt.DTypeLike | None = None,
    format: str | None = None,
) -> csr_array:
    """The m by n matrix with ones on diagonal k."""
    _check_format(format)
    shape = to_matrix_shape((m, m if n is None else n))
    row, column = max(-operator.index(k), 0), max(k, 0)
    steps = arange(max(min(shape[0] - row, shape[1] - column), 0), dtype=INT32)
    pattern = Pattern.of_sorted(steps + row, steps + column, shape)
    return csr_array._of(ones(steps.size, dtype), pattern)


def eye(
    m: int,
    n: int | None = None,
    k: int = 0,
    dtype: npt.DTypeLike | None = None,
    format: str | None = None,
) -> csr_matrix:
    """`eye_array`, as a `csr_matrix`."""
    return csr_matrix(eye_array(m, n, k=k, dtype=dtype, format=format))


def kron(A: Any, B: Any, format: str | None = None) -> csr_array:
    """The Kronecker product. It is a `csr_matrix` unless either is a sparse array."""
    _check_format(format)
    has_array = any(issparse(x) and type(x).__name__.endswith("_array") for x in (A, B))
    a, b = csr_array(A), csr_array(B)
    shape = to_matrix_shape((a.shape[0] * b.shape[0], a.shape[1] * b.shape[1]))
    rows = a._pattern.rows[:, None] * b.shape[0] + b._pattern.rows
    columns = a.indices[:, None] * b.shape[1] + b.indices
    data = a._values[:, None] * b._values
    parts = compress(data.reshape(-1), rows.reshape(-1), columns.reshape(-1), shape)
    return (csr_array if has_array else csr_matrix)._of(*parts)


def _check_format(format: str | None) -> None:
    if format not in (None, "csr"):
        raise ValueError(f"the one sparse format is 'csr', not {format!r}")
