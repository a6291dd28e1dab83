"""Numba's CUDA dialect on WebGPU: threads that share memory, meet and write anywhere.

`from pykernels import cuda` takes the place of `from numba import cuda`.
"""

import numpy as np

from .atomics import atomic
from .host import (
    device_array,
    device_array_like,
    get_current_device,
    is_available,
    stream,
    synchronize,
    to_device,
)
from .intrinsics import (
    all_sync,
    any_sync,
    ballot_sync,
    blockDim,
    blockIdx,
    brev,
    clz,
    const,
    eq_sync,
    ffs,
    fma,
    grid,
    gridDim,
    gridsize,
    laneid,
    local,
    popc,
    shared,
    shfl_down_sync,
    shfl_sync,
    shfl_up_sync,
    shfl_xor_sync,
    syncthreads,
    syncthreads_and,
    syncthreads_count,
    syncthreads_or,
    threadIdx,
)
from .kernel import Kernel, jit
from .record import Access, DataRaceError, Record, SanitizerError, UndefinedValueError
from .threads import WARP as warpsize

boolean = bool_ = np.bool_
int8, int16, int32, int64 = np.int8, np.int16, np.int32, np.int64
uint8, uint16, uint32, uint64 = np.uint8, np.uint16, np.uint32, np.uint64
float16, float32, float64 = np.float16, np.float32, np.float64
complex64, complex128 = np.complex64, np.complex128

__all__ = [
    "Access", "DataRaceError", "Kernel", "Record", "SanitizerError", "UndefinedValueError",
    "all_sync", "any_sync", "atomic", "ballot_sync", "blockDim", "blockIdx", "bool_", "boolean",
    "brev", "clz", "complex64", "complex128", "const",
    "device_array", "device_array_like", "eq_sync", "ffs", "float16",
    "float32", "float64", "fma", "get_current_device", "grid", "gridDim", "gridsize", "int8",
    "int16", "int32", "int64", "is_available", "jit", "laneid", "local", "popc", "shared",
    "shfl_down_sync", "shfl_sync", "shfl_up_sync", "shfl_xor_sync", "stream", "synchronize",
    "syncthreads", "syncthreads_and", "syncthreads_count", "syncthreads_or", "threadIdx",
    "to_device", "uint8", "uint16", "uint32", "uint64", "warpsize",
]  # fmt: skip
