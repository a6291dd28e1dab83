"""Arguments that are compared or searched, where one rounded digit would change the answer."""

from typing import Any, TypeVar

import numpy as np

from ...dtypes import FLOAT64, INTEGER_RANGES, WIDE, DType, HostArray
from ..array import Array, ArrayLike
from ..conversion import asarray
from ..elementwise import where
from ..precision import is_untyped, to_exact

_Values = TypeVar("_Values", Array, HostArray)


def to_comparable(a: ArrayLike, b: ArrayLike) -> tuple[Array, Array]:
    """Python's floats round beside an array of single precision, as for `==`, and only there."""

    def beside(value: ArrayLike, other: ArrayLike) -> Array:
        dtype = FLOAT64 if is_untyped(other) else to_exact(other).dtype
        return asarray(value if dtype.kind in "fc" and dtype not in WIDE else to_exact(value))

    return beside(a, b), beside(b, a)


def holds(dtype: DType, other: DType) -> bool:
    """Whether it has every value of the other."""
    is_rounded = dtype.kind == "f" and other.kind in "iu" and other in WIDE
    return np.can_cast(other, dtype) and not is_rounded


def nearest(values: _Values, dtype: DType) -> tuple[_Values, _Values, _Values]:
    """A neighbour of each value in another dtype; and where the value is above it, and below it.

    Neither dtype is bool or float16. NaN is above every integer.
    """
    near = values.astype(dtype)
    back = near.astype(values.dtype)
    if dtype.kind == "f":
        if values.dtype.kind == "f":
            return near, values > back, values < back
        has_overflowed = near >= float(INTEGER_RANGES[values.dtype].stop)
        return near, (values > back) & ~has_overflowed, (values < back) | has_overflowed
    choose: Any = where if isinstance(values, Array) else np.where
    limits = INTEGER_RANGES[dtype]
    is_under, is_over = values < limits.start, ~(values < limits.stop)
    near = choose(is_over, dtype.type(limits[-1]), choose(is_under, dtype.type(limits[0]), near))
    return near, is_over | ((values > back) & ~is_under), is_under | ((values < back) & ~is_over)


def rounded_one_way(data: HostArray, dtype: DType, *, upwards: bool) -> tuple[HostArray, HostArray]:
    """Each value in a dtype; and where the dtype has no value on that side."""
    if holds(dtype, data.dtype):
        return data.astype(dtype, copy=False), np.zeros(data.shape, bool)
    with np.errstate(all="ignore"):
        near, is_above, is_below = nearest(data, dtype)
        is_off = is_above if upwards else is_below
        if dtype.kind == "f":
            further = np.nextafter(near, dtype.type(np.inf if upwards else -np.inf))
            return np.where(is_off, further, near), np.zeros(data.shape, bool)
        is_last = near == INTEGER_RANGES[dtype][-1 if upwards else 0]
        further = near + 1 if upwards else near - 1
        return np.where(is_off & ~is_last, further, near), is_off & is_last
