"""Building arrays from parts, and editing them."""

from .conditions import extract, piecewise, place, real_if_close, trim_zeros
from .editing import block, choose, copyto, delete, insert, put, putmask, resize
from .index_tricks import (
    c_,
    diag_indices,
    diag_indices_from,
    ix_,
    mask_indices,
    mgrid,
    ogrid,
    r_,
    tril_indices,
    tril_indices_from,
    triu_indices,
    triu_indices_from,
)
from .padding import pad

__all__ = [
    "block",
    "c_",
    "choose",
    "copyto",
    "delete",
    "diag_indices",
    "diag_indices_from",
    "extract",
    "insert",
    "ix_",
    "mask_indices",
    "mgrid",
    "ogrid",
    "pad",
    "piecewise",
    "place",
    "put",
    "putmask",
    "r_",
    "real_if_close",
    "resize",
    "tril_indices",
    "tril_indices_from",
    "trim_zeros",
    "triu_indices",
    "triu_indices_from",
]
