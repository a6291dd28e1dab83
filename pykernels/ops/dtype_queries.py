"""Questions about dtypes."""

from typing import Any

import numpy as np
import numpy.typing as npt

from .. import dtypes
from ..defaults import default_float, requested
from ..dtypes import DType, HostArray, Scalar
from ..graph.node import Node
from .array import Array, ArrayLike
from .promotion import Kind, kind_of, result_of, to_operand

__all__ = [
    "can_cast",
    "common_type",
    "finfo",
    "iinfo",
    "iscomplexobj",
    "isdtype",
    "isrealobj",
    "min_scalar_type",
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
    given: list[Any] = [
        value._node if isinstance(value, Array) else value for value in arrays_and_dtypes
    ]
    return result_of(default_float(), *map(_kind, given))


def _kind(value: Any) -> Kind:
    if value.__class__ in (int, float, complex) or isinstance(value, Node):
        return kind_of(value)
    if isinstance(value, np.ndarray | np.generic) and not value.shape:
        return kind_of(to_operand(value))
    return dtypes.BOOL if type(value) is bool else _dtype_of(value)


def common_type(*arrays: Array | HostArray) -> type:
    """The scalar type of floats that holds these arrays. Integers count as the default float."""
    held = (x.dtype if x.dtype.kind in "fc" else default_float() for x in arrays)
    return np.result_type(np.float16, *held).type


def min_scalar_type(a: ArrayLike, /) -> DType:
    """The smallest dtype that holds a number, or an array's own. It reads back a scalar."""
    if isinstance(a, Array) and a.ndim:
        return a.dtype
    return np.min_scalar_type(np.asarray(a))
