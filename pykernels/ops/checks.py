"""Checks on the arguments that many functions share."""

import operator
from collections.abc import Collection, Iterable
from typing import Any, SupportsIndex, TypeAlias

from numpy.lib.array_utils import normalize_axis_index

from ..backends.current import backend_name
from ..dtypes import DType, Shape
from ..symbols.sizes import as_index, open_traces

ShapeLike: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
AxisLike: TypeAlias = int | tuple[int, ...] | None

MAX_RANK = 8
DEVICES = ("webgl", "webgpu")  # either names the one that is in use
_SEQUENCES = (tuple, list)


def check_rank(rank: int) -> None:
    if rank > MAX_RANK:
        raise ValueError(f"an array can have at most {MAX_RANK} axes, not {rank}")


def to_ints(value: ShapeLike) -> Shape:
    """One integer or several, as a tuple."""
    if type(value) is int:
        return (value,)
    if isinstance(value, _SEQUENCES) or (
        isinstance(value, Iterable) and getattr(value, "ndim", None) != 0
    ):
        return tuple(map(as_index if open_traces else operator.index, value))
    return (as_index(value),)


def to_shape(operation: str, value: ShapeLike) -> Shape:
    shape = to_ints(value)
    check_rank(len(shape))
    if any(size < 0 for size in shape):
        raise ValueError(f"{operation}: sizes cannot be negative, but the shape is {shape}")
    return shape


def to_axis(operation: str, axis: int, rank: int) -> int:
    return normalize_axis_index(operator.index(axis), rank, operation)


def to_axes(operation: str, axis: Any, rank: int) -> Shape:
    """Axes counted from 0, in the order given. None means all of them."""
    if axis is None:
        return tuple(range(rank))
    axes = tuple([normalize_axis_index(each, rank, operation) for each in to_ints(axis)])
    if len(set(axes)) < len(axes):
        raise ValueError(f"{operation}: repeated axis in {axis}")
    return axes


def check_choice(operation: str, name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise ValueError(
            f"{operation}: {name} is one of {', '.join(map(repr, choices))}, not {value!r}"
        )


def check_real(operation: str, *dtypes: DType) -> None:
    for dtype in dtypes:
        if dtype.kind == "c":
            raise TypeError(f"{operation} takes real numbers, not {dtype}")


def check_device(operation: str, device: object) -> None:
    if device is not None and device not in DEVICES:
        raise ValueError(f"{operation}: the only device is {backend_name()!r}, not {device!r}")
