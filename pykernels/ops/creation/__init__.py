"""Making arrays."""

from .filled import (
    array,
    ascontiguousarray,
    copy,
    empty,
    empty_like,
    from_dlpack,
    full,
    full_like,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from .grids import eye, fromfunction, identity, indices, meshgrid, tri, tril, triu
from .ranges import arange, blackman, geomspace, hamming, hanning, linspace, logspace

__all__ = [
    "arange",
    "array",
    "ascontiguousarray",
    "blackman",
    "copy",
    "empty",
    "empty_like",
    "eye",
    "from_dlpack",
    "fromfunction",
    "full",
    "full_like",
    "geomspace",
    "hamming",
    "hanning",
    "identity",
    "indices",
    "linspace",
    "logspace",
    "meshgrid",
    "ones",
    "ones_like",
    "tri",
    "tril",
    "triu",
    "zeros",
    "zeros_like",
]
