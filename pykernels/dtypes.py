"""NumPy's fourteen dtypes. Each is one object, so they compare by identity too."""

from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
Scalar: TypeAlias = bool | int | float | complex
HostArray: TypeAlias = npt.NDArray[Any]


def _sized(kind: str, *sizes: int) -> tuple[DType, ...]:
    return tuple(np.dtype(f"{kind}{size}") for size in sizes)


BOOL: DType = np.dtype(np.bool_)
INT8, INT16, INT32, INT64 = SIGNED = _sized("i", 1, 2, 4, 8)
UINT8, UINT16, UINT32, UINT64 = UNSIGNED = _sized("u", 1, 2, 4, 8)
FLOAT16, FLOAT32, FLOAT64 = FLOATS = _sized("f", 2, 4, 8)
COMPLEX64, COMPLEX128 = COMPLEX = _sized("c", 8, 16)
ALL = (BOOL, *SIGNED, *UNSIGNED, *FLOATS, *COMPLEX)

# No GPU in a browser computes in these, so they are done in software.
WIDE = frozenset({INT64, UINT64, FLOAT64, COMPLEX128})
# These compute in 32 bits, and each result is wrapped or rounded.
COMPUTED_AS = {INT8: INT32, INT16: INT32, UINT8: UINT32, UINT16: UINT32, FLOAT16: FLOAT32}

INTEGER_RANGES = {t: range(np.iinfo(t).min, np.iinfo(t).max + 1) for t in (*SIGNED, *UNSIGNED)}

_BY_KIND_AND_SIZE = {(dtype.kind, dtype.itemsize): dtype for dtype in ALL}


def canonical(dtype: DType) -> DType:
    """Our own object for a NumPy dtype, in any byte order."""
    if (own := _BY_KIND_AND_SIZE.get((dtype.kind, dtype.itemsize))) is None:
        if dtype.kind in "fc":
            raise TypeError(f"dtype {dtype} is not available on the GPU; use 64 bits")
        raise TypeError(f"arrays hold numbers or booleans, but this data has dtype {dtype}")
    return own


def real_part(dtype: DType) -> DType:
    return _BY_KIND_AND_SIZE["f", dtype.itemsize // 2] if dtype.kind == "c" else dtype


def complex_for(dtype: DType) -> DType:
    """The least that holds a float or complex dtype."""
    return COMPLEX128 if dtype in WIDE else COMPLEX64


def double_for(dtype: DType) -> DType:
    return COMPLEX128 if dtype.kind == "c" else FLOAT64


def unsigned_for(like: DType | int) -> DType:
    """Of a dtype's size, or of so many bytes."""
    return _BY_KIND_AND_SIZE["u", like if isinstance(like, int) else like.itemsize]


def check_fits(value: int, dtype: DType) -> None:
    limits = INTEGER_RANGES[dtype]
    if not limits.start <= value < limits.stop:
        raise OverflowError(
            f"the integer {value} does not fit in {dtype}, which holds {limits.start} to "
            f"{limits.stop - 1}"
        )
