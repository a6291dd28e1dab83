"""Host values that hold a trace's free sizes, which an int64 array would pin.

They are arrays of objects. The operators that exporters use to work out shapes keep them so.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

import pykernels as pk

from ...dtypes import HostArray
from ...symbols.sizes import varies


def has_free_sizes(value: Any) -> bool:
    return type(value) is np.ndarray and value.dtype.kind == "O"


def integers(items: Sequence[Any], shape: tuple[int, ...]) -> HostArray:
    """int64, unless any of them is free."""
    return np.fromiter(items, object if varies(*items) else np.int64).reshape(shape)


def as_value(result: Any) -> Any:
    """An Array, or a host array. NumPy gives a bare object where a result has no axes."""
    if has_free_sizes(result):
        return integers(result.ravel().tolist(), result.shape)
    if result.__class__ is int:
        return integers([result], ())
    return result if isinstance(result, pk.Array) else np.asarray(result)
