"""Correlation, and the box filter."""

import operator
from typing import Any

import numpy as np

from ..defaults import default_for
from ..dtypes import FLOAT64, DType, HostArray, complex_for
from ..graph.node import Node
from ..ops.array import Array, ArrayLike
from ..ops.checks import to_axes, to_axis
from ..ops.conversion import asarray, host_data, to_node
from ..primitives.binary import divide
from ..schedule.floats import TracedFloat
from .arguments import (
    Axes,
    Ints,
    Modes,
    Output,
    by_parts,
    delivered,
    for_each,
    origins_along,
    output_dtype,
    truncated,
    window_along,
)
from .windows import Window, check_size, weighted_sum


def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The weighted sum of the window around each element. Complex weights are conjugated."""
    x, kernel = to_node(input), to_parameters(weights)
    chosen = to_axes("correlate", axes, x.ndim)
    shape = window_along("weights", kernel.shape, chosen, x.ndim)
    window = Window(shape, origins_along(origin, chosen, x.ndim), mode, cval)
    return _filtered(x, kernel.ravel().conj(), window, output, skips_zeros=True)


def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The sum of the window around each element, with the weights flipped along every axis."""
    x, kernel = to_node(input), to_parameters(weights)
    chosen = to_axes("convolve", axes, x.ndim)
    shape = window_along("weights", kernel.shape, chosen, x.ndim)
    window = Window(shape, origins_along(origin, chosen, x.ndim), mode, cval).mirrored()
    return _filtered(x, kernel.ravel()[::-1], window, output, skips_zeros=True)


def correlate1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """`correlate` along one axis."""
    x, kernel = to_node(input), to_parameters(weights)
    window = _line("correlate1d", x, kernel, axis, origin, mode, cval)
    return _filtered(x, kernel.conj(), window, output)


def convolve1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """`convolve` along one axis."""
    x, kernel = to_node(input), to_parameters(weights)
    window = _line("convolve1d", x, kernel, axis, origin, mode, cval).mirrored()
    return _filtered(x, kernel[::-1], window, output)


def uniform_filter(
    input: ArrayLike,
    size: Ints = 3,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The mean of a box around each element, taken along one axis after another."""
    x = to_node(input)
    dtype = output_dtype(output, x.dtype)
    for axis, window in separable_windows("uniform_filter", x, size, origin, mode, cval, axes):
        x = _mean(x, window, window.shape[axis], dtype)
    return delivered(truncated(x, dtype), output)


def uniform_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """`uniform_filter` along one axis."""
    check_size(size)
    return uniform_filter(input, size, output, mode, cval, origin, axes=axis)


def separable_windows(
    operation: str, x: Node, size: Ints, origin: Ints, mode: Modes, cval: Any, axes: Axes
) -> list[tuple[int, Window]]:
    """The axes along which a box is longer than one element, each with its window."""
    chosen = to_axes(operation, axes, x.ndim)
    named = {"size": size, "origin": origin, "mode": mode}
    columns = (for_each(name, value, len(chosen)) for name, value in named.items())
    windows = [
        (axis, Window.along(axis, x.ndim, operator.index(n) or 1, operator.index(o), edge, cval))
        for axis, n, o, edge in zip(chosen, *columns, strict=True)
    ]
    for axis, window in windows:
        (window if window.shape[axis] != 1 else window._replace(origins=[0] * x.ndim)).check()
    return [(axis, window) for axis, window in windows if window.shape[axis] > 1]


def to_parameters(value: ArrayLike) -> Array | HostArray:
    """What is not on the GPU stays on the host, in doubles."""
    if isinstance(value, Array):
        return value
    if _is_lazy(value):
        return asarray(value, FLOAT64)
    return host_data(value, complex_for(FLOAT64) if np.iscomplexobj(value) else FLOAT64)


def _is_lazy(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_is_lazy, value))
    return type(value) is TracedFloat or isinstance(value, Array)


def _line(
    operation: str, x: Node, kernel: Array | HostArray, axis: int, origin: int, mode: str, cval: Any
) -> Window:
    if kernel.ndim != 1:
        raise ValueError(f"{operation}: the weights have one axis, not the shape {kernel.shape}")
    axis = to_axis(operation, axis, x.ndim)
    return Window.along(axis, x.ndim, kernel.size, operator.index(origin), mode, cval)


def _filtered(
    x: Node, weights: Array | HostArray, window: Window, output: Output, skips_zeros: bool = False
) -> Array:
    usual = x.dtype
    if weights.dtype.kind == "c":
        usual = complex_for(usual) if usual.kind in "fc" else default_for("c")
    dtype = output_dtype(output, usual)
    return delivered(weighted_sum(x, weights, window, dtype, skips_zeros=skips_zeros), output)


def _mean(x: Node, window: Window, size: int, dtype: DType) -> Node:
    """Integers are summed first, so that a whole mean is exact."""

    def compute(part: Node, cval: Any, dtype: DType) -> Node:
        edges = window._replace(cval=cval)
        if dtype.kind == "f":
            return weighted_sum(part, np.full(size, 1 / size), edges, dtype)
        total = weighted_sum(part, np.ones(size), edges, FLOAT64)
        return truncated(divide(total, size), dtype)

    return by_parts(compute, x, window.cval, dtype)
