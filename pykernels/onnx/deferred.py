"""Large tensors stay in their file until they are uploaded, so the heap holds one at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import FLOAT16, FLOAT32, DType, HostArray, Shape

LARGE = 4096  # bytes; no size or setting has more


class Source(NamedTuple):
    """A file. `read(start, length)` may give a view of memory that its owner will change."""

    size: int
    read: Callable[[int, int], bytes | memoryview]


@dataclass(frozen=True, eq=False)
class Deferred:
    """`read` gives values of the `stored` dtype, which for bfloat16 is uint16."""

    shape: Shape
    stored: DType
    is_bfloat: bool
    read: Callable[[], HostArray]

    @property
    def dtype(self) -> DType:
        """What a model computes it in."""
        return FLOAT32 if self.is_bfloat or self.stored == FLOAT16 else self.stored

    @property
    def is_compact(self) -> bool:
        return self.stored.itemsize < 4

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> HostArray:
        values = self.read()
        if self.is_bfloat:
            values = np.asarray(values.astype(np.uint32) << 16).view(FLOAT32)
        with np.errstate(all="ignore"):
            return values.astype(self.dtype if dtype is None else dtype)

    def unless_small(self) -> "Deferred | HostArray":
        return self if self.size * self.stored.itemsize > LARGE else self.__array__()
