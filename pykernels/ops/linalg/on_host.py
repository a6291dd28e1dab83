"""What NumPy computes on the host. Each of these reads back, so none works under `pk.jit`."""

from typing import Any, Literal, NamedTuple

import numpy as np

from ...dtypes import FLOAT16, INT64, WIDE, HostArray, real_part
from ..array import Array, ArrayLike
from ..conversion import as_arrays, asarray
from ..precision import widened
from .arguments import result_dtype, to_matrices, to_square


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
    a = to_square("eigh", a)
    return EighResult(*(_like(each, a) for each in np.linalg.eigh(_widened(a), UPLO)))


def eigvalsh(a: ArrayLike, /, UPLO: Literal["L", "U"] = "L") -> Array:
    """The eigenvalues that `eigh` gives. It reads back, and runs in NumPy."""
    a = to_square("eigvalsh", a)
    return _like(np.linalg.eigvalsh(_widened(a), UPLO), a)


def svd(
    a: ArrayLike, /, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """(U, S, Vh), where U * S @ Vh = a, or S alone. It reads back, and runs in NumPy."""
    data = _widened(a := to_matrices("svd", a))
    if not compute_uv:
        return _like(np.linalg.svd(data, compute_uv=False, hermitian=hermitian), a)
    factors = np.linalg.svd(data, full_matrices, hermitian=hermitian)
    return SVDResult(*(_like(each, a) for each in factors))


def svdvals(x: ArrayLike, /) -> Array:
    """The falling singular values of each matrix. It reads back, and runs in NumPy."""
    x = to_matrices("svdvals", x)
    return _like(np.linalg.svdvals(_widened(x)), x)


def lstsq(
    a: ArrayLike, b: ArrayLike, /, rcond: float | None = None
) -> tuple[Array, Array, int, Array]:
    """The x that minimizes |a @ x - b|, its squared residuals, and a's rank and singular values.

    Singular values below `rcond` times the largest count as zero. By default, only those do that
    the rounding of `a` could have made. It reads back, and runs in NumPy.
    """
    a, b = as_arrays(a, b)
    to_matrices("lstsq", a)
    matrix, rcond = (_widened(a), rcond) if rcond is not None else _without_rounding(_widened(a), a)
    x, residuals, rank, values = np.linalg.lstsq(matrix, _widened(b), rcond)
    return _like(x, a, b), _like(residuals, a, b), int(rank), _like(values, a, b)


def pinv(a: ArrayLike, /, *, rtol: ArrayLike | None = None, hermitian: bool = False) -> Array:
    """The pseudo-inverse of each matrix. It reads back, and runs in NumPy.

    Singular values below `rtol` times the largest count as zero. The default is as in `lstsq`.
    """
    data = _widened(a := to_matrices("pinv", a))
    if hermitian:
        data = np.tril(data) + np.tril(data, -1).conj().mT
    data, rtol = (data, _on_host(rtol)) if rtol is not None else _without_rounding(data, a)
    return _like(np.linalg.pinv(data, rtol=_on_host(rtol), hermitian=hermitian), a)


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
    a = asarray(a)
    if tol is None and rtol is None and a.dtype is FLOAT16:  # which NumPy does not take
        rtol = max(a.shape[-2:], default=1) * float(np.finfo(FLOAT16).eps)
    rank = np.linalg.matrix_rank(widened(a).numpy(), _on_host(tol), hermitian, rtol=_on_host(rtol))
    return asarray(rank, INT64)


def _like(result: HostArray, *given: Array) -> Array:
    """In the precision of the arrays that it came from."""
    dtype = result_dtype(*given)
    return asarray(result, dtype if result.dtype.kind == "c" else real_part(dtype))


def _widened(x: Array) -> HostArray:
    return x.numpy().astype(np.result_type(x.dtype, np.float64))


def _without_rounding(data: HostArray, given: Array) -> tuple[HostArray, float]:
    """The matrices less the rank that only rounding gave them, and a cut-off that finds the rest.

    Rounding is relative to each element, so neither a variable's unit nor more samples change it.
    """
    rows, columns = data.shape[-2:]
    cutoff = float(np.finfo(data.dtype).eps) * max(rows, columns)
    if given.dtype.kind not in "fc" or given.dtype in WIDE or not data.size:
        return data, cutoff
    units = np.linalg.norm(data, axis=-2 if rows >= columns else -1, keepdims=True)
    u, s, vh = np.linalg.svd(data / np.where(units, units, 1), full_matrices=False)
    is_noise = s < s[..., :1] * np.finfo(given.dtype).eps * min(rows, columns)
    if not is_noise.any():
        return data, cutoff
    return (u * np.where(is_noise, 0, s)[..., None, :]) @ vh * units, 16 * cutoff


def _on_host(tolerance: ArrayLike | None) -> Any:
    return None if tolerance is None else np.asarray(tolerance)
