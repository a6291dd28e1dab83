"""Reads back the small inputs that decide the shape of a kernel's result."""

import itertools

import numpy as np

from ..dtypes import HostArray
from ..ops.array import Array
from ..ops.manipulation import concatenate


def read_together(*arrays: Array) -> list[HostArray]:
    """Each read waits for the GPU, which takes longer than joining arrays of one dtype."""
    if len({x.dtype for x in arrays}) > 1:
        return [x.numpy() for x in arrays]
    joined = concatenate([x.reshape(-1) for x in arrays]).numpy()
    parts = np.split(joined, list(itertools.accumulate(x.size for x in arrays)))
    return [part.reshape(x.shape) for x, part in zip(arrays, parts, strict=False)]
