"""Linear systems, inverses and determinants, by elimination with partial pivoting."""

import operator
from typing import NamedTuple

from ...dtypes import real_part
from ...primitives import factorization
from ...primitives.factorization import determinant, log_determinant
from ...primitives.strides import broadcast_shapes
from ...primitives.views import broadcast
from ..array import Array, ArrayLike
from ..conversion import as_arrays, asarray
from ..creation.grids import eye
from ..manipulation.repeating import broadcast_to
from ..manipulation.shaping import moveaxis, reshape, with_min_rank
from ..precision import rounded, widened, working_dtype
from ..products.matrices import matmul
from .arguments import result_dtype, to_square, to_working, unless_failed


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def solve(a: ArrayLike, b: ArrayLike, /) -> Array:
    """x, where a @ x = b. `b` is one vector, or matrices; stacks of matrices broadcast.

    It reads back whether a matrix is singular, and raises LinAlgError if so. Under `pk.jit`, the
    first read of what depends on it raises.
    """
    a, b = as_arrays(a, b)
    a, b, dtype = to_square("solve", a), with_min_rank("solve", b, 1), result_dtype(a, b)
    a, b = asarray(a, working_dtype(dtype)), asarray(b, working_dtype(dtype))
    size = a.shape[-1]
    if b.shape[-2:][0] != size:
        raise ValueError(f"solve: a has shape {a.shape}, so b needs {size} rows, not {b.shape}")
    return rounded(_solve(a, b[:, None])[..., 0] if b.ndim == 1 else _solve(a, b), dtype)


def _solve(a: Array, b: Array) -> Array:
    batch = broadcast_shapes("solve", a.shape[:-2], b.shape[:-2])
    if a.ndim == 2 and batch and b.size:  # one elimination serves every right side
        sides = moveaxis(b, -2, 0)
        return moveaxis(reshape(_solve(a, reshape(sides, (len(a), -1))), sides.shape), 0, -2)
    stacks = (broadcast(x._node, shape=batch + x.shape[-2:]) for x in (a, b))
    x, failed = factorization.solve(*stacks)
    return unless_failed(x, failed, "solve: Singular matrix")


def inv(a: ArrayLike, /) -> Array:
    """The inverse of each matrix. It reads back, and treats a singular matrix, as `solve` does."""
    a, dtype = to_working(to_square("inv", a))
    return rounded(_solve(a, eye(a.shape[-1], dtype=a.dtype)), dtype)


def det(a: ArrayLike, /) -> Array:
    """The determinant of each matrix."""
    a, dtype = to_working(to_square("det", a))
    return rounded(determinant(a._node)[0], dtype)


def slogdet(a: ArrayLike, /) -> SlogdetResult:
    """The sign of each determinant, and the logarithm of its magnitude, which does not overflow."""
    a, dtype = to_working(to_square("slogdet", a))
    sign, logarithm = log_determinant(a._node)
    return SlogdetResult(rounded(sign, dtype), rounded(logarithm, real_part(dtype)))


def matrix_power(a: ArrayLike, n: int, /) -> Array:
    """Each matrix multiplied by itself `n` times. A negative `n` uses `inv`, which reads back."""
    a, n = to_square("matrix_power", a), operator.index(n)
    if n == 0:
        return broadcast_to(eye(a.shape[-1], dtype=a.dtype), a.shape).copy()
    power = base = inv(widened(a)) if n < 0 else widened(a).copy()
    for digit in f"{abs(n):b}"[1:]:
        power = matmul(power, power)
        if digit == "1":
            power = matmul(power, base)
    return rounded(power, result_dtype(a) if n < 0 else a.dtype)
