"""Triangular factorizations."""

from typing import Any, NamedTuple

import numpy as np

from ...dtypes import real_part
from ...graph.node import Node
from ...primitives import factorization, unary
from ...primitives.core import constant
from ...primitives.factorization import householder, solve_upper
from ...primitives.tape import with_gradient
from ..array import Array, ArrayLike
from ..checks import check_choice
from ..creation.filled import zeros
from ..creation.grids import eye, tril, triu
from ..elementwise import clip, ldexp, where
from ..manipulation.joining import concatenate
from ..manipulation.repeating import broadcast_to
from ..precision import rounded
from ..products.matrices import matmul
from ..reduction.basic import max
from .arguments import adjoint, to_matrices, to_square, to_working, unless_failed


class QRResult(NamedTuple):
    Q: Array
    R: Array


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> Array:
    """The lower triangular L, where L @ conj(L).mT = a, from the lower triangle of `a` alone.

    With `upper`, it is conj(L).mT, from the upper triangle. It reads back whether each matrix is
    positive definite, and raises LinAlgError if not, as `solve` does.
    """
    a, dtype = to_working(to_square("cholesky", a))
    factor, failed = factorization.cholesky((a if upper else adjoint(a))._node)
    message = "cholesky: Matrix is not positive definite"
    result = rounded(unless_failed(factor, failed, message), dtype)
    return result if upper else adjoint(result)


def qr(a: ArrayLike, /, mode: str = "reduced") -> Any:
    """(Q, R), where Q has orthonormal columns, R is upper triangular, and Q @ R = a.

    For M by N matrices, Q has min(M, N) columns in mode "reduced", and M in mode "complete". Mode
    "r" gives R alone.
    """
    a, dtype = to_working(to_matrices("qr", a))
    check_choice("qr", "the mode", mode, ("reduced", "complete", "r"))
    factors = [rounded(node, dtype) for node in _qr(a._node, mode=mode)]
    return factors[0] if mode == "r" else QRResult(*factors)


@with_gradient(lambda _, *given, mode: _qr_gradient(*given, mode=mode))
def _qr(matrices: Node, *, mode: str) -> list[Node]:
    a = Array(matrices)
    *batch, rows, columns = a.shape
    rank = min(rows, columns)
    width = rows if mode == "complete" else rank
    q = broadcast_to(eye(rows, width, dtype=a.dtype), (*batch, rows, width))
    if a.size == 0:
        r = zeros((*batch, width, columns), a.dtype)
        return [r._node] if mode == "r" else [q._node, r._node]

    # Scaling each column by a power of two is exact, leaves Q as it is, and keeps squares in range.
    exponents = Array(unary.frexp_exponent(max(abs(a), -2, keepdims=True)._node))
    one, limit = Array(constant(1, exponents.shape, real_part(a.dtype))), -np.finfo(a.dtype).minexp
    exponents = clip(exponents, -limit, limit)
    packed = Array(householder((a * ldexp(one, -exponents))._node))
    r = triu(packed[..., :width, :]) * ldexp(one, exponents)
    if mode == "r":
        return [r._node]
    return [_reflect(q, packed[..., :rows, :rank], packed[..., rows:, :rank])._node, r._node]


def _reflect(identity: Array, tails: Array, tau: Array) -> Array:
    """All reflections at once: I - V T V*, where T's inverse is triu(V* V, 1) + diag(1 / tau)."""
    rows, rank = tails.shape[-2:]
    is_skipped = tau == 0
    v = where(is_skipped, 0, tril(tails, -1) + eye(rows, rank, dtype=real_part(tails.dtype)))
    inverse = where(eye(rank, dtype=bool), 1 / where(is_skipped, 1, tau), matmul(adjoint(v), v))
    coordinates = solve_upper(inverse._node, adjoint(v[..., : identity.shape[-1], :])._node)
    return identity - matmul(v, Array(coordinates))


def _qr_gradient(gradients: list[Node], factors: list[Node], a: Node, *, mode: str) -> Node:
    """The first min(M, N) columns of `a` decide Q, and must be independent."""
    rows, columns = a.shape[-2:]
    if mode == "complete" and rows > columns:
        raise NotImplementedError(
            f"qr has no gradient rule in mode 'complete' for shape {a.shape}, whose last columns "
            "of Q are not unique; use mode 'reduced'"
        )
    q, r = map(Array, _qr(a, mode="reduced") if mode == "r" else factors)
    dq, dr = zeros(q.shape, q.dtype) if mode == "r" else Array(gradients[0]), Array(gradients[-1])
    if wide := columns > rows:  # the other columns of R are Q* times those of `a`
        dq = dq + matmul(Array(a)[..., rows:], adjoint(dr[..., rows:]))
        others = matmul(q, dr[..., rows:])
        r, dr = r[..., :rows], dr[..., :rows]
    products = matmul(r, adjoint(dr)) - matmul(adjoint(dq), q)
    lower = (tril(products) + tril(products, -1)) / 2
    side = adjoint(dq + matmul(q, lower + adjoint(lower)))
    first = adjoint(Array(solve_upper(r._node, side._node)))
    return (concatenate([first, others], -1) if wide else first)._node
