"""Eigenvalues of Hermitian matrices, and singular values."""

from typing import Any, Literal, NamedTuple

from ...dtypes import real_part
from ...graph.node import Node
from ...primitives.binary import ldexp
from ...primitives.gather import take_along_axis
from ...primitives.sort import argsort
from ...primitives.tape import with_gradient
from ..array import Array, ArrayLike
from ..creation.filled import zeros
from ..creation.grids import eye, tril
from ..elementwise import real, where
from ..manipulation.joining import concatenate
from ..manipulation.shaping import matrix_transpose
from ..precision import rounded
from ..products.matrices import matmul
from ..products.vectors import conjugated
from ..reduction.basic import sum
from .arguments import adjoint, to_matrices, to_square, to_working
from .factors import qr
from .rotating import in_range, lengths, rotate
from .stacks import diagonal


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def eigh(a: ArrayLike, /, UPLO: Literal["L", "U"] = "L") -> EighResult:
    """The rising eigenvalues, and the eigenvectors as columns, of Hermitian matrices.

    `UPLO` names the triangle that is used. A vector's sign, or phase, may differ from NumPy's.
    Outside `pk.jit`, it reads back when to stop iterating on a large matrix. If that fails, as it
    does for NaN, the first read of a result raises LinAlgError.
    """
    a, dtype = to_working(to_square("eigh", a))
    if UPLO not in ("L", "U", "l", "u"):
        raise ValueError(f"eigh: UPLO is 'L' or 'U', not {UPLO!r}")
    values, vectors = _eigh((a if UPLO in "Ll" else adjoint(a))._node)
    return EighResult(rounded(values, real_part(dtype)), rounded(vectors, dtype))


def eigvalsh(a: ArrayLike, /, UPLO: Literal["L", "U"] = "L") -> Array:
    """The eigenvalues that `eigh` gives."""
    return eigh(to_square("eigvalsh", a), UPLO).eigenvalues


def svd(
    a: ArrayLike, /, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """(U, S, Vh), where U * S @ Vh = a, or S alone. It reads back, and fails, as `eigh` does.

    With `hermitian`, only the lower triangle is used.
    """
    a, dtype = to_working(to_general("svd", a, hermitian))
    is_wide = a.shape[-2] < a.shape[-1]
    tall = (adjoint(a) if is_wide else a)._node
    if not compute_uv:
        return rounded(_singular_values(tall)[0], real_part(dtype))
    u, s, v = map(Array, _svd(tall, mode="complete" if full_matrices else "reduced"))
    u, v = (v, u) if is_wide else (u, v)
    return SVDResult(rounded(u, dtype), rounded(s, real_part(dtype)), rounded(adjoint(v), dtype))


def svdvals(x: ArrayLike, /) -> Array:
    """The falling singular values of each matrix, as from `svd`."""
    values: Array = svd(to_matrices("svdvals", x), compute_uv=False)
    return values


def to_general(operation: str, a: ArrayLike, hermitian: bool) -> Array:
    return _from_lower(to_square(operation, a)) if hermitian else to_matrices(operation, a)


def _from_lower(a: Array) -> Array:
    below = tril(a, -1)
    return where(eye(a.shape[-1], dtype=bool), real(a), below + adjoint(below))


def _in_order(x: Array, order: Node) -> Array:
    """Values, or the rows that go with them."""
    places = Array(order)[..., None]._node if x.ndim > order.ndim else order
    return Array(take_along_axis(x._node, places, axis=order.ndim - 1))


@with_gradient(lambda _, gradients, results, a: _eigh_gradient(*map(Array, (*gradients, *results))))
def _eigh(lower: Node) -> list[Node]:
    if not lower.size:
        return [zeros(lower.shape[:-1], real_part(lower.dtype))._node, lower]
    a, exponents = in_range(_from_lower(Array(lower)))
    rows, turns, _ = rotated = rotate(a, is_gram=False)
    sizes = lengths(turns)
    values = real(sum(rows * conjugated(turns), -1)) / (sizes * sizes)
    order = argsort(values._node)
    values = Array(ldexp(_in_order(values, order)._node, exponents))
    vectors = adjoint(_in_order(turns / sizes[..., None], order))
    return rotated.checked("eigh", values, vectors)


@with_gradient(lambda _, gradients, results, a: _values_gradient(Array(gradients[0]), a))
def _singular_values(tall: Node) -> list[Node]:
    return _decompose(Array(tall), "r")


@with_gradient(lambda _, gradients, results, a, mode: _svd_gradient(gradients, results))
def _svd(tall: Node, *, mode: str) -> list[Node]:
    return _decompose(Array(tall), mode)


def _decompose(tall: Array, mode: str) -> list[Node]:
    """U, S and V, or S alone in mode "r".

    With the longest columns first, R's rows take few sweeps, and small values keep their digits.
    """
    *batch, _, size = tall.shape
    if not tall.size:
        s, v = zeros((*batch, size), real_part(tall.dtype)), zeros((*batch, size, size), tall.dtype)
        return [x._node for x in ([s] if mode == "r" else [qr(tall, mode).Q, s, v])]
    a, exponents = in_range(tall)
    columns = argsort(lengths(a, -2)._node, descending=True)
    a = matrix_transpose(_in_order(matrix_transpose(a), columns))
    q, r = (None, qr(a, mode)) if mode == "r" else qr(a, mode)
    rows, turns, _ = rotated = rotate(r[..., :size, :], is_gram=True)
    sizes = lengths(turns)
    values = lengths(rows) / sizes
    order = argsort(values._node, descending=True)
    s = Array(ldexp(_in_order(values, order)._node, exponents))
    if q is None:
        return rotated.checked("svd", s)
    u = matmul(q[..., :size], adjoint(_in_order(turns / sizes[..., None], order)))
    # Rows that are zero or noise have no direction of their own, and a second QR gives them one.
    v, triangle = qr(adjoint(_in_order(rows, order)))
    v = where(real(diagonal(triangle))[..., None, :] < 0, -v, v)
    v = _in_order(v, argsort(columns))
    return rotated.checked("svd", concatenate([u, q[..., size:]], -1), s, v)


def _over(x: Array, gaps: Array) -> Array:
    """Vectors have no derivative where values tie, which matters only if a gradient needs them."""
    return x / where((gaps == 0) & (x == 0), 1, gaps)


def _skew(vectors: Array, gradient: Array) -> Array:
    products = matmul(adjoint(vectors), gradient)
    return (products - adjoint(products)) / 2


def _with_diagonal(slopes: Array, turning: Array, values: Array) -> Array:
    """The gradient between the vectors: the values' own, and `turning` over their gaps."""
    is_diagonal = eye(values.shape[-1], dtype=bool)
    gaps = where(is_diagonal, 1, values[..., None, :] - values[..., None])
    return where(is_diagonal, slopes[..., None], _over(turning, gaps))


def _eigh_gradient(dw: Array, dv: Array, w: Array, v: Array) -> Node:
    """As for `cholesky`, the matrix counts as Hermitian, so both triangles share the gradient."""
    return matmul(matmul(v, _with_diagonal(dw, _skew(v, dv), w)), adjoint(v))._node


def _values_gradient(ds: Array, tall: Node) -> Node:
    u, _, v = map(Array, _svd(tall, mode="reduced"))
    return matmul(u * ds[..., None, :], adjoint(v))._node


def _svd_gradient(gradients: list[Node], factors: list[Node]) -> Node:
    (du, ds, dv), (u, s, v) = map(Array, gradients), map(Array, factors)
    size = s.shape[-1]
    if u.shape[-1] > size:  # the other columns move only so as to stay orthogonal to these
        du = du[..., :size] - matmul(u[..., size:], matmul(adjoint(du[..., size:]), u[..., :size]))
        u = u[..., :size]
    left, right = _skew(u, du), _skew(v, dv)
    sums = s[..., None, :] + s[..., None]
    gradient = matmul(u, _with_diagonal(ds, left + right, s) + _over(left - right, sums))
    if u.shape[-2] > size:
        gradient = gradient + _over(du - matmul(u, matmul(adjoint(u), du)), s[..., None, :])
    return matmul(gradient, adjoint(v))._node
