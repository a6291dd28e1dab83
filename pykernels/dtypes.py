"""The six dtypes, and how NumPy's others map to them."""

from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
Scalar: TypeAlias = bool | int | float | complex
HostArray: TypeAlias = npt.NDArray[Any]

FLOAT32: DType = np.dtype(np.float32)
INT32: DType = np.dtype(np.int32)
UINT32: DType = np.dtype(np.uint32)
UINT8: DType = np.dtype(np.uint8)
BOOL: DType = np.dtype(np.bool_)
COMPLEX64: DType = np.dtype(np.complex64)
ALL = (BOOL, UINT8, INT32, UINT32, FLOAT32, COMPLEX64)

INTEGER_RANGES = {UINT8: range(2**8), INT32: range(-(2**31), 2**31), UINT32: range(2**32)}

_BY_KIND = {"b": BOOL, "i": INT32, "u": UINT32, "f": FLOAT32, "c": COMPLEX64}


def nearest(dtype: DType) -> DType:
    """The dtype in which data of any numeric NumPy dtype is held."""
    if dtype.kind not in _BY_KIND:
        raise TypeError(f"arrays hold numbers or booleans, but this data has dtype {dtype}")
    return UINT8 if dtype == UINT8 else _BY_KIND[dtype.kind]


def requested(dtype: npt.DTypeLike) -> DType:
    """Interpret a `dtype=` argument. Python's own number types mean 32 bits."""
    asked = np.dtype(dtype)
    held = nearest(asked)
    if held.itemsize != asked.itemsize and not any(dtype is t for t in (int, float, complex)):
        raise TypeError(f"dtype {asked} is not available on the GPU; use {held}")
    return held


def check_fits(value: int, dtype: DType) -> None:
    limits = INTEGER_RANGES[dtype]
    if not limits.start <= value < limits.stop:
        raise OverflowError(
            f"the integer {value} does not fit in {dtype}, which holds {limits.start} to "
            f"{limits.stop - 1}"
        )
