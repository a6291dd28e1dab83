"""Reductions, scans and statistics."""

from .basic import all, any, argmax, argmin, count_nonzero, max, min, prod, ptp, sum
from .calculus import diff, ediff1d, gradient, trapezoid, unwrap
from .comparing import allclose, array_equal, array_equiv
from .covariance import corrcoef, cov
from .cumulative import cumprod, cumsum, cumulative_prod, cumulative_sum
from .ignoring_nan import (
    nanargmax,
    nanargmin,
    nancumprod,
    nancumsum,
    nanmax,
    nanmean,
    nanmin,
    nanprod,
    nanstd,
    nansum,
    nanvar,
)
from .statistics import average, mean, std, var

# NumPy's other spellings.
amax = max
amin = min

__all__ = [
    "all",
    "allclose",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "array_equal",
    "array_equiv",
    "average",
    "corrcoef",
    "count_nonzero",
    "cov",
    "cumprod",
    "cumsum",
    "cumulative_prod",
    "cumulative_sum",
    "diff",
    "ediff1d",
    "gradient",
    "max",
    "mean",
    "min",
    "nanargmax",
    "nanargmin",
    "nancumprod",
    "nancumsum",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
    "prod",
    "ptp",
    "std",
    "sum",
    "trapezoid",
    "unwrap",
    "var",
]
