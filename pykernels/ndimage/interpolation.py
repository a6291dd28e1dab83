"""Resampling by splines. Coordinates are found in doubles, since edges and ties turn on them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..dtypes import FLOAT32, FLOAT64, INTEGER_RANGES, DType, Shape
from ..graph.node import Node
from ..ops.array import Array, ArrayLike
from ..ops.checks import check_real, to_axes, to_shape
from ..ops.conversion import asarray, to_node
from ..ops.elementwise import clip, where
from ..ops.faults import refuse_where
from ..ops.manipulation import moveaxis
from ..primitives.unary import cast
from .arguments import (
    Floats,
    Output,
    by_parts,
    coordinates,
    delivered,
    for_each,
    holds,
    output_dtype,
    to_fill,
    truncated,
    working_float,
)
from .linear import to_parameters
from .splines import Spline

_MOST_TAPS = 2**16  # bounds one element's loop


def map_coordinates(
    input: ArrayLike,
    coordinates: ArrayLike,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """The input at any places. The first axis of `coordinates` runs over the input's axes."""
    x = to_node(input)
    given = coordinates if isinstance(coordinates, list | tuple) else asarray(coordinates)
    places = [asarray(to_parameters(row)) for row in given] if np.iterable(given) else []
    if not 0 < len(places) == x.ndim or len({place.shape for place in places}) > 1:
        raise ValueError(
            f"map_coordinates: an input of shape {x.shape} needs one array of coordinates for each "
            f"axis, all of one shape, not {[place.shape for place in places]}"
        )
    check_real("map_coordinates", *(place.dtype for place in places))
    places = [each.astype(working_float(to_node(each), FLOAT32)) for each in places]
    return _resampled(x, [places], Spline.of(order, mode, cval), prefilter, output)


def affine_transform(
    input: ArrayLike,
    matrix: ArrayLike,
    offset: Floats | Array = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Element `p` of the result is the input at `matrix @ p + offset`.

    The matrix may be a diagonal alone. With a last column, it holds the offset too.
    """
    x, spline = to_node(input), Spline.of(order, mode, cval)
    if output_shape is None:
        output_shape = output.shape if isinstance(output, Array) else x.shape
    shape, rank = to_shape("affine_transform", output_shape), x.ndim
    rows: Any = to_parameters(matrix)
    check_real("affine_transform", rows.dtype)
    offsets = for_each("offset", offset, rank)
    if rows.shape == (rank,) and len(shape) == rank:
        groups = [[_scaled(*each)] for each in zip(shape, rows, offsets, strict=True)]
        return _resampled(x, groups, spline, prefilter, output)
    if len(shape) == rank and rows.shape in ((rank, rank + 1), (rank + 1, rank + 1)):
        if len(rows) > rank:
            is_bad = (rows[rank] != np.eye(rank + 1)[rank]).any()
            message = "affine_transform: a homogeneous matrix's last row is zeros and then a 1"
            rows = refuse_where(is_bad, rows, ValueError, message)
        rows, offsets = rows[:rank, :rank], list(rows[:rank, rank])
    if rows.shape != (rank, len(shape)) or not (rank and shape):
        raise ValueError(
            f"affine_transform: a matrix of shape {rows.shape} cannot map a result of shape "
            f"{shape} into an input of shape {x.shape}"
        )
    return _resampled(x, [_mapped(rows, offsets, shape)], spline, prefilter, output)


def rotate(
    input: ArrayLike,
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Turn the plane of two axes anticlockwise about its centre, by an angle in degrees.

    With `reshape`, the result grows to hold all of the input.
    """
    x = asarray(input)
    plane = tuple(sorted(to_axes("rotate", axes, x.ndim)))
    if len(plane) != 2 or not math.isfinite(angle := float(angle)):
        raise ValueError(f"rotate takes two axes and a finite angle, not {axes} and {angle}")
    quarters = int(angle / 90 + math.copysign(0.5, angle))  # so that whole quarters are exact
    rest = math.radians(angle - 90 * quarters)
    turn = complex(math.cos(rest), math.sin(rest)) * (1, 1j, -1, -1j)[quarters % 4]
    matrix = np.array([[turn.real, turn.imag], [-turn.imag, turn.real]])
    sizes = np.array([x.shape[axis] for axis in plane])
    shape = (np.abs(matrix) @ sizes + 0.5).astype(int) if reshape else sizes
    places = _mapped(matrix, (sizes - 1) / 2 - matrix @ ((shape - 1) / 2), tuple(shape.tolist()))
    planes, dtype = to_node(moveaxis(x, plane, (0, 1))), output_dtype(output, x.dtype)
    turned = _resampled(planes, [places], Spline.of(order, mode, cval), prefilter, dtype)
    return delivered(to_node(moveaxis(turned, (0, 1), plane)), output)


def shift(
    input: ArrayLike,
    shift: Floats | Array,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Move the input towards the end of each axis, by any fraction of an element."""
    x = to_node(input)
    pairs = zip(x.shape, for_each("shift", shift, x.ndim), strict=True)
    groups = [[_line(size) - distance] for size, distance in pairs]
    return _resampled(x, groups, Spline.of(order, mode, cval), prefilter, output)


def zoom(
    input: ArrayLike,
    zoom: Floats,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Array:
    """Scale each axis by a factor.

    The centres of the first and last elements stay put; with `grid_mode`, their outer edges do.
    """
    x = to_node(input)
    factors = [float(factor) for factor in for_each("zoom", zoom, x.ndim)]
    if not all(0 <= factor < math.inf for factor in factors):
        raise ValueError(f"zoom: the factors must be finite and not negative, not {zoom}")
    groups = []
    for size, factor in zip(x.shape, factors, strict=True):
        line = _line(count := round(size * factor))
        if grid_mode:
            groups.append([(line + 0.5) * (size / max(count, 1)) - 0.5])
        else:
            groups.append([line * ((size - 1) / max(count - 1, 1))])
    return _resampled(x, groups, Spline.of(order, mode, cval), prefilter, output)


def _line(size: int) -> Array:
    return coordinates((size,), 0).astype(FLOAT64)


def _scaled(size: int, factor: Any, offset: Any) -> Array:
    """SciPy shifts first, and ties fall as that rounds."""
    if isinstance(factor, Array) or not factor:
        return asarray(_line(size) * factor + offset)
    return asarray((_line(size) + offset / factor) * factor)


def _mapped(matrix: Any, offsets: Any, shape: Shape) -> list[Array]:
    lines = [coordinates(shape, axis).astype(FLOAT64) for axis in range(len(shape))]
    places = []
    for row, place in zip(matrix, offsets, strict=True):
        for line, factor in zip(lines, row, strict=True):
            place = line * factor + place
        places.append(place)
    return places


def _resampled(
    x: Node, groups: list[list[Array]], spline: Spline, prefilter: bool, output: Output
) -> Array:
    """There is one group of places for the leading axes together, or one for each axis alone."""
    dtype = output_dtype(output, x.dtype)
    if not groups:
        raise ValueError("an input needs at least one axis to be resampled")
    if (taps := (spline.order + 1) ** len(groups[0])) > _MOST_TAPS:
        raise ValueError(f"this spline has {taps:,} taps, over {_MOST_TAPS:,}; lower its order")
    if len(groups) > 1 and spline.order == 1 and dtype.kind not in "fc":
        # Halves are common here, and only SciPy's order of the terms rounds them as it does.
        rank = len(groups)
        groups = [[p.reshape(p.size, *(1,) * (rank - 1 - a)) for a, (p,) in enumerate(groups)]]

    def compute(part: Node, cval: Any, dtype: DType) -> Node:
        return _rounded(_values(part, groups, spline._replace(cval=cval), prefilter, dtype), dtype)

    return delivered(by_parts(compute, x, spline.cval, dtype), output)


def _values(
    x: Node, groups: list[list[Array]], spline: Spline, prefilter: bool, dtype: DType
) -> Array:
    if not x.size and all(place.size for group in groups for place in group):
        raise ValueError(f"an empty input, of shape {x.shape}, has no values to interpolate")
    is_copied = spline.order == 0 and (x.dtype is dtype or dtype.kind != "f")
    has_fill = spline.mode.endswith("constant")
    if not is_copied or (has_fill and not holds(x.dtype, spline.cval)):
        x = cast(x, working_float(x, dtype))
    is_inside: Any = True
    for axis, group in enumerate(groups):
        places = [spline.place(each, x.dtype) for each in group]
        trailing = (None,) * (x.ndim - axis - len(places))
        for place, size in zip(places, x.shape[axis:], strict=False):
            if spline.mode == "constant":
                is_inside = is_inside & place.is_within(size)[..., *trailing]
        x = spline.sampled(x, axis, places, prefilter)
    if spline.mode != "constant":
        return Array(x)
    return where(is_inside, Array(x), Array(to_fill(spline.cval, x.dtype)))


def _rounded(values: Array, dtype: DType) -> Node:
    """Integers are rounded away from zero at halves, and clipped to their range."""
    if dtype not in INTEGER_RANGES or values.dtype is dtype:
        return truncated(to_node(values), dtype)
    limits, values = INTEGER_RANGES[dtype], values.astype(FLOAT64)
    values = where(values > 0, values + 0.5, values - 0.5)
    below_top = math.nextafter(limits.stop, 0)  # a double cannot hold the greatest of 64 bits
    return cast(to_node(clip(values, limits.start, below_top)), dtype)
