"""The dtypes that data has when nothing else gives it one."""

import numpy as np
import numpy.typing as npt

from .dtypes import BOOL, INT64, DType, canonical, complex_for
from .flags import current_settings


def default_float() -> DType:
    return current_settings().DEFAULT_FLOAT


def default_for(kind: str) -> DType:
    """For Python's numbers, by NumPy's letter for their kind."""
    if kind in "fc":
        return default_float() if kind == "f" else complex_for(default_float())
    return BOOL if kind == "b" else INT64


def requested(dtype: npt.DTypeLike | None) -> DType:
    """Interpret a `dtype=` argument. None and Python's number types mean the defaults."""
    asked = np.dtype(dtype)
    is_python = dtype is None or dtype is float or dtype is int or dtype is complex
    return default_for(asked.kind) if is_python else canonical(asked)
