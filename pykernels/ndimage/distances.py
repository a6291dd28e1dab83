"""The exact Euclidean distance transform, one axis at a time."""

from ..defaults import default_float
from ..dtypes import BOOL, FLOAT32, FLOAT64, INT32, DType
from ..graph.node import Node
from ..ops.array import Array, ArrayLike
from ..ops.conversion import check_is_array, to_node
from ..ops.elementwise import minimum, sqrt, where
from ..ops.manipulation import stack
from ..primitives.envelope import lowest_parabola
from ..primitives.gather import take_along_axis
from ..primitives.reduction import MAX, MIN, scan
from ..primitives.unary import cast
from .arguments import Floats, coordinates, delivered, for_each

# The squared distance to nothing. That to any element can be added to it, and is far less.
_FAR = {INT32: 2**30, FLOAT32: 1e37, FLOAT64: 1e300}
_NOWHERE = 2**30
_MOST_STRETCH = 1e9


def distance_transform_edt(
    input: ArrayLike,
    sampling: Floats | None = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Array | None = None,
    indices: Array | None = None,
) -> Array | tuple[Array, Array] | None:
    """Each element's distance to the nearest zero, and on request that zero's coordinates.

    `sampling` is the spacing along each axis. What is written to `distances` or `indices` is
    not returned.
    """
    _check_outputs(return_distances, return_indices, distances, indices)
    x = Array(cast(to_node(input), BOOL))
    x = x if x.ndim else x.reshape(1)
    spacings = [float(s) for s in for_each("sampling", 1 if sampling is None else sampling, x.ndim)]
    unit = min(spacings)
    if not all(0 < spacing < _MOST_STRETCH * unit for spacing in spacings):
        raise ValueError(
            f"distance_transform_edt: the sampling must be positive, finite and within a factor "
            f"of {_MOST_STRETCH:g}, not {sampling}"
        )
    result = default_float() if distances is None else distances.dtype
    curvatures = [(spacing / unit) ** 2 for spacing in spacings]
    diagonal = sum(c * size**2 for c, size in zip(curvatures, x.shape, strict=True))
    working = FLOAT64 if return_indices or result is FLOAT64 else FLOAT32
    if diagonal < _FAR[INT32] and not any(c % 1 for c in curvatures):
        working, curvatures = INT32, [*map(int, curvatures)]
    squares, nearest = _transform(x, curvatures, working, return_indices)
    results = []
    if return_distances:
        lengths = sqrt(squares.astype(FLOAT64 if result is FLOAT64 else FLOAT32)) * unit
        results.append((delivered(to_node(lengths, result), distances), distances))
    if return_indices:
        results.append((delivered(to_node(stack(nearest)), indices), indices))
    fresh = [array for array, given in results if given is None]
    return (fresh[0], fresh[1]) if len(fresh) == 2 else fresh[0] if fresh else None


def _check_outputs(
    return_distances: bool, return_indices: bool, distances: Array | None, indices: Array | None
) -> None:
    if not (return_distances or return_indices):
        raise ValueError("distance_transform_edt needs return_distances or return_indices")
    for name, array, is_wanted, dtypes in (
        ("distances", distances, return_distances, (FLOAT32, FLOAT64)),
        ("indices", indices, return_indices, (INT32,)),
    ):
        if array is not None:
            check_is_array(f"{name}=", array)
            if not is_wanted or array.dtype not in dtypes:
                raise ValueError(
                    f"distance_transform_edt: {name} needs return_{name}=True, and an array of "
                    f"{' or '.join(map(str, dtypes))}"
                )


def _transform(
    x: Array, curvatures: list[float], dtype: DType, has_indices: bool
) -> tuple[Array, list[Array]]:
    """Squared distances, and the nearest zeros. The order of the axes decides between equals."""
    places = [coordinates(x.shape, axis) for axis in range(x.ndim)]
    longest = max(range(x.ndim), key=lambda axis: (x.shape[axis], axis))
    first = 0 if has_indices else longest  # a scan takes a long line better than a search

    def square(axis: int, other: Array | int) -> Array:
        gap = (places[axis] - other).astype(dtype)
        return gap * gap * curvatures[axis]

    own = places[first]
    before = Array(scan(to_node(where(x, -_NOWHERE, own)), reducer=MAX, axis=first))
    after = Array(scan(to_node(where(x, _NOWHERE, own)), reducer=MIN, axis=first, reverse=True))
    is_before = (before >= 0) & (own - before <= after - own)
    nearest = {first: where(is_before, before, after)}
    squares = where(nearest[first] == _NOWHERE, _FAR[dtype], square(first, nearest[first]))
    for axis in (each for each in range(x.ndim) if each != first):
        lowest = lowest_parabola(to_node(squares), to_node(curvatures[axis], dtype), axis=axis)
        total = _along(squares, lowest, axis) + square(axis, Array(lowest))
        squares = minimum(total, _FAR[dtype])
        nearest = {a: _along(each, lowest, axis) for a, each in nearest.items() if has_indices}
        nearest[axis] = Array(lowest)
    # With no zero at all, SciPy measures from the element before the first along axis 0.
    is_lost, corner = squares >= _FAR[dtype], [-1] + [0] * (x.ndim - 1)
    from_corner = sum(square(axis, place) for axis, place in enumerate(corner))
    return where(is_lost, from_corner, squares), [
        where(is_lost, corner[axis], each) for axis, each in nearest.items()
    ]


def _along(x: Array, places: Node, axis: int) -> Array:
    return Array(take_along_axis(to_node(x), places, axis=axis))
