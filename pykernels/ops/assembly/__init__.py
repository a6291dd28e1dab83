"""Building arrays from parts, and editing them."""

from .editing import block, choose, copyto, delete, insert, put, putmask
from .index_tricks import c_, diag_indices, ix_, mgrid, ogrid, r_, tril_indices, triu_indices
from .padding import pad

__all__ = [
    "block",
    "c_",
    "choose",
    "copyto",
    "delete",
    "diag_indices",
    "insert",
    "ix_",
    "mgrid",
    "ogrid",
    "pad",
    "put",
    "putmask",
    "r_",
    "tril_indices",
    "triu_indices",
]
