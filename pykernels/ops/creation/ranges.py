"""Evenly spaced numbers, generated inside the shader that reads them."""

import math
import operator
from typing import Any, Literal, overload

import numpy as np
import numpy.typing as npt

from ... import dtypes
from ...defaults import default_float, requested
from ...dtypes import BOOL, INT32, INT64, INTEGER_RANGES, UINT64, DType
from ...graph.node import Node
from ...primitives import binary, views
from ...primitives.sequences import float_sequence, integer_sequence
from ...primitives.unary import cast
from ...schedule.floats import TracedFloat
from ..array import Array, ArrayLike
from ..checks import check_device, to_axis
from ..conversion import asarray, astype, to_inexact
from ..elementwise import arithmetic, logic, maths, rounding, trigonometry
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
    if not math.isfinite((end - first) / stride):
        raise ValueError(f"arange: there is no finite range from {first} to {end} by {stride}")
    size = max(
        int(-((first - end) // stride)) if is_whole else math.ceil((end - first) / stride), 0
    )
    if wanted in INTEGER_RANGES:
        first, stride = int(first), int(first + stride) - int(first)
        for value in (first, first + (size - 1) * stride) if size else ():
            dtypes.check_fits(value, wanted)
        return Array(_integers(size, first, stride, wanted))
    if wanted == BOOL and size > 2:
        raise TypeError(f"arange: a range of booleans has at most 2 elements, not {size}")
    last = float(first + (size - 1) * stride)
    values = float_sequence(size=size, start=float(first), step=float(stride), last=last)
    return astype(Array(values), wanted)


def _integers(size: int, first: int, step: int, dtype: DType) -> Node:
    if all(n in INTEGER_RANGES[INT32] for n in (first, first + (size - 1) * step)):
        return cast(integer_sequence(size=size, start=first, step=step), dtype)
    steps = binary.multiply(cast(integer_sequence(size=size), UINT64), step % 2**64)
    return cast(binary.add(steps, first % 2**64), dtype)


def _real_number(value: Any) -> float:
    number = value if type(value) in (int, float) else np.asarray(value).tolist()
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
    if not (retstep or wanted in INTEGER_RANGES):  # or pk.jit would trace for each value
        start, stop = (asarray(x) if type(x) is TracedFloat else x for x in (start, stop))
    first, last = _host_number_or_array(start), _host_number_or_array(stop)
    if isinstance(first, Array) or isinstance(last, Array):
        first, last = to_inexact(first), to_inexact(last)
        values = _between_arrays(first, last, num, intervals)
        if wanted in INTEGER_RANGES:
            values = rounding.floor(values)
    elif wanted in INTEGER_RANGES:
        # Which side of a whole number a sample falls on is decided by float64's rounding.
        values = asarray(np.linspace(first, last, num, endpoint, dtype=np.int64), wanted)
    else:
        node = _between_numbers(first.real, last.real, num, intervals)
        if isinstance(first + last, complex):
            node = binary.make_complex(
                node, _between_numbers(first.imag, last.imag, num, intervals)
            )
        values = Array(node)
    values = _samples_along("linspace", values, axis, wanted)
    return (
        (values, (last - first) / intervals if intervals > 0 else math.nan) if retstep else values
    )


def _host_number_or_array(value: Any) -> Any:
    return (
        asarray(value) if isinstance(value, Array) or np.ndim(value) else np.asarray(value).item()
    )


def _between_numbers(start: float, stop: float, num: int, intervals: int) -> Node:
    step = (stop - start) / max(intervals, 1)
    last = stop if 0 < intervals < num else start + (num - 1) * step
    return float_sequence(size=num, start=float(start), step=step, last=float(last))


def _column(node: Node, rank: int) -> Array:
    return Array(views.reshape(node, shape=(node.size,) + (1,) * rank))


def _between_arrays(start: Array, stop: Array, num: int, intervals: int) -> Array:
    rank = max(start.ndim, stop.ndim)
    done, left = (_column(_between_numbers(k, 1 - k, num, intervals), rank) for k in (0, 1))
    return arithmetic.interpolate(start, stop, done, left)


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
    values = arithmetic.power(float(base), linspace(start, stop, num, endpoint))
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
    first, last = (to_inexact(refuse_where(end == 0, end, ValueError, message)) for end in ends)
    direction = first / abs(first)
    low, high = maths.log10(abs(first)), maths.log10(last / direction)
    values = direction * logspace(low, high, num, endpoint)
    position = _column(integer_sequence(size=operator.index(num)), values.ndim - 1)
    if endpoint:
        values = logic.where(position == num - 1, last, values)
    return _samples_along("geomspace", logic.where(position == 0, first, values), axis, dtype)


def _squared_sine(size: int) -> Array:
    """Half a period, measured from the nearer end: 1 - cos would cancel there."""
    size = max(operator.index(size), 0)
    if size == 1:
        return asarray([1.0])
    places = arange(size)
    return (
        trigonometry.sin(arithmetic.minimum(places, size - 1 - places) * (math.pi / (size - 1)))
        ** 2
    )


def hanning(M: int) -> Array:
    """The Hann window of M points."""
    return _squared_sine(M)


def hamming(M: int) -> Array:
    """The Hamming window of M points."""
    return 0.08 + 0.92 * _squared_sine(M)


def blackman(M: int) -> Array:
    """The Blackman window of M points."""
    hann = _squared_sine(M)
    return hann * (0.36 + 0.64 * hann)
