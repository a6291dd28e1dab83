"""Reductions, scans and statistics."""

from .basic import all, any, argmax, argmin, count_nonzero, max, min, prod, ptp, sum
from .basic import max as amax
from .basic import min as amin
from .cumulative import cumprod, cumsum

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "cumprod",
    "cumsum",
    "max",
    "min",
    "prod",
    "ptp",
    "sum",
]
