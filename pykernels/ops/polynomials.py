"""Polynomials, as vectors of coefficients with the highest power first."""

import operator
import warnings
from typing import Any

import numpy as np

from ..dtypes import FLOAT64, INT32, INT64, complex_for, double_for
from . import folds, linalg
from .array import Array, ArrayLike
from .assembly import pad, trim_zeros
from .conversion import asarray, to_inexact
from .correlation import convolve
from .creation import arange, ones, zeros
from .dtype_queries import result_type
from .elementwise import where
from .manipulation import atleast_1d, concatenate, roll, stack
from .ordering import sort
from .precision import float_for, promoted, to_exact
from .products import outer

__all__ = [
    "poly",
    "polyadd",
    "polyder",
    "polydiv",
    "polyfit",
    "polyint",
    "polymul",
    "polysub",
    "roots",
    "vander",
]


def _vectors(operation: str, *values: ArrayLike) -> list[Array]:
    vectors = [atleast_1d(x) for x in promoted(*values)]
    if any(x.ndim != 1 for x in vectors):
        raise ValueError(f"{operation} takes vectors, not shapes {[x.shape for x in vectors]}")
    return vectors


def _count(operation: str, name: str, value: int) -> int:
    if operator.index(value) < 0:
        raise ValueError(f"{operation}: {name} cannot be negative, but is {value}")
    return operator.index(value)


def _aligned(operation: str, a: ArrayLike, b: ArrayLike) -> list[Array]:
    vectors = _vectors(operation, a, b)
    return [pad(x, (max(map(len, vectors)) - len(x), 0)) for x in vectors]


def _without_leading(p: Array, is_kept: Array) -> Array:
    """At least one coefficient stays."""
    return p[len(p) - max(len(trim_zeros(is_kept, "f")), 1) :]


def polyadd(a1: ArrayLike, a2: ArrayLike) -> Array:
    """The sum of two polynomials."""
    first, second = _aligned("polyadd", a1, a2)
    return first + second


def polysub(a1: ArrayLike, a2: ArrayLike) -> Array:
    """The first polynomial less the second."""
    first, second = _aligned("polysub", a1, a2)
    return first - second


def polymul(a1: ArrayLike, a2: ArrayLike) -> Array:
    """The product of two polynomials. It reads back their leading zeros, unlike `convolve`."""
    first, second = (_without_leading(p, p) for p in _vectors("polymul", a1, a2))
    return convolve(first, second)


def polydiv(u: ArrayLike, v: ArrayLike) -> tuple[Array, Array]:
    """The quotient and the remainder. It reads back the remainder's leading zeros."""
    rest, divisor = map(to_inexact, _vectors("polydiv", u, v))
    count, terms = len(rest) - len(divisor) + 1, []
    for _ in folds.steps("polydiv", count):
        terms.append(rest[0] / divisor[0])
        rest = roll(rest - terms[-1] * pad(divisor, (0, count - 1)), -1)
    if terms:
        rest = rest[:-count] if len(divisor) > 1 else zeros(1, rest.dtype)
    quotient = stack(terms) if terms else zeros(1, rest.dtype)
    return quotient, _without_leading(rest, ~(abs(rest) <= 1e-8)).copy()


def polyder(p: ArrayLike, m: int = 1) -> Array:
    """The m-th derivative."""
    (p,) = _vectors("polyder", p)
    for _ in range(min(_count("polyder", "m", m), len(p))):
        p = p[:-1] * arange(len(p) - 1, 0, -1)
    return p


def polyint(p: ArrayLike, m: int = 1, k: ArrayLike | None = None) -> Array:
    """The m-th antiderivative. `k` is the constant of each integration, or one for all."""
    if not _count("polyint", "m", m):
        return asarray(p)
    p, constants = _vectors("polyint", p, 0 if k is None else k)
    if 1 != len(constants) < m:
        raise ValueError(f"polyint: k needs one constant or {m}, not {len(constants)}")
    for step in range(m):
        p = concatenate([p / arange(len(p), 0, -1), constants[step % len(constants), None]])
    return p


def poly(seq_of_zeros: ArrayLike) -> Array:
    """The polynomial with these roots, or a square matrix's eigenvalues, and a first 1.

    It reads back whether complex roots come in conjugate pairs, and is then real.
    """
    given = atleast_1d(to_inexact(seq_of_zeros))
    (values,) = _vectors("poly", linalg.eigvals(given) if given.ndim == 2 else given)
    p = pad(ones(1, values.dtype), (0, len(values)))
    for step in folds.steps("poly", len(values)):
        p = p - values[step] * roll(p, 1)
    if p.dtype.kind == "c" and (sort(values) == sort(values.conj())).all():
        return p.real.copy()
    return p if len(values) else p[0]


def roots(p: ArrayLike) -> Array:
    """The roots of a polynomial. It reads back, and runs in NumPy, as `linalg.eigvals` does."""
    data = np.asarray(to_exact(p))
    return _rounded(asarray(np.roots(data.astype(double_for(data.dtype)))), p)


def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> Array:
    """A row of the first N powers of each element, which fall unless `increasing`."""
    if (x := asarray(x)).ndim != 1:
        raise ValueError(f"vander takes a vector, not shape {x.shape}")
    count = len(x) if N is None else _count("vander", "N", N)
    exponents = arange(count, dtype=INT32)[:: 1 if increasing else -1]
    factor = x[:, None].astype(x.dtype if x.dtype.kind in "fc" else result_type(x, INT64))
    powers = ones((len(x), count), factor.dtype)
    for bit in range(max(count - 1, 0).bit_length()):
        powers, factor = powers * where(exponents >> bit & 1, factor, 1), factor * factor
    return powers


def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: ArrayLike | None = None,
    cov: bool | str = False,
) -> Any:
    """The polynomial of a degree that is nearest to y, or to each column of it, by least squares.

    `w` multiplies the errors. `full` adds the rest of `linalg.lstsq`'s results and `rcond`, and
    `cov` the coefficients' covariance. It works in float64, and reads back as `lstsq` does.
    """
    xs, ys, weights = (asarray(to_exact(each)) for each in (x, y, 1 if w is None else w))
    if xs.ndim != 1 or not xs.size or ys.ndim not in (1, 2) or len(ys) != len(xs):
        raise TypeError(
            f"polyfit takes a vector x, and a y with as many rows, not {xs.shape} and {ys.shape}"
        )
    if w is not None and weights.shape != xs.shape:
        raise TypeError(f"polyfit: w must have the shape {xs.shape}, not {weights.shape}")
    xs, ys, weights = (each.astype(double_for(each.dtype)) for each in (xs, ys, weights))
    terms, is_vector = _count("polyfit", "deg", deg) + 1, ys.ndim == 1
    basis = vander(xs, terms) * weights.reshape(-1, 1)
    lengths = linalg.vector_norm(basis, axis=0)
    basis = basis / (lengths := where(lengths == 0, 1, lengths))
    rcond = len(xs) * float(np.finfo(FLOAT64).eps) if rcond is None else rcond
    scaled, errors, rank, values = linalg.lstsq(basis, (ys.T * weights).T, rcond)
    coefficients = _rounded((scaled.T / lengths).T, x, y)
    if full:
        return coefficients, _rounded(errors, x, y), rank, _rounded(values, x, y), rcond
    if isinstance(rank, int) and rank < terms:
        warnings.warn("polyfit may be poorly conditioned", np.exceptions.RankWarning, stacklevel=2)
    if not cov:
        return coefficients
    if cov != "unscaled" and len(xs) <= terms:
        raise ValueError(f"polyfit: a scaled covariance needs over {terms} points, not {len(xs)}")
    spread = linalg.inv(basis.T @ basis) / outer(lengths, lengths)
    spread = spread if is_vector else spread[..., None]
    return coefficients, _rounded(
        spread if cov == "unscaled" else spread * errors / (len(xs) - terms), x, y
    )


def _rounded(result: Array, *given: ArrayLike) -> Array:
    real = float_for(*given)
    return result.astype(complex_for(real) if result.dtype.kind == "c" else real)
