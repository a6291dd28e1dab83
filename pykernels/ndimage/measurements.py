"""Measurements of labelled regions."""

import operator
from typing import Any

import numpy as np

from ..defaults import default_float
from ..dtypes import BOOL, FLOAT32, FLOAT64, INT32, INT64, UINT8, UINT64, DType, complex_for
from ..ops.array import Array, ArrayLike
from ..ops.conversion import asarray, to_node, to_real
from ..ops.creation import full, ones, zeros
from ..ops.elementwise import sqrt, where
from ..ops.manipulation import broadcast_arrays, stack
from ..ops.ordering import searchsorted, sort
from ..primitives.gather import take
from ..primitives.scatter import scatter
from .arguments import coordinates, working_float


def sum_labels(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """The sum over the region of each label in `index`, in the shape of `index`.

    Without an index, all positive labels make one region. Without labels, the whole input does.
    """
    regions = _Regions(input, labels, index)
    (sums,) = regions.sums(_unwrapping(regions.values) if regions.are_several else regions.values)
    return regions.by_index(sums.astype(regions.float_dtype) if regions.are_several else sums)


def mean(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """The mean over each region, or NaN for a label that is absent. See `sum_labels`."""
    regions = _Regions(input, labels, index)
    (means,) = regions.means(_unwrapping(regions.values))
    return regions.by_index(means.astype(regions.float_dtype))


def variance(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """The mean squared distance from each region's mean. See `sum_labels`."""
    regions = _Regions(Array(to_real("variance", input)), labels, index)
    values = regions.values.astype(working_float(to_node(regions.values), regions.float_dtype))
    (centres,) = regions.means(values)
    gaps = values - _taken(centres, regions.slots) if centres.size else values
    squares, drift = regions.means(gaps * gaps, gaps)  # the drift is from rounding the centres
    return regions.by_index(abs(squares - drift * drift).astype(regions.float_dtype))


def standard_deviation(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """The root of each region's variance. See `sum_labels`."""
    return sqrt(variance(input, labels, index))


def minimum(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """The least value in each region, or 0 for a label that is absent. See `sum_labels`."""
    return _extreme("min", Array(to_real("minimum", input)), labels, index)


def maximum(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """The greatest value in each region, or 0 for a label that is absent. See `sum_labels`."""
    return _extreme("max", Array(to_real("maximum", input)), labels, index)


def center_of_mass(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array | tuple[Array, ...]:
    """Each region's mean coordinates, weighted by the input. See `sum_labels`.

    One region gives a tuple of scalars, and several give an array with a row for each.
    """
    regions = _Regions(input, labels, index)
    dtype, shape = regions.float_dtype, regions.values.shape
    masses = regions.values.astype(dtype)
    moments = [masses * coordinates(shape, axis).astype(dtype) for axis in range(len(shape))]
    total, *sums = regions.sums(masses, *moments)
    centres = [regions.by_index(each / total) for each in sums]
    return stack(centres, axis=-1) if regions.are_several else tuple(centres)


def find_objects(input: ArrayLike, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """The slices that bound each label from 1 on, or None for one that is absent. It reads back."""
    labels = asarray(input)
    if labels.dtype.kind not in "biu":
        raise TypeError(f"find_objects takes integer labels, not {labels.dtype}")
    count = operator.index(max_label) if max_label > 0 else int(labels.max())
    if count < 1 or not labels.ndim:
        return [() if each == labels.item() else None for each in range(1, count + 1)]
    regions = _Regions(labels, labels, np.arange(1, count + 1))
    places = stack(
        broadcast_arrays(*(coordinates(labels.shape, a) for a in range(labels.ndim))), -1
    )
    # The least of the negated places gives the greatest, so one scatter finds both ends.
    ends = stack([places, -1 - places], -2).reshape(labels.size, 2 * labels.ndim)
    least = regions.combined(ends, "min", np.iinfo(INT32).max).reshape(count, 2, labels.ndim)
    return [
        tuple(slice(start, -end) for start, end in zip(*pair, strict=True))
        if pair[1][0] < 0
        else None
        for pair in least.tolist()
    ]


def _extreme(combine: str, x: Array, labels: ArrayLike | None, index: ArrayLike | None) -> Array:
    regions = _Regions(x.astype(UINT8) if x.dtype is BOOL else x, labels, index)
    values = regions.values
    limits: Any = (-np.inf, np.inf)
    if values.dtype.kind != "f":
        limits = np.iinfo(values.dtype).min, np.iinfo(values.dtype).max
    found = regions.combined(values.reshape(values.size, 1), combine, limits[combine == "min"])
    return regions.by_index(where(regions.counts() > 0, found[:, 0], 0).astype(x.dtype))


def _unwrapping(x: Array) -> Array:
    """For a sum that becomes a float. Integers of 64 bits have none wider to be added in."""
    return x.astype(FLOAT64) if x.dtype in (INT64, UINT64) else x


def _taken(values: Array, places: Array) -> Array:
    return Array(take(to_node(values), to_node(places, INT32), 0))


class _Regions:
    """Gives each wanted label a slot. Elements with any other label get one past the last."""

    def __init__(self, input: ArrayLike, labels: ArrayLike | None, index: ArrayLike | None) -> None:
        values = asarray(input)
        self.values, marks = broadcast_arrays(values, asarray(1 if labels is None else labels))
        wanted = None if labels is None or index is None else asarray(index)
        self.are_several = wanted is not None and wanted.ndim > 0
        self.float_dtype = _float_for(values.dtype)
        if wanted is None or not self.are_several:
            self._count, self._order = 1, zeros((), INT32)
            self.slots = (~(marks > 0 if wanted is None else marks == wanted)).astype(INT32)
            return
        ordered = sort(wanted.ravel())
        self._count, self._order = wanted.size, searchsorted(ordered, wanted)
        places = searchsorted(ordered, marks).astype(INT32)
        is_wanted = _taken(ordered, places) == marks if wanted.size else False
        self.slots = where(is_wanted, places, wanted.size)

    def combined(self, rows: Array, combine: str, start: float) -> Array:
        """For each slot, its elements' rows."""
        base = full((self._count, rows.shape[1]), start, rows.dtype)
        if not (base.size and rows.size):
            return base
        nodes = map(to_node, (base, self.slots.ravel(), rows))
        return Array(scatter(*nodes, combine=combine))

    def sums(self, *arrays: Array) -> list[Array]:
        """For arrays of one dtype. Those of integers are exact."""
        dtype = arrays[0].dtype
        wider = {"b": INT64, "i": INT64, "u": UINT64}.get(dtype.kind, _float_for(dtype))
        if self._count == 1:
            kept = (where(self.slots == 0, each.astype(wider), 0) for each in arrays)
            return [each.sum().reshape(1) for each in kept]
        rows = stack([each.ravel() for each in arrays], axis=-1).astype(wider)
        return list(self.combined(rows, "add", 0).T)

    def counts(self) -> Array:
        return self.sums(ones(self.values.shape, INT32))[0]

    def means(self, *arrays: Array) -> list[Array]:
        counts = self.counts()
        return [each.astype(_float_for(each.dtype)) / counts for each in self.sums(*arrays)]

    def by_index(self, by_slot: Array) -> Array:
        return _taken(by_slot, self._order)


def _float_for(dtype: DType) -> DType:
    if dtype.kind == "c":
        return dtype if default_float() is FLOAT32 else complex_for(FLOAT64)
    return FLOAT64 if dtype is FLOAT64 else default_float()
