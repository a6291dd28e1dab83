"""Questions about dtypes, answered for the six that the GPU holds."""

from typing import Any

import numpy as np
import numpy.typing as npt

from .. import dtypes
from ..defaults import requested
from ..dtypes import DType, Scalar
from .array import Array, ArrayLike

__all__ = [
    "can_cast",
    "finfo",
    "iinfo",
    "iscomplexobj",
    "isdtype",
    "isrealobj",
    "promote_types",
    "result_type",
]


def _dtype_of(value: Any) -> DType:
    if isinstance(value, Array | np.ndarray | np.generic):
        return dtypes.canonical(value.dtype)
    return requested(value)


def can_cast(from_: Array | npt.DTypeLike, to: npt.DTypeLike, /, casting: Any = "safe") -> bool:
    """Whether NumPy's rule `casting` allows the conversion; by default, if it loses nothing."""
    return np.can_cast(_dtype_of(from_), requested(to), casting)


def finfo(type: Array | npt.DTypeLike, /) -> "np.finfo[Any]":
    """The limits of a floating-point dtype: `eps`, `max`, `min`, `smallest_normal` and `bits`."""
    return np.finfo(_dtype_of(type))


def iinfo(type: Array | npt.DTypeLike, /) -> "np.iinfo[Any]":
    """The limits of an integer dtype: `max`, `min` and `bits`."""
    return np.iinfo(_dtype_of(type))


def isdtype(dtype: npt.DTypeLike, kind: Any) -> bool:
    """Whether a dtype is of a kind, such as "integral" or "real floating", or of any in a tuple."""
    return np.isdtype(requested(dtype), kind)


def iscomplexobj(x: ArrayLike, /) -> bool:
    """Whether the dtype is complex."""
    return (x if isinstance(x, Array) else np.asarray(x)).dtype.kind == "c"


def isrealobj(x: ArrayLike, /) -> bool:
    """Whether the dtype is not complex."""
    return not iscomplexobj(x)


def promote_types(type1: npt.DTypeLike, type2: npt.DTypeLike, /) -> DType:
    """The dtype that arithmetic on arrays of these two gives."""
    return result_type(type1, type2)


def result_type(*arrays_and_dtypes: Array | npt.DTypeLike | Scalar) -> DType:
    """The dtype that arithmetic on these gives. Python numbers adapt to the others."""
    kinds = [
        value if type(value) in (bool, int, float, complex) else _dtype_of(value)
        for value in arrays_and_dtypes
    ]
    return dtypes.canonical(np.result_type(*kinds))
