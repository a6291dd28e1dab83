"""Filters that choose one element of each window by its order."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import FLOAT64, INT64, UINT8, HostArray
from ..graph.node import Node
from ..ops.array import Array, ArrayLike
from ..ops.checks import to_axes
from ..ops.conversion import to_node, to_real
from ..primitives.binary import add, maximum, minimum
from ..primitives.unary import cast
from .arguments import (
    Axes,
    Ints,
    Modes,
    Output,
    delivered,
    for_each,
    holds,
    origins_along,
    output_dtype,
    pad_mode,
    truncated,
    window_along,
)
from .linear import separable_windows, to_parameters
from .windows import Window, check_size, extreme, ranked


class Neighbourhood(NamedTuple):
    """The arguments that these filters share, as they were given."""

    size: Ints | None
    footprint: ArrayLike | None
    structure: ArrayLike | None
    mode: Modes
    cval: float
    origin: Ints
    axes: Axes

    def taps(self, operation: str, rank: int) -> tuple[HostArray, Window]:
        """Which elements of the window count. A footprint or a structure overrides a size."""
        axes = to_axes(operation, self.axes, rank)
        if self.footprint is not None:
            is_tap = np.asarray(self.footprint, bool)
        elif self.structure is not None:
            is_tap = np.ones(to_parameters(self.structure).shape, bool)
        elif self.size is not None:
            sizes = [operator.index(size) for size in for_each("size", self.size, len(axes))]
            check_size(*sizes)
            is_tap = np.ones(sizes, bool)
        else:
            raise ValueError(f"{operation} needs a size or a footprint")
        shape = window_along("the footprint", is_tap.shape, axes, rank)
        if not is_tap.any():
            raise ValueError(f"{operation}: the footprint has no true element")
        mode: Any = self.mode
        origins = origins_along(self.origin, axes, rank)
        return np.flatnonzero(is_tap), Window(shape, origins, mode, self.cval)


def minimum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The least element in a box of some `size` around each, or under a `footprint`."""
    around = Neighbourhood(size, footprint, None, mode, cval, origin, axes)
    return extreme_filter("minimum_filter", input, around, output, is_max=False)


def minimum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """`minimum_filter` along one axis."""
    check_size(size)
    return minimum_filter(input, size, None, output, mode, cval, origin, axes=axis)


def maximum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The greatest element in a box of some `size` around each, or under a `footprint`."""
    around = Neighbourhood(size, footprint, None, mode, cval, origin, axes)
    return extreme_filter("maximum_filter", input, around, output, is_max=True)


def maximum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """`maximum_filter` along one axis."""
    check_size(size)
    return maximum_filter(input, size, None, output, mode, cval, origin, axes=axis)


def median_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The middle element of each window; of an even number, the greater of the two."""
    around = Neighbourhood(size, footprint, None, mode, cval, origin, axes)
    return _rank_filter("median_filter", input, around, output, lambda count: count // 2)


def rank_filter(
    input: ArrayLike,
    rank: int,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The element of each window that has `rank` others below it. -1 is the greatest."""
    around = Neighbourhood(size, footprint, None, mode, cval, origin, axes)
    return _rank_filter("rank_filter", input, around, output, lambda _: operator.index(rank))


def percentile_filter(
    input: ArrayLike,
    percentile: float,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The element at a percentile of each window. A negative one counts back from 100."""
    if not -100 <= percentile <= 100:
        raise ValueError(f"percentile_filter: the percentile is -100 to 100, not {percentile}")
    share = percentile + 100.0 * (percentile < 0)
    around = Neighbourhood(size, footprint, None, mode, cval, origin, axes)
    return _rank_filter(
        "percentile_filter", input, around, output, lambda n: min(int(n * share / 100), n - 1)
    )


def _rank_filter(
    operation: str,
    input: ArrayLike,
    around: Neighbourhood,
    output: Output,
    rank_among: Callable[[int], int],
) -> Array:
    x = to_real(operation, input)
    taps, window = around.taps(operation, x.ndim)
    if not -taps.size <= (rank := rank_among(taps.size)) < taps.size:
        raise ValueError(
            f"{operation}: the rank {rank} is not among a window's {taps.size} elements"
        )
    rank %= taps.size
    if rank in (0, taps.size - 1):
        return extreme_filter(operation, Array(x), around, output, is_max=rank > 0)
    return delivered(ranked(x, taps, window, rank), output)


def extreme_filter(
    operation: str,
    input: ArrayLike,
    around: Neighbourhood,
    output: Output,
    *,
    is_max: bool,
    is_mirrored: bool = False,
) -> Array:
    """A structure is added for a maximum, and subtracted for a minimum."""
    x = to_real(operation, input)
    size, footprint, dtype = around.size, around.footprint, output_dtype(output, x.dtype)
    if footprint is not None:
        size = np.shape(footprint) if np.asarray(footprint).all() and np.size(footprint) else None
    if size is not None and around.structure is None:
        box = size, around.origin, around.mode, around.cval, around.axes
        for axis, window in separable_windows(operation, x, *box):
            taps = np.arange(window.shape[axis])
            if pad_mode(window.mode) == "constant" and not holds(x.dtype, window.cval):
                x = cast(x, FLOAT64)
            x = extreme(x, taps, window.mirrored() if is_mirrored else window, is_max)
            x = truncated(x, dtype)
        return delivered(x, output)
    taps, window = around.taps(operation, x.ndim)
    heights = None if around.structure is None else _heights(operation, around)[taps]
    if is_mirrored:
        taps, window = np.prod(window.shape, dtype=int) - 1 - taps[::-1], window.mirrored()
    if heights is None:
        return delivered(extreme(x, taps, window, is_max), output)
    heights = heights[::-1] if is_mirrored else heights
    found = _with_heights(x, taps, window, is_max, heights if is_max else -heights)
    return delivered(truncated(found, dtype), output)


def _heights(operation: str, around: Neighbourhood) -> Array | HostArray:
    assert around.structure is not None
    heights = to_parameters(around.structure)
    if around.footprint is not None and np.shape(around.footprint) != heights.shape:
        raise ValueError(
            f"{operation}: the footprint has shape {np.shape(around.footprint)}, but the structure "
            f"{heights.shape}"
        )
    if heights.dtype.kind == "c":
        raise TypeError(f"{operation} takes a real structure, not a complex one")
    return heights.ravel() if heights.dtype.kind == "f" else heights.ravel().astype(FLOAT64)


def _with_heights(
    x: Node, taps: HostArray, window: Window, is_max: bool, heights: Array | HostArray
) -> Node:
    """SciPy adds the first height to an integer exactly, and the others in the integer's dtype."""
    if x.dtype.kind == "f":
        return extreme(x, taps, window, is_max, to_node(heights, x.dtype))
    x = cast(x, UINT8) if x.dtype.kind == "b" else x
    first = cast(extreme(x, taps[:1], window, is_max), FLOAT64)
    first = add(first, to_node(heights[0], FLOAT64))
    if taps.size == 1:
        return first
    others = extreme(x, taps[1:], window, is_max, cast(to_node(heights[1:].astype(INT64)), x.dtype))
    return (maximum if is_max else minimum)(first, cast(others, FLOAT64))
