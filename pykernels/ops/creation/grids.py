"""Coordinate grids, and matrices that are defined by their diagonals."""

import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy.typing as npt

from ...defaults import requested
from ...dtypes import INT64, Shape
from ...graph.node import Node
from ...primitives import comparison, views
from ...primitives.sequences import diagonals, integer_sequence
from ...primitives.unary import cast
from ..array import Array, ArrayLike
from ..checks import ShapeLike, check_choice, check_device, to_shape
from ..conversion import to_node
from ..orders import laid_out
from .filled import dtype_or

_Result = TypeVar("_Result")


def _diagonals_from(shape: Shape, k: int) -> tuple[Node, int]:
    """Each element's diagonal, and k brought into a range where it fits an int32."""
    return diagonals(shape=shape), min(max(operator.index(k), -shape[-2]), shape[-1])


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: npt.DTypeLike | None = None,
    order: str = "C",
    *,
    device: str | None = None,
) -> Array:
    """An N by M matrix with ones on diagonal k, which counts upwards from the main one."""
    check_device("eye", device)
    shape = to_shape("eye", (N, N if M is None else M))
    ones = Array(cast(comparison.equal(*_diagonals_from(shape, k)), requested(dtype)))
    return laid_out("eye", ones, order)


def identity(n: int, dtype: npt.DTypeLike | None = None) -> Array:
    """The n by n identity matrix."""
    return eye(n, dtype=dtype)


def tri(N: int, M: int | None = None, k: int = 0, dtype: npt.DTypeLike | None = None) -> Array:
    """An N by M matrix with ones on and below diagonal k."""
    shape = to_shape("tri", (N, N if M is None else M))
    return Array(cast(comparison.less_equal(*_diagonals_from(shape, k)), requested(dtype)))


def _as_matrices(operation: str, x: ArrayLike) -> Node:
    node = to_node(x)
    if node.ndim == 0:
        raise ValueError(f"{operation} needs an array with at least one axis")
    return views.broadcast(node, shape=node.shape * 2) if node.ndim == 1 else node


def tril(x: ArrayLike, /, k: int = 0) -> Array:
    """Each matrix in the last two axes, with zeros above diagonal k."""
    node = _as_matrices("tril", x)
    return Array(comparison.select(comparison.less_equal(*_diagonals_from(node.shape, k)), node, 0))


def triu(x: ArrayLike, /, k: int = 0) -> Array:
    """Each matrix in the last two axes, with zeros below diagonal k."""
    node = _as_matrices("triu", x)
    return Array(comparison.select(comparison.less(*_diagonals_from(node.shape, k)), 0, node))


def _along_axis(x: Node, axis: int, rank: int) -> Node:
    return views.reshape(x, shape=(1,) * axis + (x.size,) + (1,) * (rank - axis - 1))


def meshgrid(*arrays: ArrayLike, sparse: bool = False, indexing: str = "xy") -> tuple[Array, ...]:
    """Coordinate arrays from coordinate vectors. "xy" indexing swaps the first two axes."""
    check_choice("meshgrid", "indexing", indexing, ("xy", "ij"))
    vectors = [to_node(x) for x in arrays]
    axes = list(range(len(vectors)))
    if indexing == "xy" and len(axes) > 1:
        axes[:2] = 1, 0
    shape = tuple(vectors[axis].size for axis in axes)
    grids = [_along_axis(x, axis, len(axes)) for x, axis in zip(vectors, axes, strict=True)]
    return tuple(Array(grid if sparse else views.broadcast(grid, shape=shape)) for grid in grids)


def _coordinates(shape: Shape, dtype: npt.DTypeLike | None, sparse: bool) -> tuple[Array, ...]:
    vectors = (Array(cast(integer_sequence(size=size), dtype_or(dtype, INT64))) for size in shape)
    return meshgrid(*vectors, sparse=sparse, indexing="ij")


def indices(
    dimensions: ShapeLike, dtype: npt.DTypeLike | None = None, sparse: bool = False
) -> Array | tuple[Array, ...]:
    """Each element's coordinates, stacked on a first axis; if `sparse`, a tuple that broadcasts."""
    shape = to_shape("indices", dimensions)
    grids = _coordinates(shape, dtype, sparse=True)
    if sparse:
        return grids
    axes = _along_axis(integer_sequence(size=len(shape)), 0, len(shape) + 1)
    result = cast(axes, dtype_or(dtype, INT64))
    for axis, grid in enumerate(grids):
        result = comparison.select(comparison.equal(axes, axis), grid._node, result)
    return Array(result)


def fromfunction(
    function: Callable[..., _Result],
    shape: ShapeLike,
    *,
    dtype: npt.DTypeLike = float,
    **kwargs: Any,
) -> _Result:
    """`function(i, j, ..., **kwargs)`, where each argument is an array of coordinates."""
    return function(*_coordinates(to_shape("fromfunction", shape), dtype, sparse=False), **kwargs)
