"""Functions that rearrange, join and index arrays."""

from .padding import pad
from .shaping import reshape, transpose

__all__ = ["pad", "reshape", "transpose"]
