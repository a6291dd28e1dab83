"""Evenly spaced numbers, generated inside the shader that reads them."""

import math
import operator
from typing import Any, Literal, overload

import numpy as np
import numpy.typing as npt

from ... import dtypes
from ...defaults import default_float, requested
from ...dtypes import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT64,
    INTEGER_RANGES,
    UINT64,
    WIDE,
    DType,
    complex_for,
    real_part,
)
from ...flags import flags
from ...graph.node import Node
from ...primitives import binary, views
from ...primitives.comparison import equal, select
from ...primitives.sequences import float_sequence, integer_sequence
from ...primitives.unary import cast
from ...schedule.floats import TracedFloat
from ...symbols.sizes import Size, varies
from ..array import Array, ArrayLike, fits_float32
from ..checks import check_device, to_axis
from ..conversion import asarray, astype, host_data
from ..dtype_queries import result_type
from ..elementwise import arithmetic, logic, maths, rounding
from ..elementwise.differences import interpolate
from ..faults import refuse_where
from .filled import dtype_or


def arange(
    start: ArrayLike,
    /,
    stop: ArrayLike | None = None,
    step: ArrayLike | None = 1,
    dtype: npt.DTypeLike | None = None,
    *,
    device: str | None = None,
) -> Array:
    """Numbers from start up to, but not including, stop. With one argument, from 0.

    It reads back any argument that is on the GPU, since they decide the shape.
    """
    check_device("arange", device)
    given = (0, start) if stop is None else (start, stop)
    first, end, stride = map(_real_number, (*given, 1 if step is None else step))
    is_whole = all(isinstance(number, int) for number in (first, end, stride))
    wanted = dtype_or(dtype, INT64 if is_whole else default_float())
    if stride == 0:
        raise ZeroDivisionError("arange: the step cannot be 0")
    if not (is_whole or math.isfinite((end - first) / stride)):
        raise ValueError(f"arange: there is no finite range from {first} to {end} by {stride}")
    size = max(-((first - end) // stride) if is_whole else math.ceil((end - first) / stride), 0)
    if varies(first, size) and is_whole and wanted.kind == "f":
        return astype(arange(first, end, stride), wanted)
    if wanted in INTEGER_RANGES:
        if not is_whole:
            first, stride = int(first), int(first + stride) - int(first)
        for value in (first, first + (size - 1) * stride) if size else ():
            dtypes.check_fits(value, wanted)
        return Array(_integers(size, first, stride, wanted))
    if wanted == BOOL and size > 2:
        raise TypeError(f"arange: a range of booleans has at most 2 elements, not {size}")
    last = float(first + (size - 1) * stride)
    if wanted in WIDE:  # NumPy steps by this difference
        stride = (first + stride) - first
        last = float(first + (size - 1) * stride)
    return astype(Array(_floats(size, first, stride, last, wanted)), wanted)


def _floats(size: int, start: float, step: float, last: float, dtype: DType) -> Node:
    """As float64 if the dtype has that precision, and otherwise as float32."""
    if dtype not in WIDE:
        if not (fits_float32(start) and fits_float32(last)):
            host_data([float(start), float(last)])  # it raises if the default cannot hold them
        return float_sequence(size=size, start=float(start), step=float(step), last=float(last))
    places = integer_sequence(size=size)
    values = binary.add(binary.multiply(cast(places, FLOAT64), step), start)
    return select(equal(places, size - 1), last, values)


def _integers(size: int, first: int, step: int, dtype: DType) -> Node:
    if all(-(2**31) <= n < 2**31 for n in (first, first + (size - 1) * step)):
        return cast(integer_sequence(size=size, start=first, step=step), dtype)
    steps = binary.multiply(cast(integer_sequence(size=size), UINT64), step % 2**64)
    return cast(binary.add(steps, first % 2**64), dtype)


def _real_number(value: Any) -> Any:
    number = value if type(value) in (int, float, Size) else np.asarray(value).tolist()
    if not isinstance(number, int | float):
        raise TypeError(f"arange takes real numbers, not {value!r}")
    return number


@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = ...,
    endpoint: bool = ...,
    retstep: Literal[False] = ...,
    dtype: npt.DTypeLike | None = ...,
    axis: int = ...,
    *,
    device: str | None = ...,
) -> Array: ...
@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = ...,
    endpoint: bool = ...,
    *,
    retstep: Literal[True],
    dtype: npt.DTypeLike | None = ...,
    axis: int = ...,
    device: str | None = ...,
) -> tuple[Array, Any]: ...
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: npt.DTypeLike | None = None,
    axis: int = 0,
    *,
    device: str | None = None,
) -> Array | tuple[Array, Any]:
    """`num` evenly spaced numbers from start to stop; with `retstep`, their spacing too."""
    check_device("linspace", device)
    num = operator.index(num)
    if num < 0:
        raise ValueError(f"linspace: the number of samples cannot be negative, but it is {num}")
    wanted = None if dtype is None else requested(dtype)
    intervals = num - 1 if endpoint else num
    held = _precision(wanted, start, stop)
    if not (retstep or wanted in INTEGER_RANGES):  # or pk.jit would trace for each value
        start, stop = (asarray(x, held) if type(x) is TracedFloat else x for x in (start, stop))
    first: Any
    last: Any
    first, last = (x if _is_array(x) else np.asarray(x).item() for x in (start, stop))
    if _is_array(first) or _is_array(last):
        first, last = _inexact(first, held), _inexact(last, held)
        values = _between_arrays(first, last, num, intervals)
        if wanted in INTEGER_RANGES:
            values = rounding.floor(values)
    elif wanted in INTEGER_RANGES:
        # Which side of a whole number a sample falls on is decided by float64's rounding.
        values = asarray(np.linspace(first, last, num, endpoint, dtype=np.int64), wanted)
    else:
        node = _between_numbers(first.real, last.real, num, intervals, held)
        if isinstance(first + last, complex):
            node = binary.make_complex(
                node, _between_numbers(first.imag, last.imag, num, intervals, held)
            )
        values = Array(cast(node, complex_for(held) if node.dtype.kind == "c" else held))
    values = _samples_along("linspace", values, axis, wanted)
    return (
        (values, (last - first) / intervals if intervals > 0 else math.nan) if retstep else values
    )


def _is_array(value: Any) -> bool:
    return isinstance(value, Array) or bool(np.ndim(value))


def _precision(wanted: DType | None, *ends: Any) -> DType:
    """The real float in which samples are computed."""
    typed = [end for end in ends if isinstance(end, Array | np.ndarray | np.generic)]
    if wanted is not None and wanted.kind in "fc" and (wanted in WIDE or not typed):
        return FLOAT64 if wanted in WIDE else FLOAT32
    floats = [end for end in typed if isinstance(end, Array) and end.dtype.kind in "fc"]
    are_doubles = floats and all(end.dtype in WIDE for end in floats)
    return FLOAT64 if are_doubles else real_part(result_type(*typed, 1.0))


def _inexact(value: Any, held: DType) -> Array:
    is_complex = (value if isinstance(value, Array) else np.asarray(value)).dtype.kind == "c"
    return asarray(value, complex_for(held) if is_complex else held)


def _between_numbers(start: float, stop: float, num: int, intervals: int, dtype: DType) -> Node:
    step = (stop - start) / max(intervals, 1)
    last = stop if 0 < intervals < num else start + (num - 1) * step
    return _floats(num, start, step, last, dtype)


def _column(node: Node, rank: int) -> Array:
    return Array(views.reshape(node, shape=(node.size,) + (1,) * rank))


def _between_arrays(start: Array, stop: Array, num: int, intervals: int) -> Array:
    rank = max(start.ndim, stop.ndim)
    held = real_part(start.dtype)
    shares = (cast(_between_numbers(k, 1 - k, num, intervals, held), held) for k in (0, 1))
    done, left = (_column(share, rank) for share in shares)
    return interpolate(start, stop, done, left)


def _samples_along(operation: str, values: Array, axis: int, dtype: npt.DTypeLike | None) -> Array:
    order = list(range(1, values.ndim))
    order.insert(to_axis(operation, axis, values.ndim), 0)
    moved = Array(views.transpose(values._node, tuple(order)))
    return moved if dtype is None else astype(moved, dtype)


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: npt.DTypeLike | None = None,
    axis: int = 0,
) -> Array:
    """`num` numbers from base ** start to base ** stop, evenly spaced on a log scale."""
    held = _precision(None if dtype is None else requested(dtype), start, stop)
    first, last = (_inexact(end, held) if _is_array(end) else end for end in (start, stop))
    with flags.override(DEFAULT_FLOAT=FLOAT64 if held is FLOAT64 else default_float()):
        values = arithmetic.power(float(base), linspace(first, last, num, endpoint))
    return _samples_along("logspace", values, axis, dtype)


def geomspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    dtype: npt.DTypeLike | None = None,
    axis: int = 0,
) -> Array:
    """`num` numbers from start to stop, each a constant multiple of the one before."""
    ends = (end if isinstance(end, Array) else np.asarray(end) for end in (start, stop))
    message = "geomspace: a geometric sequence cannot include zero"
    held = _precision(None if dtype is None else requested(dtype), start, stop)
    first, last = (_inexact(refuse_where(end == 0, end, ValueError, message), held) for end in ends)
    direction = first / abs(first)
    low, high = maths.log10(abs(first)), maths.log10(last / direction)
    values = direction * logspace(
        low, high, num, endpoint, dtype=None if low.dtype.kind != "f" else held
    )
    position = _column(integer_sequence(size=operator.index(num)), values.ndim - 1)
    if endpoint:
        values = logic.where(position == num - 1, last, values)
    return _samples_along("geomspace", logic.where(position == 0, first, values), axis, dtype)
