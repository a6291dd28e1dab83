"""Sorting, searching and counting."""

from .histograms import bincount, histogram, histogram2d, histogram_bin_edges, histogramdd
from .quantiles import median, nanmedian, nanpercentile, nanquantile, percentile, quantile
from .searching import digitize, interp, isin, searchsorted
from .sets import (
    intersect1d,
    setdiff1d,
    setxor1d,
    union1d,
    unique,
    unique_all,
    unique_counts,
    unique_inverse,
    unique_values,
)
from .sorting import argpartition, argsort, lexsort, partition, sort, sort_complex, top_k

__all__ = [
    "argpartition",
    "argsort",
    "bincount",
    "digitize",
    "histogram",
    "histogram2d",
    "histogram_bin_edges",
    "histogramdd",
    "interp",
    "intersect1d",
    "isin",
    "lexsort",
    "median",
    "nanmedian",
    "nanpercentile",
    "nanquantile",
    "partition",
    "percentile",
    "quantile",
    "searchsorted",
    "setdiff1d",
    "setxor1d",
    "sort",
    "sort_complex",
    "top_k",
    "union1d",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]
