"""Differences, derivatives and integrals of sampled values."""

import math
import operator

import numpy as np

from ...dtypes import BOOL, real_part
from ...primitives.strides import with_size
from .. import elementwise
from ..array import Array, ArrayLike
from ..checks import AxisLike, to_axes, to_axis
from ..conversion import as_arrays, asarray, to_inexact, unrounded
from ..elementwise.differences import difference, half_difference
from ..manipulation.joining import concatenate
from ..manipulation.repeating import broadcast_to
from ..manipulation.shaping import part_along, shape
from ..precision import float_for
from . import basic


def _half_rise(x: Array, axis: int, distance: int = 1) -> Array:
    """(x[i + distance] - x[i]) / 2, as floats."""
    return half_difference(
        part_along(x, axis, distance, None), part_along(x, axis, None, -distance)
    )


def _steps(coordinates: ArrayLike, axis: int, beside: Array) -> Array:
    if isinstance(coordinates, Array):
        return difference(
            part_along(coordinates, axis, 1, None), part_along(coordinates, axis, None, -1)
        )
    # As float32, a list of times would lose the digits in which they differ.
    precise = np.asarray(coordinates)
    steps = np.diff(precise.astype(np.result_type(precise, np.float64)), axis=axis)
    is_typed = isinstance(coordinates, np.ndarray) and precise.dtype.kind in "fc"
    return asarray(steps, precise.dtype) if is_typed else as_arrays(steps.tolist(), beside)[0]


def _along(vector: Array, axis: int, rank: int) -> Array:
    return vector.reshape(vector.size, *[1] * (rank - 1 - axis))


def diff(
    x: ArrayLike,
    /,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    """x[i + 1] - x[i] along an axis, taken `n` times, after joining on `prepend` and `append`."""
    x, n = asarray(x), operator.index(n)
    if n < 0:
        raise ValueError(f"diff: the order n cannot be negative, but is {n}")
    if n == 0:
        return x
    if x.ndim == 0:
        raise ValueError("diff needs an axis, but the shape is ()")
    axis = to_axis("diff", axis, x.ndim)
    edge = with_size(x.shape, axis, 1)
    parts = as_arrays(*(part for part in (prepend, x, append) if part is not None))
    if len(parts) > 1:
        x = concatenate([p if p.ndim else broadcast_to(p, edge) for p in parts], axis=axis)
    subtract = elementwise.not_equal if x.dtype == BOOL else elementwise.subtract
    for _ in range(min(n, x.shape[axis])):
        x = subtract(part_along(x, axis, 1, None), part_along(x, axis, None, -1))
    return x


def gradient(
    f: ArrayLike, /, *spacing: ArrayLike, axis: AxisLike = None, edge_order: int = 1
) -> Array | tuple[Array, ...]:
    """The derivative along each axis, by central differences, and one-sided ones at the ends.

    `spacing` is one step for all axes, or for each a step or its coordinates.
    """
    f = asarray(f)
    axes = to_axes("gradient", axis, f.ndim)
    if len(spacing) == 1 and not shape(spacing[0]):
        spacing *= len(axes)
    elif spacing and len(spacing) != len(axes):
        raise TypeError(
            f"gradient takes one spacing, or one for each of {len(axes)} axes, not {len(spacing)}"
        )
    if edge_order not in (1, 2):
        raise ValueError(f"gradient: edge_order must be 1 or 2, not {edge_order}")
    pairs = zip(axes, spacing or [1.0] * len(axes), strict=True)
    derivatives = tuple(_derivative(f, each, step, edge_order) for each, step in pairs)
    return derivatives[0] if len(axes) == 1 else derivatives


def _derivative(f: Array, axis: int, spacing: ArrayLike, edge_order: int) -> Array:
    count = f.shape[axis]
    if count <= edge_order:
        raise ValueError(
            f"gradient: edge_order={edge_order} needs {edge_order + 1} elements, but axis {axis} "
            f"of shape {f.shape} has {count}"
        )
    if (given := shape(spacing)) not in ((), (count,)):
        raise ValueError(
            f"gradient: the spacing of axis {axis} must be one number or {count} coordinates, but "
            f"its shape is {given}"
        )
    steps = _steps(spacing, 0, f) if given else to_inexact(as_arrays(spacing, f)[0])
    steps = steps.astype(real_part(to_inexact(f).dtype), copy=False)

    def step(start: int, stop: int) -> Array:
        return _along(steps[start:stop], axis, f.ndim) if given else steps

    def slope(start: int, stop: int) -> Array:
        return _half_rise(part_along(f, axis, start, stop + 1), axis) / (step(start, stop) * 0.5)

    def end(outer: int, inner: int) -> Array:
        near = slope(outer, outer + 1)
        if edge_order == 1:
            return near
        share = step(outer, outer + 1) / (step(outer, outer + 1) + step(inner, inner + 1))
        return near + share * (near - slope(inner, inner + 1))

    if given:
        before, after = step(0, count - 2), step(1, count - 1)
        width = before + after
        middle = after / width * slope(0, count - 2) + before / width * slope(1, count - 1)
    else:
        middle = _half_rise(f, axis, 2) / step(0, 1)
    return concatenate([end(0, 1), middle, end(count - 2, count - 3)], axis=axis)


def trapezoid(
    y: ArrayLike, /, x: ArrayLike | None = None, dx: ArrayLike = 1.0, axis: int = -1
) -> Array:
    """The integral along an axis by the trapezoid rule, with samples at `x`, or `dx` apart."""
    y = to_inexact(unrounded(y, float_for(x, dx)) if isinstance(y, list | tuple) else y)
    axis = to_axis("trapezoid", axis, y.ndim)
    if x is None:
        steps = dx
    elif len(shape(x)) == 1:
        steps = _along(_steps(x, 0, y), axis, y.ndim)
    else:
        steps = _steps(x, to_axis("trapezoid", axis - y.ndim, len(shape(x))), y)
    heights = half_difference(part_along(y, axis, 1, None), -part_along(y, axis, None, -1))
    return basic.sum(heights * steps, axis - y.ndim)


def ediff1d(
    ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None
) -> Array:
    """The differences of the flattened array, between the numbers `to_begin` and `to_end`."""
    x = asarray(ary).reshape(-1)
    parts = [part for part in (to_begin, x[1:] - x[:-1], to_end) if part is not None]
    return concatenate(parts, None, dtype=x.dtype)


def unwrap(
    p: ArrayLike, discont: float | None = None, axis: int = -1, *, period: float = math.tau
) -> Array:
    """Add whole periods along an axis, so that no step is over half a period, or `discont`."""
    x = asarray(p)
    is_whole = x.dtype.kind == "i" and isinstance(period, int | np.integer)
    x, axis = x if is_whole else to_inexact(x), to_axis("unwrap", axis, x.ndim)
    period = int(period) if is_whole else period
    steps, half = (
        diff(x, 1, axis, part_along(x, axis, None, 1)),
        period // 2 if is_whole else period / 2,
    )
    # Periods are counted, and not added up, so that their rounding does not build up.
    turns = elementwise.sign(steps) * -((half - abs(steps)) // period)
    is_small = abs(steps) < (period / 2 if discont is None else discont)
    return x - elementwise.where(is_small, 0, turns).cumsum(axis, x.dtype) * period
