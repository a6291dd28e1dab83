"""Products of arrays of any rank."""

import operator
from collections.abc import Iterable, Sequence

import numpy.typing as npt

from ...primitives import binary, views
from ..array import Array, ArrayLike
from ..checks import ShapeLike, to_axes
from ..conversion import unrounded
from ..elementwise.arithmetic import multiply
from ..manipulation.diagonals import diagonal
from ..manipulation.shaping import ravel, with_min_rank
from ..precision import promoted
from ..promotion import Out, into
from ..reduction.basic import sum
from .contraction import Labelled, contract
from .matrices import matmul


def dot(a: ArrayLike, b: ArrayLike, /, out: Out = None) -> Array:
    """The sum of products over the last axis of `a` and the second-last, or only, axis of `b`."""
    a, b = promoted(a, b)
    left, right = a.shape, b.shape
    if not left or not right:
        return into(out, multiply(a, b))
    if len(right) <= 2 and left[-1] == right[0]:
        return into(out, matmul(a, b))
    return into(out, _sum_over("dot", a, b, -1, max(b.ndim - 2, 0)))


def inner(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The sum of products over the last axis of each."""
    a, b = promoted(a, b)
    return _sum_over("inner", a, b, -1, -1) if a.ndim and b.ndim else multiply(a, b)


def outer(a: ArrayLike, b: ArrayLike, /, out: Out = None) -> Array:
    """The matrix of every element of `a` times every element of `b`."""
    a, b = promoted(a, b)
    return into(out, multiply(ravel(a)[:, None], ravel(b)))


def tensordot(a: ArrayLike, b: ArrayLike, /, axes: int | Sequence[ShapeLike] = 2) -> Array:
    """The sum of products over pairs of axes.

    `axes` lists those of `a` and those of `b`. A number pairs that many last axes of `a` with as
    many first axes of `b`.
    """
    a, b = promoted(a, b)
    if not isinstance(axes, Iterable):
        count = operator.index(axes)
        if not 0 <= count <= min(a.ndim, b.ndim):
            raise ValueError(f"tensordot cannot pair {count} axes of {a.shape} and {b.shape}")
        axes = range(-count, 0), range(count)
    if len(axes) != 2:
        raise ValueError(f"tensordot: axes is a number, or the axes of each array, not {axes}")
    return _sum_over("tensordot", a, b, *axes)


def _sum_over(operation: str, a: Array, b: Array, a_axes: ShapeLike, b_axes: ShapeLike) -> Array:
    left, right = to_axes(operation, a_axes, a.ndim), to_axes(operation, b_axes, b.ndim)
    if [a.shape[axis] for axis in left] != [b.shape[axis] for axis in right]:
        raise ValueError(
            f"{operation}: shapes {a.shape} and {b.shape} do not align; the first's axes {left} "
            f"must have the sizes of the second's axes {right}"
        )
    partners = dict(zip(right, left, strict=True))
    labels = [partners.get(axis, a.ndim + axis) for axis in range(b.ndim)]
    wanted = set(range(a.ndim + b.ndim)).difference(left)
    return contract(Labelled(a, range(a.ndim)), Labelled(b, labels), wanted).array


def kron(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The Kronecker product: a block for each element of `a`, which holds it times `b`."""
    left, right = (x._node for x in promoted(a, b))
    rank = max(left.ndim, right.ndim)
    blocks, block = ((1,) * (rank - x.ndim) + x.shape for x in (left, right))
    product = binary.multiply(
        views.reshape(left, shape=tuple(n for size in blocks for n in (size, 1))),
        views.reshape(right, shape=tuple(n for size in block for n in (1, size))),
    )
    return Array(views.reshape(product, shape=tuple(map(operator.mul, blocks, block))))


def trace(
    x: ArrayLike,
    /,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: npt.DTypeLike | None = None,
    out: Out = None,
) -> Array:
    """The sum along a diagonal in the plane of two axes."""
    matrices = with_min_rank("trace", unrounded(x, dtype), 2)
    return sum(diagonal(matrices, offset, axis1, axis2), -1, dtype, out)
