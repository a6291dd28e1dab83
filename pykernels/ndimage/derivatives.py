"""Gaussian filters, and filters that differentiate."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..dtypes import FLOAT64, HostArray
from ..ops.array import Array, ArrayLike
from ..ops.checks import to_axes, to_axis
from ..ops.conversion import asarray, to_node
from ..ops.elementwise import exp, sqrt, where
from ..ops.faults import refuse_where
from .arguments import (
    Axes,
    Floats,
    Ints,
    Modes,
    Output,
    delivered,
    for_each,
    output_dtype,
    pad_mode,
    spread_over,
    truncated,
)
from .linear import correlate1d
from .windows import check_size

_LEAST_SIGMA = 1e-15
_BAD_SIGMA = "gaussian_filter: sigma must be finite and not negative, not {}"


def gaussian_filter(
    input: ArrayLike,
    sigma: Floats | Array,
    order: Ints = 0,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | Sequence[int | None] | None = None,
    axes: Axes = None,
) -> Array:
    """Convolve with a Gaussian, or with its derivative of some `order`, along each axis.

    The weights end at `radius`, by default `truncate` sigmas. Without a radius, a sigma that is
    on the GPU reads back.
    """
    x = asarray(input)
    dtype, chosen = output_dtype(output, x.dtype), to_axes("gaussian_filter", axes, x.ndim)
    named = {"sigma": sigma, "order": order, "radius": radius, "mode": mode}
    columns = [for_each(name, value, len(chosen)) for name, value in named.items()]
    for axis, spread, derivative, reach, edge in zip(chosen, *columns, strict=True):
        pad_mode(edge)
        if (weights := _gaussian(spread, derivative, truncate, reach)) is not None:
            x = correlate1d(x, weights, axis, dtype, edge, cval)
    return delivered(truncated(to_node(x), dtype), output)


def gaussian_filter1d(
    input: ArrayLike,
    sigma: float | Array,
    axis: int = -1,
    order: int = 0,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Array:
    """`gaussian_filter` along one axis."""
    return gaussian_filter(
        input, sigma, order, output, mode, cval, truncate, radius=radius, axes=axis
    )


def _gaussian(
    sigma: Any, order: int, truncate: float, radius: int | None
) -> Array | HostArray | None:
    """Weights to correlate with, or None for an axis that is left as it is."""
    if operator.index(order) < 0:
        raise ValueError(f"gaussian_filter: the order cannot be negative, but is {order}")
    if isinstance(sigma, Array):
        sigma = refuse_where(~((sigma >= 0) & (sigma < math.inf)), sigma, ValueError, _BAD_SIGMA)
        variance = asarray(sigma, FLOAT64).reshape(1) ** 2 + _LEAST_SIGMA**2
    elif not 0 <= (sigma := float(sigma)) < math.inf:
        raise ValueError(_BAD_SIGMA.format(sigma))
    elif sigma <= _LEAST_SIGMA:
        return None
    else:
        variance = sigma * sigma
    radius = int(truncate * float(sigma) + 0.5) if radius is None else operator.index(radius)
    check_size(2 * radius + 1)
    places = np.arange(-radius, radius + 1, dtype=FLOAT64)
    bell: Any = (exp if isinstance(sigma, Array) else np.exp)(-0.5 / variance * places**2)
    # Each derivative is the bell times a Hermite polynomial, made from the two before it.
    before: Any = 0.0
    factor: Any = 1.0
    for degree in range(order):
        before, factor = factor, (places * factor - degree * before) * (1 / variance)
    if order and isinstance(sigma, Array):
        factor = where(sigma > _LEAST_SIGMA, factor, 1.0)
    return factor * (bell / bell.sum())  # type: ignore[no-any-return]


def sobel(
    input: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
) -> Array:
    """The central difference along an axis, smoothed by [1, 2, 1] along the others."""
    return _smoothed_difference("sobel", input, [1, 2, 1], axis, output, mode, cval)


def prewitt(
    input: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
) -> Array:
    """The central difference along an axis, smoothed by [1, 1, 1] along the others."""
    return _smoothed_difference("prewitt", input, [1, 1, 1], axis, output, mode, cval)


def _smoothed_difference(
    operation: str,
    input: ArrayLike,
    smoothing: list[int],
    axis: int,
    output: Output,
    mode: Modes,
    cval: complex,
) -> Array:
    x = asarray(input)
    axis, modes = to_axis(operation, axis, x.ndim), for_each("mode", mode, x.ndim)
    x = correlate1d(x, [-1, 0, 1], axis, output_dtype(output, x.dtype), modes[axis], cval)
    for other in range(x.ndim):
        if other != axis:
            x = correlate1d(x, smoothing, other, None, modes[other], cval)
    return delivered(to_node(x), output)


def laplace(
    input: ArrayLike,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
) -> Array:
    """The sum of the second differences along the axes."""
    x = asarray(input)
    dtype, chosen = output_dtype(output, x.dtype), to_axes("laplace", axes, x.ndim)
    pairs = zip(chosen, for_each("mode", mode, len(chosen)), strict=True)
    terms = [correlate1d(x, [1, -2, 1], axis, dtype, edge, cval) for axis, edge in pairs]
    return _summed(x, terms, output)


def gaussian_laplace(
    input: ArrayLike,
    sigma: Floats | Array,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Array:
    """The sum of a Gaussian's second derivatives. `kwargs` go to `gaussian_filter`."""
    x = asarray(input)
    chosen = to_axes("gaussian_laplace", axes, x.ndim)
    sigmas = spread_over("sigma", sigma, chosen, x.ndim)
    return _summed(x, _derivatives(x, 2, sigmas, output, mode, cval, axes, kwargs), output)


def gaussian_gradient_magnitude(
    input: ArrayLike,
    sigma: Floats | Array,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Array:
    """The length of a Gaussian's gradient. `kwargs` go to `gaussian_filter`.

    `axes` are those of the gradient. As in SciPy, `sigma` smooths along every axis.
    """
    x = asarray(input)
    slopes = _derivatives(x, 1, sigma, output, mode, cval, axes, kwargs)
    return _summed(x, [slope * slope for slope in slopes], output, _root)


def _root(x: Array) -> Array:
    return sqrt(x) if x.dtype.kind in "fc" else sqrt(x.astype(FLOAT64)).astype(x.dtype)


def _derivatives(
    x: Array,
    order: int,
    sigma: Floats | Array,
    output: Output,
    mode: Modes,
    cval: complex,
    axes: Axes,
    options: dict[str, Any],
) -> list[Array]:
    """As in SciPy, the mode of the axis that is differentiated serves for all in that term."""
    dtype, chosen = output_dtype(output, x.dtype), to_axes("gaussian_filter", axes, x.ndim)
    orders = (order * np.eye(x.ndim, dtype=int)).tolist()
    return [
        gaussian_filter(x, sigma, orders[axis], dtype, edge, cval, **options)
        for axis, edge in zip(chosen, for_each("mode", mode, len(chosen)), strict=True)
    ]


def _summed(
    x: Array, terms: list[Array], output: Output, finish: Callable[[Array], Array] = asarray
) -> Array:
    return delivered(to_node(finish(functools.reduce(operator.add, terms)) if terms else x), output)
