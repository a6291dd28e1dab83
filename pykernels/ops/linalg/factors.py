"""Triangular factorizations."""

from typing import Any, NamedTuple

from ...kernels import unary
from ...kernels.factorization import cholesky as cholesky_kernel
from ...kernels.factorization.householder import householder
from ...kernels.factorization.triangular import solve_upper
from ..array import Array, ArrayLike
from ..creation.filled import zeros
from ..creation.grids import eye, tril, triu
from ..elementwise import clip, ldexp, where
from ..manipulation.repeating import broadcast_to
from ..products.matrices import matmul
from ..reduction.basic import max
from .arguments import adjoint, to_matrices, to_square


class QRResult(NamedTuple):
    Q: Array
    R: Array


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> Array:
    """The lower triangular L, where L @ conj(L).mT = a, from the lower triangle of `a` alone.

    With `upper`, it is conj(L).mT, from the upper triangle. It reads back whether each matrix is
    positive definite, and raises LinAlgError if not. Under `pk.jit`, that result is NaN instead.
    """
    a = to_square("cholesky", a)
    if upper:
        return Array(cholesky_kernel.cholesky(a._node))
    return adjoint(Array(cholesky_kernel.cholesky(adjoint(a)._node)))


def qr(a: ArrayLike, /, mode: str = "reduced") -> Any:
    """(Q, R), where Q has orthonormal columns, R is upper triangular, and Q @ R = a.

    For M by N matrices, Q has min(M, N) columns in mode "reduced", and M in mode "complete". Mode
    "r" gives R alone.
    """
    a = to_matrices("qr", a)
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(f"qr: the mode is 'reduced', 'complete' or 'r', not {mode!r}")
    *batch, rows, columns = a.shape
    rank = min(rows, columns)
    width = rows if mode == "complete" else rank
    q = broadcast_to(eye(rows, width, dtype=a.dtype), (*batch, rows, width))
    if a.size == 0:
        r = zeros((*batch, width, columns), a.dtype)
        return r if mode == "r" else QRResult(q.copy(), r)

    # Scaling each column by a power of two is exact, leaves Q as it is, and keeps squares in range.
    exponents = Array(unary.frexp_exponent(max(abs(a), -2, keepdims=True)._node))
    exponents = clip(exponents, -126, 126)
    packed = Array(householder((a * ldexp(1.0, -exponents))._node))
    r = triu(packed[..., :width, :]) * ldexp(1.0, exponents)
    if mode == "r":
        return r
    return QRResult(_reflect(q, packed[..., :rows, :rank], packed[..., rows:, :rank]), r)


def _reflect(identity: Array, tails: Array, tau: Array) -> Array:
    """All reflections at once: I - V T V*, where T's inverse is triu(V* V, 1) + diag(1 / tau)."""
    rows, rank = tails.shape[-2:]
    is_skipped = tau == 0
    v = where(is_skipped, 0, tril(tails, -1) + eye(rows, rank))
    inverse = where(eye(rank, dtype=bool), 1 / where(is_skipped, 1, tau), matmul(adjoint(v), v))
    coordinates = solve_upper(inverse._node, adjoint(v[..., : identity.shape[-1], :])._node)
    return identity - matmul(v, Array(coordinates))
