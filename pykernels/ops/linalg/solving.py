"""Linear systems, inverses and determinants, by elimination with partial pivoting."""

import operator
from typing import NamedTuple

from ...primitives import factorization
from ...primitives.factorization import determinant, log_determinant
from ...primitives.strides import broadcast_shapes
from ...primitives.views import broadcast
from ..array import Array, ArrayLike
from ..conversion import asarray
from ..creation.grids import eye
from ..manipulation.repeating import broadcast_to
from ..manipulation.shaping import moveaxis, reshape, with_min_rank
from ..products.matrices import matmul
from ..promotion import promote
from .arguments import to_square, unless_failed


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def solve(a: ArrayLike, b: ArrayLike, /) -> Array:
    """x, where a @ x = b. `b` is one vector, or matrices; stacks of matrices broadcast.

    It reads back whether a matrix is singular, and raises LinAlgError if so. Under `pk.jit`, the
    first read of what depends on it raises.
    """
    a, b = to_square("solve", a), with_min_rank("solve", b, 1)
    size = a.shape[-1]
    if b.shape[-2:][0] != size:
        raise ValueError(f"solve: a has shape {a.shape}, so b needs {size} rows, not {b.shape}")
    if b.ndim == 1:
        return solve(a, b[:, None])[..., 0]
    batch = broadcast_shapes("solve", a.shape[:-2], b.shape[:-2])
    if a.ndim == 2 and batch and b.size:  # one elimination serves every right side
        sides = moveaxis(b, -2, 0)
        return moveaxis(reshape(solve(a, reshape(sides, (size, -1))), sides.shape), 0, -2)
    stacks = (broadcast(x, shape=batch + x.shape[-2:]) for x in promote(a, b))
    x, failed = factorization.solve(*stacks)
    return unless_failed(x, failed, "solve: Singular matrix")


def inv(a: ArrayLike, /) -> Array:
    """The inverse of each matrix. It reads back, and treats a singular matrix, as `solve` does."""
    a = to_square("inv", a)
    return solve(a, eye(a.shape[-1]))


def det(a: ArrayLike, /) -> Array:
    """The determinant of each matrix."""
    return Array(determinant(to_square("det", a)._node)[0])


def slogdet(a: ArrayLike, /) -> SlogdetResult:
    """The sign of each determinant, and the logarithm of its magnitude, which does not overflow."""
    return SlogdetResult(*map(Array, log_determinant(to_square("slogdet", a)._node)))


def matrix_power(a: ArrayLike, n: int, /) -> Array:
    """Each matrix multiplied by itself `n` times. A negative `n` uses `inv`, which reads back."""
    base, n = asarray(a), operator.index(n)
    size = to_square("matrix_power", base).shape[-1]
    if n == 0:
        return broadcast_to(eye(size, dtype=base.dtype), base.shape).copy()
    power = base = inv(base) if n < 0 else base.copy()
    for digit in f"{abs(n):b}"[1:]:
        power = matmul(power, power)
        if digit == "1":
            power = matmul(power, base)
    return power
