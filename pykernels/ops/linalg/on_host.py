"""What NumPy computes on the host. Each of these reads back, so none works under `pk.jit`."""

from typing import Any, Literal, NamedTuple

import numpy as np

from ..array import Array, ArrayLike
from ..conversion import asarray, to_inexact
from .arguments import to_matrices, to_square


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def eigh(a: ArrayLike, /, UPLO: Literal["L", "U"] = "L") -> EighResult:
    """The rising eigenvalues, and the eigenvectors as columns, of Hermitian matrices.

    `UPLO` names the triangle that is used. It reads back, and runs in NumPy.
    """
    return EighResult(*map(asarray, np.linalg.eigh(to_square("eigh", a).numpy(), UPLO)))


def eigvalsh(a: ArrayLike, /, UPLO: Literal["L", "U"] = "L") -> Array:
    """The eigenvalues that `eigh` gives. It reads back, and runs in NumPy."""
    return asarray(np.linalg.eigvalsh(to_square("eigvalsh", a).numpy(), UPLO))


def svd(
    a: ArrayLike, /, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """(U, S, Vh), where U * S @ Vh = a, or S alone. It reads back, and runs in NumPy."""
    data = to_matrices("svd", a).numpy()
    if not compute_uv:
        return asarray(np.linalg.svd(data, compute_uv=False, hermitian=hermitian))
    return SVDResult(*map(asarray, np.linalg.svd(data, full_matrices, hermitian=hermitian)))


def svdvals(x: ArrayLike, /) -> Array:
    """The falling singular values of each matrix. It reads back, and runs in NumPy."""
    return asarray(np.linalg.svdvals(to_matrices("svdvals", x).numpy()))


def lstsq(
    a: ArrayLike, b: ArrayLike, /, rcond: float | None = None
) -> tuple[Array, Array, int, Array]:
    """The x that minimizes |a @ x - b|, its squared residuals, and a's rank and singular values.

    Singular values below `rcond` times the largest count as zero. It reads back, and runs in NumPy.
    """
    matrix, sides = to_matrices("lstsq", a).numpy(), to_inexact(b).numpy()
    x, residuals, rank, values = np.linalg.lstsq(matrix, sides, rcond)
    return asarray(x), asarray(residuals), int(rank), asarray(values)


def pinv(a: ArrayLike, /, *, rtol: ArrayLike | None = None, hermitian: bool = False) -> Array:
    """The pseudo-inverse of each matrix. It reads back, and runs in NumPy.

    Singular values below `rtol` times the largest count as zero. The default is float32's epsilon
    times the longer side.
    """
    data = to_matrices("pinv", a).numpy()
    return asarray(np.linalg.pinv(data, rtol=_on_host(rtol), hermitian=hermitian))


def matrix_rank(
    a: ArrayLike,
    /,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> Array:
    """How many singular values exceed `tol`, or `rtol` times the largest, which is as in `pinv`.

    It reads back, and runs in NumPy.
    """
    data = to_inexact(a).numpy()
    return asarray(np.linalg.matrix_rank(data, _on_host(tol), hermitian, rtol=_on_host(rtol)))


def _on_host(tolerance: ArrayLike | None) -> Any:
    return None if tolerance is None else np.asarray(tolerance)
