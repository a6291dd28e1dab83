"""What depends on a matrix's rank. Integers are exact, so they are decomposed in float64."""

from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from ...dtypes import FLOAT64, INT32, INT64, WIDE, DType, canonical, double_for, real_part
from ...graph.node import Node
from ...primitives.core import constant
from ...primitives.factorization import solve_upper
from ...primitives.strides import broadcast_shapes
from ...primitives.tape import untracked, with_gradient
from ...primitives.unary import frexp_exponent, with_exponent
from ...schedule.recording import is_tracing
from ..array import Array, ArrayLike
from ..conversion import as_arrays, asarray
from ..elementwise import clip, real, where
from ..manipulation.repeating import broadcast_to
from ..manipulation.shaping import flip, matrix_transpose, with_min_rank
from ..precision import rounded, working_dtype
from ..products.matrices import matmul
from ..products.vectors import conjugated
from ..reduction.basic import any, min, sum
from .arguments import adjoint, result_dtype, to_matrices
from .factors import qr
from .rotating import in_range, lengths
from .spectra import svd, svdvals, to_general

_LEAST_NOISE = 4  # in epsilons: what the decomposition's own rounding can make
# Weighing units that are more than 2 ** this apart would let rounding spoil the fit.
_WIDEST_WEIGHTS = 12


def lstsq(
    a: ArrayLike, b: ArrayLike, /, rcond: float | None = None
) -> tuple[Array, Array, Any, Array]:
    """The x that minimizes |a @ x - b|, its squared residuals, and a's rank and singular values.

    Singular values below `rcond` times the largest count as zero. By default, only those do that
    the rounding of `a` could have made. It reads back the rank, as an int. For stacks of matrices
    and under `pk.jit`, the rank is an Array, and a tall matrix has residuals whatever its rank.
    """
    a, b = as_arrays(a, b)
    a, b, dtype = to_matrices("lstsq", a), with_min_rank("lstsq", b, 1), result_dtype(a, b)
    rows, columns = a.shape[-2:]
    if b.shape[-2:][0] != rows:
        raise LinAlgError(f"lstsq: a has shape {a.shape}, so b needs {rows} rows, not {b.shape}")
    if rcond is not None and not 0 < rcond < 1:  # which asks LAPACK for all that doubles resolve
        rcond = _LEAST_NOISE * _epsilon(FLOAT64)
    working = canonical(np.result_type(_working(a, rcond), dtype))
    cutoff, has_units = _cutoff(a, rcond)
    a, sides = asarray(a, working), asarray(b[:, None] if b.ndim == 1 else b, working)
    batch = broadcast_shapes("lstsq", a.shape[:-2], sides.shape[:-2])
    stacks = (broadcast_to(x, batch + x.shape[-2:])._node for x in (a, sides))
    x, rank = map(Array, _solve(cutoff._node, *stacks, has_units=has_units))
    errors = sides - matmul(a, x)
    residuals = sum(real(errors * conjugated(errors)), -2)
    known = None if batch or is_tracing() else int(rank)
    if rows <= columns or known not in (None, columns):
        residuals = residuals[..., :0]
    return (
        rounded(x[..., 0] if b.ndim == 1 else x, dtype),
        rounded(residuals, real_part(dtype)),
        rank if known is None else known,
        rounded(svdvals(a), real_part(dtype)),
    )


def pinv(
    a: ArrayLike,
    /,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> Array:
    """The pseudo-inverse of each matrix, from its `svd`.

    Singular values below `rtol`, or `rcond`, times the largest count as zero. The default is as in
    `lstsq`.
    """
    a = to_general("pinv", a, hermitian)
    if rcond is not None and rtol is not None:
        raise ValueError("pinv takes rcond or rtol, not both")
    rtol = rcond if rtol is None else rtol
    cutoff, has_units = _cutoff(a, rtol)
    inverse, _ = _solve(cutoff._node, asarray(a, _working(a, rtol))._node, has_units=has_units)
    return rounded(inverse, result_dtype(a))


def matrix_rank(
    a: ArrayLike,
    /,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> Array:
    """How many singular values exceed `tol`, or `rtol` times the largest.

    The default is the longer side times epsilon, which for integers is float64's.
    """
    a = asarray(a)
    if tol is not None and rtol is not None:
        raise ValueError("matrix_rank takes tol or rtol, not both")
    if a.ndim < 2:
        return asarray(any(a != 0), INT64)
    working = _working(a, rtol if tol is None else 0)  # `tol` may be any share of the largest
    if rtol is None:
        rtol = max(a.shape[-2:]) * _epsilon(a.dtype)
    matrices = Array(untracked(asarray(a, working)._node))
    s = svdvals(to_general("matrix_rank", matrices, hermitian))
    factor = asarray(rtol if tol is None else tol, s.dtype)[..., None]
    return sum(s > (factor * s[..., :1] if tol is None else factor), -1)


def _working(a: Array, cutoff: Any) -> DType:
    """A relative cut-off that may lie within the rounding of 32 bits would keep that as rank."""
    usual = working_dtype(a.dtype) if a.dtype.kind in "fc" else FLOAT64
    if cutoff is None or usual in WIDE:
        return usual
    cutoff = np.asarray(cutoff) if isinstance(cutoff, list | tuple) else cutoff
    is_fine = isinstance(cutoff, Array) or np.any(cutoff < _LEAST_NOISE * _epsilon(usual))
    return double_for(usual) if is_fine else usual


def _epsilon(dtype: DType) -> float:
    return float(np.finfo(dtype if dtype.kind in "fc" else FLOAT64).eps)


def _cutoff(a: Array, given: ArrayLike | None) -> tuple[Array, bool]:
    """The relative size of what counts as zero, and whether each variable has its own unit.

    Rounding is relative to each element, so neither a variable's unit nor more samples change it.
    """
    shorter, longer = sorted(a.shape[-2:])
    working = _working(a, given)
    has_units = given is None and working not in WIDE
    if given is None:
        given = _epsilon(a.dtype) * (max(shorter, _LEAST_NOISE) if has_units else longer)
    return asarray(given, real_part(working))[..., None], has_units


def _solve_gradient(
    position: int, dy: list[Node], y: list[Node], *inputs: Node, has_units: bool
) -> Node | None:
    if position == 0:
        return None
    cutoff, a, *sides = map(Array, inputs)
    p = Array((_solve(*inputs[:2], has_units=has_units) if sides else y)[0])
    g, back = Array(dy[0]), adjoint(p)
    if position == 2:
        return matmul(back, g)._node
    if sides:
        g = matmul(g, adjoint(sides[0]))
    left, right = matmul(adjoint(g), p), matmul(p, adjoint(g))
    gradient = matmul(left - matmul(a, matmul(p, left)), back)
    gradient = gradient + matmul(back, right - matmul(right, matmul(p, a)) - matmul(g, back))
    return (gradient if has_units else _through_truncation(gradient, a, cutoff))._node


def _through_truncation(gradient: Array, a: Array, cutoff: Array) -> Array:
    """The gradient of `a`, from that of what is left of it without its small singular values."""
    u, s, vh = svd(a, full_matrices=False)
    is_kept = s > cutoff * s[..., :1]
    is_split = is_kept[..., None] & ~is_kept[..., None, :]
    ratios = where(is_split, s[..., None, :], 0) / where(is_split, s[..., None], 1)
    ratios = ratios + matrix_transpose(ratios)
    inner = matmul(matmul(adjoint(u), gradient), adjoint(vh))
    extra = ratios * (ratios * inner + adjoint(inner)) / (1 - ratios * ratios)
    return gradient + matmul(matmul(u, extra), vh)


@with_gradient(_solve_gradient)
def _solve(cutoff: Node, matrices: Node, *sides: Node, has_units: bool) -> list[Node]:
    """The pseudo-inverse, or its product with a right side, and the rank."""
    a = Array(matrices)
    a, exponents = in_range(a, 0) if a.size else (a, constant(0, (1,), INT32))
    is_wide = a.shape[-2] < a.shape[-1]
    v, u, is_kept = _factors(adjoint(a) if is_wide else a, Array(cutoff), has_units)
    left, right = (u, adjoint(v)) if is_wide else (v, adjoint(u))
    if sides:
        b = Array(sides[0])
        x = matmul(left, matmul(right, b))
        x = x + matmul(left, matmul(right, _unexplained(a, x, b, left, right)))
    else:
        x = matmul(left, right)
    return [_scaled(x, -Array(exponents)[..., None])._node, sum(is_kept, -1)._node]


def _unexplained(a: Array, x: Array, b: Array, left: Array, right: Array) -> Array:
    """The residual that a better x would remove.

    In 64 bits, the rest of a 32-bit one can be projected away before its rounding matters.
    """
    if a.dtype in WIDE:
        return b - matmul(a, x)
    exact = asarray(a, double_for(a.dtype))
    slopes = asarray(matmul(adjoint(exact), b - matmul(exact, x)), a.dtype)
    return matmul(adjoint(right), matmul(adjoint(left), slopes))


def _factors(tall: Array, cutoff: Array, has_units: bool) -> tuple[Array, Array, Array]:
    """V and U, where V @ U* is the pseudo-inverse, and which singular values count."""
    if has_units := has_units and tall.size > 0:
        sizes = lengths(tall, -2)
        exponents = Array(frexp_exponent(sizes._node))
        tall = _scaled(tall, -exponents[..., None, :])
    u, s, vh = svd(tall, full_matrices=False)
    is_kept = s > cutoff * s[..., :1]
    v = adjoint(vh) * where(is_kept, 1 / s, 0)[..., None, :]
    if has_units:
        least = min(where(sizes == 0, 2**10, exponents), -1, keepdims=True)
        weights = clip(least - exponents, -_WIDEST_WEIGHTS, 0)[..., None]
        v = _scaled(_shortest(v, adjoint(vh), is_kept, weights), -exponents[..., None])
    return v, u, is_kept


def _shortest(x: Array, vectors: Array, is_kept: Array, weights: Array) -> Array:
    """`x`, moved along the vectors that are not kept, to be shortest with rows times 2**weights."""
    vectors, is_null = flip(vectors, -1), ~flip(is_kept, -1)[..., None]
    q, r = qr(_scaled(vectors, weights))
    along = where(is_null, matmul(adjoint(q), _scaled(x, weights)), 0)
    return x - matmul(vectors, Array(solve_upper(r._node, along._node)))


def _scaled(x: Array, exponents: Array) -> Array:
    return Array(with_exponent(x._node, exponents._node))
