"""NumPy's names that compute nothing, so that a program needs no second import."""

import builtins
from typing import Any

import numpy as np
from numpy import (
    bool,
    bool_,
    complex64,
    complex128,
    complexfloating,
    dtype,
    e,
    errstate,
    euler_gamma,
    float16,
    float32,
    float64,
    floating,
    inf,
    int8,
    int16,
    int32,
    int64,
    integer,
    isscalar,
    issubdtype,
    nan,
    ndindex,
    newaxis,
    number,
    pi,
    printoptions,
    s_,
    savetxt,
    set_printoptions,
    uint8,
    uint16,
    uint32,
    uint64,
)

from ..dtypes import HostArray
from .array import Array
from .conversion import asarray

ndarray = Array


def load(file: Any) -> Any:
    """Upload a .npy file's array, or a dict of those in a .npz file."""
    data = np.load(file)
    if isinstance(data, np.ndarray):
        return asarray(data)
    with data:
        return {name: asarray(array) for name, array in data.items()}


def save(file: Any, arr: Any, allow_pickle: builtins.bool = True) -> None:
    """Read an array back, and write it as a .npy file that `load` can read."""
    np.save(file, _loadable("arr", arr), allow_pickle)


def savez(file: Any, *args: Any, allow_pickle: builtins.bool = True, **kwds: Any) -> None:
    """Read arrays back, and write them as a .npz file that `load` can read."""
    unnamed = [_loadable(f"arr_{place}", value) for place, value in enumerate(args)]
    named = {name: _loadable(name, value) for name, value in kwds.items()}
    np.savez(file, *unnamed, allow_pickle=allow_pickle, **named)


def _loadable(name: str, value: Any) -> HostArray:
    data: HostArray = np.asanyarray(value)
    if data.dtype.kind not in "biufc":
        raise TypeError(
            f"only arrays of numbers can be saved, but {name!r} is a {type(value).__name__} that "
            f"gives {data.dtype}; pass each array under its own name"
        )
    return data


def loadtxt(fname: Any, **options: Any) -> Array:
    """Upload a table of text. The options are those of `numpy.loadtxt`."""
    return asarray(np.loadtxt(fname, **options))


__all__ = [
    "bool",
    "bool_",
    "complex64",
    "complex128",
    "complexfloating",
    "dtype",
    "e",
    "errstate",
    "euler_gamma",
    "float16",
    "float32",
    "float64",
    "floating",
    "inf",
    "int8",
    "int16",
    "int32",
    "int64",
    "integer",
    "isscalar",
    "issubdtype",
    "load",
    "loadtxt",
    "nan",
    "ndarray",
    "ndindex",
    "newaxis",
    "number",
    "pi",
    "printoptions",
    "s_",
    "save",
    "savetxt",
    "savez",
    "set_printoptions",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]
