"""TensorFlow.js has no number wider than 32 bits, and none of 16."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..dtypes import BOOL, COMPLEX64, FLOAT32, INT32, UINT8, UINT32, DType
from ..ops.array import Array
from ..ops.conversion import asarray
from ..ops.faults import fitted

_BY_KIND = {"i": INT32, "u": UINT32, "f": FLOAT32, "c": COMPLEX64}
_KEPT = frozenset({BOOL, UINT8, *_BY_KIND.values()})


def narrow_input(value: Any) -> Array:
    """Floats are rounded, and an integer that does not fit raises OverflowError."""
    if type(value) is Array and value.dtype in _KEPT and not value._is_scalar:
        return value
    x = value if isinstance(value, Array | np.ndarray) else asarray(value)
    if x.dtype in _KEPT:
        return asarray(x)
    held = _BY_KIND.get(x.dtype.kind)
    if held is None or not isinstance(value, Array):
        return asarray(value, held)
    return fitted(value, held, f"run_kernel: an integer does not fit in {held}")


def narrow_results(results: Any) -> Any:
    if type(results) in (list, tuple):
        return type(results)(map(narrow_results, results))
    if isinstance(results, Array) and results.dtype not in _KEPT:
        return results.astype(_BY_KIND[results.dtype.kind])
    return results


def alike(*arrays: Array) -> Sequence[Array]:
    """Integers that meet floats become floats first, where `pk` would keep their digits."""
    kinds = {x.dtype.kind for x in arrays}
    if len(kinds) == 1:
        return arrays
    if kinds.isdisjoint("fc"):
        return [x.astype(INT32) if x.dtype is UINT32 and "i" in kinds else x for x in arrays]
    return [x.astype(FLOAT32) if x.dtype.kind in "iu" else x for x in arrays]


def accumulator(x: Array) -> DType:
    """The dtype of a sum or a product, which wraps."""
    return _BY_KIND.get(x.dtype.kind, INT32)
