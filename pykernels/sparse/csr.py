"""The sparse array, and its arithmetic."""

import dataclasses
import operator
from typing import Any, Self

import numpy.typing as npt

from ..defaults import requested
from ..dtypes import INT32, INT64, DType, Shape
from ..ops.array import Array, ArrayLike
from ..ops.checks import to_axis
from ..ops.conversion import asarray, unrounded
from ..ops.creation import arange, ones, zeros, zeros_like
from ..ops.elementwise import conjugate, where
from ..ops.manipulation import broadcast_to, concatenate, moveaxis, stack
from ..ops.manipulation.rows import scatter_rows, segment_numbers
from ..ops.precision import promoted
from ..primitives.core import check_size
from .pattern import Pattern, compress, picked
from .reading import to_matrix_shape, to_parts


@dataclasses.dataclass(init=False, repr=False, eq=False)  # so that transforms find its data
class csr_array:
    """A sparse matrix in compressed rows.

    It is made from a dense or sparse matrix, which may be SciPy's; from a shape; from `(data,
    (rows, columns))`, where duplicates are added up; or from `(data, indices, indptr)`. Dense
    matrices and triplets read back their number of entries. `data` holds the entries' values.
    """

    data: Array
    _pattern: Pattern

    __array_ufunc__ = None  # so that NumPy's operators leave it to ours

    def __init__(
        self,
        arg1: Any,
        shape: Shape | None = None,
        dtype: npt.DTypeLike | None = None,
        copy: bool = False,
    ) -> None:
        wanted = None if dtype is None else requested(dtype)
        if isinstance(arg1, csr_array):
            data, self._pattern = asarray(arg1.data, wanted), arg1._pattern
        else:
            data, self._pattern = to_parts(arg1, shape, wanted)
        if shape is not None and to_matrix_shape(shape) != self.shape:
            raise ValueError(f"the shape {shape} is not that of the matrix, {self.shape}")
        self.data = data.copy() if copy else data

    @classmethod
    def _of(cls, data: Array, pattern: Pattern) -> Self:
        made = object.__new__(cls)
        made.data, made._pattern = data, pattern
        return made

    @property
    def _values(self) -> Array:
        """`data`, which the user may have replaced."""
        data = asarray(self.data)
        if data.shape != (self._pattern.count,):
            raise ValueError(f"data has shape {data.shape}, for {self._pattern.count} entries")
        return data

    @property
    def shape(self) -> Shape:
        """The numbers of rows and columns."""
        return self._pattern.shape

    @property
    def ndim(self) -> int:
        """Always 2."""
        return 2

    @property
    def dtype(self) -> DType:
        """That of `data`."""
        return self._values.dtype

    @property
    def nnz(self) -> int:
        """How many entries are stored, with any that are zero."""
        return self._pattern.count

    @property
    def indices(self) -> Array:
        """Each entry's column, read-only."""
        return broadcast_to(self._pattern.indices, self.nnz)

    @property
    def indptr(self) -> Array:
        """Where each row's entries start, and where the last ends, read-only."""
        return broadcast_to(self._pattern.indptr, self.shape[0] + 1)

    @property
    def T(self) -> Self:
        """The transpose. The first one sorts the entries, and their order is kept."""
        return self._of(*self._pattern.transposed(self._values))

    def transpose(self) -> Self:
        """The same as `T`."""
        return self.T

    def tocsr(self, copy: bool = False) -> Self:
        """The array itself, or a copy."""
        return self.copy() if copy else self

    def copy(self) -> Self:
        """The same matrix, with data of its own."""
        return self._of(self._values.copy(), self._pattern)

    def astype(self, dtype: npt.DTypeLike) -> Self:
        """A copy in another dtype."""
        return self._of(self._values.astype(dtype), self._pattern)

    def conj(self) -> Self:
        """The complex conjugate."""
        return self._of(conjugate(self._values), self._pattern)

    def toarray(self) -> Array:
        """The dense matrix, on the GPU."""
        dense, pattern = zeros(self.shape, self.dtype), self._pattern
        places = pattern.rows * self.shape[1] + pattern.indices
        return scatter_rows(dense, places, self._values, 2, "add")

    def todense(self) -> Array:
        """The same as `toarray`."""
        return self.toarray()

    def power(self, n: complex, dtype: npt.DTypeLike | None = None) -> Self:
        """Each entry to a power, which cannot be 0. The first may read back, as triplets do."""
        if not _is_number(n) or n == 0:
            raise NotImplementedError("a sparse array's exponent is one number other than 0")
        data, pattern = self._pattern.without_repeats(self._values)
        return self._of(asarray(data, dtype) ** n, pattern)

    def diagonal(self, k: int = 0) -> Array:
        """The elements (i, i + k), as a dense vector."""
        (rows, columns), pattern, k = self.shape, self._pattern, operator.index(k)
        if not -rows < k < columns:
            return zeros(0, self.dtype)
        data = self._values
        chosen = where(pattern.indices == pattern.rows + k, data, zeros_like(data))
        return self._of(chosen, pattern)._row_sums()[max(-k, 0) : min(rows, columns - k)]

    def sum(self, axis: int | None = None, dtype: npt.DTypeLike | None = None) -> Array:
        """The sum of all elements, or a dense vector of sums along an axis."""
        total = self._values.sum(dtype=dtype)
        if axis is None:
            return total
        rows = self if to_axis("sum", axis, 2) else self.T
        return rows.astype(total.dtype)._row_sums()

    def _row_sums(self) -> Array:
        return self._pattern.times(self._values, ones(self.shape[1], self.dtype))

    def dot(self, other: Any) -> Any:
        """`self @ other`, or the product with a number."""
        return self.multiply(other) if _is_number(other) else self @ other

    def multiply(self, other: Any) -> Self:
        """The element-wise product with a number or a matrix. A dense one may broadcast."""
        if issparse(other):
            both, pattern = self._beside(other)
            return self._of(both[:, 0] * both[:, 1], pattern)
        return self._of(self._values * self._at_entries(other), self._pattern)

    def _dense(self, operand: Any) -> Array:
        return asarray(unrounded(operand, self.dtype))

    def _at_entries(self, dense: Any) -> Any:
        """The element of a dense operand that each entry meets."""
        if _is_number(dense):
            return dense
        x = self._dense(dense)
        rows, columns = (1, 1, *x.shape)[-2:]
        if x.ndim > 2 or rows not in (1, self.shape[0]) or columns not in (1, self.shape[1]):
            raise ValueError(f"shape {x.shape} does not broadcast to the sparse {self.shape}")
        places = self._pattern.indices * int(columns > 1)
        return picked(x.reshape(-1), places + self._pattern.rows * columns if rows > 1 else places)

    def _beside(self, other: Any) -> tuple[Array, Pattern]:
        """The values of two matrices, as two columns on one pattern that has the places of both."""
        other = csr_array(other, self.shape)
        a, b = promoted(self._values, other._values)
        values = concatenate([stack([a, zeros_like(a)], 1), stack([zeros_like(b), b], 1)])
        first, second = self._pattern, other._pattern
        rows = concatenate([first.rows, second.rows])
        return compress(values, rows, concatenate([first.indices, second.indices]), self.shape)

    def __add__(self, other: Any) -> Any:
        if isinstance(other, csr_array) and other._pattern is self._pattern:
            return self._of(self._values + other._values, self._pattern)
        if issparse(other):
            both, pattern = self._beside(other)
            return self._of(both[:, 0] + both[:, 1], pattern)
        if not _is_number(other):
            return self.toarray() + broadcast_to(self._dense(other), self.shape)
        if other != 0:
            raise NotImplementedError("adding a number would fill a sparse array; use toarray()")
        return self.copy()

    __radd__ = __add__

    def __neg__(self) -> Self:
        return self._of(-self._values, self._pattern)

    def __abs__(self) -> Self:
        data, pattern = self._pattern.without_repeats(self._values)
        return self._of(abs(data), pattern)

    def __pow__(self, n: Any) -> Self:
        return self.power(n)

    def __sub__(self, other: Any) -> Any:
        if not issparse(other):
            return self + -other if _is_number(other) else self.toarray() - other
        other = csr_array(other)
        return self + -other.astype(promoted(self._values, other._values)[0].dtype)

    def __rsub__(self, other: Any) -> Any:
        if issparse(other):
            return type(self)(other) - self
        return -self + other if _is_number(other) else other - self.toarray()

    def __mul__(self, other: Any) -> Any:
        return self.multiply(other)

    __rmul__ = __mul__

    def __truediv__(self, other: ArrayLike) -> Self:
        if issparse(other):
            raise TypeError("dividing by a sparse array would fill the result; use toarray()")
        return self._of(self._values / self._at_entries(other), self._pattern)

    def __matmul__(self, other: Any) -> Any:
        is_sparse = issparse(other)
        other = csr_array(other) if is_sparse else self._dense(other)
        if other.shape[-2:][:1] != self.shape[1:]:
            raise ValueError(f"matmul: shapes {self.shape} and {other.shape} do not align")
        if is_sparse:
            return self._times_sparse(other)
        data = self._values
        data, x = (data, other) if data.dtype is other.dtype else promoted(data, other)
        if x.ndim > 2:
            return moveaxis(self._pattern.times(data, moveaxis(x, -2, 0)), 0, -2)
        return self._pattern.times(data, x)

    def __rmatmul__(self, other: Any) -> Any:
        if issparse(other):
            return type(self)(other) @ self
        x = self._dense(other)
        if x.shape[-1:] != self.shape[:1]:
            raise ValueError(f"matmul: shapes {x.shape} and {self.shape} do not align")
        return self.T @ x if x.ndim == 1 else (self.T @ x.mT).mT

    def _times_sparse(self, other: "csr_array") -> Self:
        """Each entry scales a row of the other matrix, and those terms are triplets."""
        left, right = self._pattern, other._pattern
        stops = picked(right.indptr, left.indices + 1)
        lengths = stops - picked(right.indptr, left.indices)
        check_size((total := int(lengths.sum(dtype=INT64)),))
        ends = lengths.cumsum(dtype=INT32)
        own = segment_numbers(ends, total)
        met = arange(total, dtype=INT32) + picked(stops - ends, own)
        terms = picked(self._values, own) * picked(other._values, met)
        places = picked(left.rows, own), picked(right.indices, met)
        return self._of(*compress(terms, *places, (self.shape[0], other.shape[1])))

    def __eq__(self, other: object) -> bool:
        raise TypeError("sparse arrays cannot be compared; compare their toarray() or data")

    def __bool__(self) -> bool:
        if self.shape != (1, 1):
            raise ValueError(f"the truth of a sparse array of shape {self.shape} is ambiguous")
        return bool(self.toarray())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.dtype}, shape {self.shape}, {self.nnz} entries>"


class csr_matrix(csr_array):
    """SciPy's older kind, where `*` and `**` are matrix products and a sum keeps its axis."""

    def __mul__(self, other: Any) -> Any:
        return self.dot(other)

    def __rmul__(self, other: Any) -> Any:
        if isinstance(other, csr_array):  # Python asks a subclass first, but the left one decides
            return NotImplemented
        return self.multiply(other) if _is_number(other) else self.__rmatmul__(other)

    def __pow__(self, n: Any) -> Self:
        if self.shape[0] != self.shape[1] or (n := operator.index(n)) < 0:
            raise ValueError(
                f"a matrix power needs a square and an exponent from 0, not {self.shape} and {n}"
            )
        if n == 0:
            steps = arange(self.shape[0], dtype=INT32)
            identity = Pattern.of_sorted(steps, steps, self.shape)
            return self._of(ones(steps.size, self.dtype), identity)
        result = self.copy()
        for digit in f"{n:b}"[1:]:
            result = result @ result @ self if digit == "1" else result @ result
        return result

    def sum(self, axis: int | None = None, dtype: npt.DTypeLike | None = None) -> Array:
        """The sum of all elements, or a dense row or column of sums."""
        sums = super().sum(axis, dtype)
        return sums if axis is None else sums[:, None] if axis % 2 else sums[None]


def issparse(x: object) -> bool:
    """Whether it is a sparse matrix: one of these, or SciPy's."""
    return hasattr(x, "tocsr")


def _is_number(x: Any) -> bool:
    return not (x.shape if hasattr(x, "shape") else isinstance(x, list | tuple))
