"""B-splines: the coefficients that pass through an image, and their values between its elements."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..defaults import default_for
from ..dtypes import FLOAT64, INT32, WIDE, DType, HostArray
from ..graph.node import Node
from ..ops.array import Array, ArrayLike
from ..ops.checks import to_axis
from ..ops.conversion import to_node
from ..ops.elementwise import clip, floor, where
from ..ops.faults import refuse_where
from ..ops.manipulation import broadcast_arrays
from ..primitives.gather import take
from ..primitives.spline import spline_values
from ..primitives.strides import contiguous_strides
from ..primitives.views import reshape
from .arguments import Output, delivered, extended, output_dtype, pad_mode, truncated
from .windows import Window, weighted_sum

_MAX_ORDER = 5
_FARTHEST = 2**30
_NEARLY_HALF = 0.49999999999999994  # the least double that a half rounds up to 1
# Where no mirror or period continues an image, SciPy extends it by this much before filtering.
_EXTENSION = 12
_ENDLESS_MODES = ("nearest", "grid-constant")


def spline_filter(
    input: ArrayLike, order: int = 3, output: Output = None, mode: str = "mirror"
) -> Array:
    """The coefficients of the spline through the input, for use with `prefilter=False`."""
    x = to_node(input)
    return _coefficients(x, range(x.ndim), order, output, mode)


def spline_filter1d(
    input: ArrayLike, order: int = 3, axis: int = -1, output: Output = None, mode: str = "mirror"
) -> Array:
    """`spline_filter` along one axis."""
    x = to_node(input)
    return _coefficients(x, [to_axis("spline_filter1d", axis, x.ndim)], order, output, mode)


def _coefficients(x: Node, axes: Sequence[int], order: int, output: Output, mode: str) -> Array:
    is_double = x.dtype in WIDE and x.dtype.kind in "fc"
    usual = x.dtype if is_double else default_for("c" if x.dtype.kind == "c" else "f")
    dtype = output_dtype(output, usual)
    return delivered(truncated(Spline.of(order, mode, 0.0).fitted(x, axes, dtype), dtype), output)


def _spline_at(place: int, order: int) -> float:
    """The B-spline that is centred on zero."""
    ramps = (max(place + (order + 1) / 2 - k, 0) ** order for k in range(order + 2))
    total = sum((-1) ** k * math.comb(order + 1, k) * ramp for k, ramp in enumerate(ramps))
    return float(total / math.factorial(order))


@functools.cache
def _inverse_filter(order: int, is_double: bool) -> HostArray:
    """What undoes a spline's own smoothing. It decays so fast that a few taps are exact."""
    samples = [_spline_at(place, order) for place in range(-(order // 2), order // 2 + 1)]
    poles = np.roots(samples).real
    poles = poles[np.abs(poles) < 1]
    radius = math.ceil(math.log(2**-56 if is_double else 2**-27, np.abs(poles).max()))
    places = np.abs(np.arange(-radius, radius + 1))[:, None]
    residues = poles ** (order // 2 - 1) / np.polyval(np.polyder(samples), poles)
    return np.asarray((residues * poles**places).sum(1))


class Place(NamedTuple):
    """Coordinates along one axis."""

    knot: Array  # int32
    fraction: Array

    def is_within(self, size: int) -> Array:
        is_number = self.fraction >= 0
        return is_number & (self.knot >= 0) & (self.knot + (self.fraction != 0) < size)


class Spline(NamedTuple):
    order: int
    mode: str
    cval: Any

    @classmethod
    def of(cls, order: int, mode: str, cval: Any) -> "Spline":
        if not 0 <= operator.index(order) <= _MAX_ORDER:
            raise ValueError(f"a spline's order is 0 to {_MAX_ORDER}, not {order}")
        pad_mode(mode)
        return cls(operator.index(order), "reflect" if mode == "grid-mirror" else mode, cval)

    def fitted(self, x: Node, axes: Sequence[int], dtype: DType) -> Node:
        """The coefficients."""
        if self.order < 2:
            return x
        mode = {"reflect": "reflect", "nearest": "reflect", "grid-wrap": "wrap"}.get(self.mode)
        weights = _inverse_filter(self.order, dtype in WIDE or dtype.kind not in "fc")
        for axis in axes:
            window = Window.along(axis, x.ndim, weights.size, 0, mode or "mirror", 0.0)
            x = weighted_sum(x, weights, window, dtype)
        return x

    def place(self, coordinates: Array, dtype: DType) -> Place:
        """Once they are parted, coordinates lose no digits in the result's own dtype."""
        coordinates = clip(coordinates, -_FARTHEST, _FARTHEST)
        whole = floor(coordinates)
        knot = whole.astype(INT32)
        if self.mode not in (*_ENDLESS_MODES, "constant"):
            message = f"the mode {self.mode!r} needs coordinates within {_FARTHEST:,} of the input"
            knot = refuse_where(abs(knot) == _FARTHEST, knot, ValueError, message)
        if self.order == 0:
            return Place(knot, coordinates - whole)
        exact = coordinates.astype(FLOAT64) if dtype is FLOAT64 else coordinates
        return Place(knot, (exact - whole).astype(dtype))

    def sampled(self, x: Node, axis: int, places: Sequence[Place], prefilter: bool) -> Node:
        """The places' axes replace those of `x` from `axis` on, one for each place."""
        axes = range(axis, axis + len(places))
        margin = _EXTENSION * (prefilter and self.order > 1 and self.mode in _ENDLESS_MODES)
        if prefilter:
            x = self.fitted(_widened(x, axes, margin, self.mode, self.cval), axes, x.dtype)
        sizes, reach = [x.shape[each] for each in axes], 2 * self._overhang
        edges = "mirror" if self.mode in ("constant", "wrap") else self.mode
        x = _widened(x, axes, reach, edges, self.cval)
        strides = contiguous_strides(x.shape[axis : axes.stop])
        corner: Any = 0
        fractions = []
        for place, size, stride in zip(places, sizes, strides, strict=True):
            knot, fraction = self._folded(place.knot + margin, place.fraction, size)
            if self.order % 2 == 0:  # its knots lie between the elements
                is_late = fraction >= _NEARLY_HALF
                knot, fraction = knot + is_late, where(is_late, fraction - 0.5, fraction + 0.5)
            corner = corner + (knot + (reach - self.order // 2)) * stride
            fractions.append(fraction)
        if self.order == 0:
            return take(x, to_node(corner), axis, len(places))
        outer, inner = x.shape[:axis], x.shape[axes.stop :]
        grid = reshape(x, shape=(math.prod(outer), x.shape[axis] * strides[0], math.prod(inner)))
        rows = [to_node(each.ravel()) for each in broadcast_arrays(corner, *fractions)]
        values = spline_values(grid, *rows, orders=(self.order,) * len(places), strides=strides)
        return reshape(values, shape=(*outer, *corner.shape, *inner))

    @property
    def _overhang(self) -> int:
        """A place so far beyond an edge has no tap inside it."""
        return self.order // 2 + 2

    def _folded(self, knot: Array, fraction: Array, size: int) -> Place:
        """A place near the image that has the same value."""
        periods = {"mirror": 2 * size - 2, "reflect": 2 * size, "wrap": size - 1, "grid-wrap": size}
        if self.mode not in periods:
            return Place(clip(knot, -self._overhang - 1, size - 2 + self._overhang), fraction)
        period = max(periods[self.mode], 1)
        near = knot % period
        if self.mode == "wrap":  # the first element and the last lie in one place
            is_last = (near == 0) & (fraction == 0) & ((knot < 0) | (knot == size - 1))
            return Place(where(is_last, size - 1, near), fraction)
        if self.mode == "grid-wrap":
            return Place(near, fraction)
        is_mirror = self.mode == "mirror"
        is_back = near + ((knot < 0) & is_mirror) >= size
        near = where(is_back, period - 2 + is_mirror - near, near)
        return Place(near, where(is_back, 1 - fraction, fraction))


def _widened(x: Node, axes: range, width: int, mode: str, cval: Any) -> Node:
    paddings = tuple((width, width) if axis in axes else (0, 0) for axis in range(x.ndim))
    return extended(x, paddings, mode, cval)
