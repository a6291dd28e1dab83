"""Covariance and correlation matrices."""

import warnings

import numpy as np

from ...defaults import default_float
from ...dtypes import COMPLEX128, FLOAT64, DType, complex_for
from ...primitives.matmul import matmul
from ...primitives.statistics import half_deviations, half_difference, split_exponent
from ...primitives.tape import untracked
from ...primitives.unary import with_exponent
from ...primitives.views import strided_read
from .. import elementwise
from ..array import Array, ArrayLike
from ..conversion import as_arrays, asarray
from ..faults import refuse_where
from ..manipulation.joining import concatenate
from ..manipulation.shaping import squeeze
from . import basic
from .statistics import average, translated


def cov(
    m: ArrayLike,
    /,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
) -> Array:
    """The covariance of each pair of variables: the rows, or columns, of `m` and then of `y`.

    It divides by the count less `ddof`, which is 1, or 0 with `bias`. `fweights` say how often each
    observation occurred, and `aweights` how much it matters.
    """
    if ddof is not None and ddof != int(ddof):
        raise ValueError(f"cov: ddof must be a whole number, not {ddof}")
    lost = int(not bias) if ddof is None else int(ddof)
    fractions, exponents = _scaled_covariance(m, y, rowvar, lost, fweights, aweights)
    return squeeze(Array(with_exponent(fractions._node, (exponents + exponents.T)._node)))


def _scaled_covariance(
    m: ArrayLike,
    y: ArrayLike | None,
    rowvar: bool,
    lost: int,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """That of variables which are brought near 1, and the exponent of two that each has lost."""
    given = as_arrays(*(table for table in (m, y) if table is not None))
    is_wide = any(table.dtype in (FLOAT64, COMPLEX128) for table in given)
    held = FLOAT64 if is_wide else default_float()
    tables = [_variables(table, rowvar, held) for table in given]
    data = concatenate(tables) if len(tables) > 1 else tables[0]
    data = data.astype(complex_for(held) if data.dtype.kind == "c" else held, copy=False)
    count = data.shape[1]

    frequency, importance = (
        _weights("fweights", fweights, count, held),
        _weights("aweights", aweights, count, held),
    )
    freedom: Array | int
    if frequency is None and importance is None:
        if (freedom := max(count - lost, 0)) == 0:
            warnings.warn("Degrees of freedom <= 0 for slice", RuntimeWarning, stacklevel=3)
        weights, halves = None, Array(half_deviations(data._node, (1,)))
    else:
        importance = (
            asarray(1.0) if importance is None else Array(split_exponent(importance._node, (0,))[0])
        )
        weights = importance if frequency is None else frequency * importance
        total = basic.sum(weights)
        freedom = elementwise.maximum(total - lost * basic.sum(weights * importance) / total, 0)
        # The second mean takes away the rounding of the first.
        rough = untracked(average(data, 1, weights, keepdims=True)._node)
        halves = Array(half_difference(data._node, rough))
        halves = halves - average(halves, 1, weights, keepdims=True)
    deviations, exponents = map(Array, split_exponent(halves._node, (1,)))
    weighted = deviations if weights is None else deviations * weights
    if data.dtype.kind == "c":
        weighted = elementwise.conj(weighted)
    products = Array(matmul(deviations._node, weighted._node, transpose_b=True))
    return products / freedom, exponents + 1


def _variables(table: Array, rowvar: bool, dtype: DType) -> Array:
    if table.ndim > 2:
        raise ValueError(f"cov takes vectors and matrices, not an array of shape {table.shape}")
    rows = (
        table.T
        if table.ndim == 2 and not rowvar
        else table.reshape(*[1] * (2 - table.ndim), *table.shape)
    )
    return Array(translated(rows._node, (1,), dtype=dtype))


def _weights(name: str, values: ArrayLike | None, count: int, dtype: DType) -> Array | None:
    if values is None:
        return None
    given = values if isinstance(values, Array) else np.asarray(values, float)
    if name == "fweights" and given.dtype.kind == "f":
        message = "cov: fweights must be whole numbers, not {}"
        given = refuse_where(given % 1 != 0, given, TypeError, message)
    message = f"cov: {name} cannot be negative, but one is {{}}"
    weights = asarray(refuse_where(given < 0, given, ValueError, message), dtype)
    if weights.shape != (count,):
        raise RuntimeError(f"cov: {name} must have shape {(count,)}, not {weights.shape}")
    return weights


def corrcoef(x: ArrayLike, /, y: ArrayLike | None = None, rowvar: bool = True) -> Array:
    """Pearson's correlation of each pair of variables, which are given as for `cov`."""
    covariance = squeeze(_scaled_covariance(x, y, rowvar, 1)[0])
    if covariance.ndim == 0:
        return covariance / covariance
    count = len(covariance)
    variances = strided_read(covariance._node, shape=(count,), strides=(count + 1,), offset=0)
    spread = elementwise.sqrt(elementwise.real(Array(variances)))
    result = covariance / spread[:, None] / spread
    return result if result.dtype.kind == "c" else elementwise.clip(result, -1, 1)
