"""What NumPy computes on the host. Each of these reads back, so none works under `pk.jit`."""

from typing import Any, Literal, NamedTuple

import numpy as np

from ...dtypes import HostArray
from ..array import Array, ArrayLike
from ..conversion import asarray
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

    Singular values below `rcond` times the largest count as zero. By default, only those do that
    the rounding of `a` could have made. It reads back, and runs in NumPy.
    """
    to_matrices("lstsq", a := asarray(a))
    matrix, rcond = (_widened(a), rcond) if rcond is not None else _without_rounding(_widened(a), a)
    x, residuals, rank, values = np.linalg.lstsq(matrix, _widened(asarray(b)), rcond)
    return asarray(x), asarray(residuals), int(rank), asarray(values)


def pinv(a: ArrayLike, /, *, rtol: ArrayLike | None = None, hermitian: bool = False) -> Array:
    """The pseudo-inverse of each matrix. It reads back, and runs in NumPy.

    Singular values below `rtol` times the largest count as zero. The default is as in `lstsq`.
    """
    to_matrices("pinv", a := asarray(a))
    data = _widened(a)
    if hermitian:
        data = np.tril(data) + np.tril(data, -1).conj().mT
    data, rtol = (data, _on_host(rtol)) if rtol is not None else _without_rounding(data, a)
    return asarray(np.linalg.pinv(data, rtol=_on_host(rtol), hermitian=hermitian))


def matrix_rank(
    a: ArrayLike,
    /,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> Array:
    """How many singular values exceed `tol`, or `rtol` times the largest.

    The default is the longer side times epsilon, which for integers is float64's. It reads back,
    and runs in NumPy.
    """
    data = asarray(a).numpy()
    return asarray(np.linalg.matrix_rank(data, _on_host(tol), hermitian, rtol=_on_host(rtol)))


def _widened(x: Array) -> HostArray:
    return x.numpy().astype(np.result_type(x.dtype, np.float64))


def _without_rounding(data: HostArray, given: Array) -> tuple[HostArray, float]:
    """The matrices less the rank that only rounding gave them, and a cut-off that finds the rest.

    Rounding is relative to each element, so neither a variable's unit nor more samples change it.
    """
    rows, columns = data.shape[-2:]
    cutoff = float(np.finfo(data.dtype).eps) * max(rows, columns)
    if given.dtype.kind not in "fc" or not data.size:
        return data, cutoff
    units = np.linalg.norm(data, axis=-2 if rows >= columns else -1, keepdims=True)
    u, s, vh = np.linalg.svd(data / np.where(units, units, 1), full_matrices=False)
    is_noise = s < s[..., :1] * np.finfo(given.dtype).eps * min(rows, columns)
    if not is_noise.any():
        return data, cutoff
    return (u * np.where(is_noise, 0, s)[..., None, :]) @ vh * units, 16 * cutoff


def _on_host(tolerance: ArrayLike | None) -> Any:
    return None if tolerance is None else np.asarray(tolerance)
