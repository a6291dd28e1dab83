"""The forms in which SciPy's constructors take a matrix, checked and compressed."""

from typing import Any, TypeAlias

import numpy as np

from ..defaults import default_float
from ..dtypes import INT32, DType, Shape
from ..ops.array import Array
from ..ops.checks import to_shape
from ..ops.conversion import asarray
from ..ops.creation import zeros
from ..ops.faults import refuse_where
from ..ops.manipulation.indices import to_places, true_positions
from ..primitives.core import MAX_SIZE
from .pattern import Pattern, compress, picked

Parts: TypeAlias = tuple[Array, Pattern]


def to_parts(given: Any, shape: Any, dtype: DType | None) -> Parts:
    shape = None if shape is None else to_matrix_shape(shape)
    if hasattr(given, "tocsr"):  # SciPy's own, in any format
        given = given.tocsr()
        count = given.indptr[-1]
        arrays = given.data[:count], given.indices[:count], given.indptr
        return _from_rows(*arrays, to_matrix_shape(given.shape), dtype)
    if not isinstance(given, tuple):
        return _from_dense(asarray(given, dtype))
    if len(given) == 3:
        return _from_rows(given[0], given[1], given[2], shape, dtype)
    if len(given) == 2 and all(isinstance(size, int | np.integer) for size in given):
        none = zeros(0, INT32)
        return compress(zeros(0, dtype or default_float()), none, none, to_matrix_shape(given))
    if len(given) != 2 or len(given[1]) != 2:
        raise ValueError(
            "a sparse array is made from a matrix, a shape, (data, (rows, columns)) or (data, "
            "indices, indptr)"
        )
    data, (rows, columns) = asarray(given[0], dtype), map(_to_integers, given[1])
    _check_lengths(data, rows, columns)
    shape = shape or to_matrix_shape((_extent(rows), _extent(columns)))
    rows, columns = _below("row", rows, shape[0]), _below("column", columns, shape[1])
    return compress(data, rows, columns, shape)


def to_matrix_shape(value: Any) -> Shape:
    shape = to_shape("a sparse array", value)
    if len(shape) != 2 or max(shape) >= MAX_SIZE:
        raise ValueError(f"a sparse array has two axes, each under {MAX_SIZE:,}, not shape {shape}")
    return shape


def _from_dense(x: Array) -> Parts:
    shape = to_matrix_shape(x.shape)
    places, width = Array(true_positions((x != 0).reshape(-1))), max(shape[1], 1)
    return picked(x.reshape(-1), places), Pattern.of_sorted(places // width, places % width, shape)


def _from_rows(
    data: Any, indices: Any, indptr: Any, shape: Shape | None, dtype: DType | None
) -> Parts:
    data, indices, indptr = asarray(data, dtype), _to_integers(indices), _to_integers(indptr)
    _check_lengths(data, indices)
    shape = shape or to_matrix_shape((indptr.size - 1, _extent(indices)))
    if indptr.shape != (shape[0] + 1,):
        raise ValueError(f"{shape[0]} rows need an indptr of one more, not shape {indptr.shape}")
    is_bad = (indptr[0] != 0) | (indptr[-1] != data.size) | (indptr[1:] < indptr[:-1]).any()
    message = f"indptr must rise from 0 to the number of entries, {data.size}"
    indptr = asarray(refuse_where(is_bad, indptr, ValueError, message), INT32)
    indptr = indptr.clip(0, data.size)  # a bad one must not make a long loop before it raises
    return data, Pattern(_below("column", indices, shape[1]), indptr, shape)


def _to_integers(value: Any) -> Any:
    """What is on the host stays there, so that it is checked at the call."""
    x = value if isinstance(value, Array) else np.asarray(value)
    if x.size and x.dtype.kind not in "iu":
        raise TypeError(f"a sparse array's indices must be integers, not {x.dtype}")
    return x


def _check_lengths(data: Array, *indices: Any) -> None:
    shapes = [x.shape for x in (data, *indices)]
    if data.ndim != 1 or len(set(shapes)) > 1:
        raise ValueError(f"data and indices must be vectors of one length, not shapes {shapes}")


def _extent(indices: Any) -> int:
    if not indices.size:
        raise ValueError("a sparse array with no entries needs a shape")
    return max(int(indices.max()) + 1, 0)


def _below(axis: str, indices: Any, size: int) -> Array:
    message = f"{axis} index {{}} is out of bounds for a sparse array with {size} {axis}s"
    if not indices.size:
        return zeros(0, INT32)
    return Array(to_places(indices, 0, size - 1, ValueError, message))
