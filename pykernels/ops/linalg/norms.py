"""The sizes of vectors and matrices."""

import math

from numpy.linalg import LinAlgError

from ...dtypes import Shape, real_part
from ...graph.node import Node
from ...primitives.factorization import identity_like, solve
from ...primitives.statistics import ROOT_MEAN_SQUARE, average
from ...primitives.tape import with_gradient
from ..array import Array, ArrayLike
from ..checks import AxisLike, to_axes
from ..conversion import asarray
from ..elementwise import isinf, isnan, where
from ..manipulation.shaping import expand_dims, moveaxis, squeeze, with_min_rank
from ..precision import inexact_dtype, rounded, widened
from ..reduction.basic import any, max, min, sum
from .arguments import to_matrices, to_square, to_working
from .spectra import svdvals


def vector_norm(
    x: ArrayLike, /, *, axis: AxisLike = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """sum(abs(x) ** ord) ** (1 / ord), over any axes.

    An `ord` of inf or -inf gives the largest or smallest magnitude, and 0 counts what is not zero.
    """
    if isinstance(ord, str):
        raise ValueError(f"a vector norm's order is a number, not {ord!r}")
    x, dtype = to_working(asarray(x))
    result = _vector_norm(x, to_axes("vector_norm", axis, x.ndim), keepdims, ord)
    return rounded(result, real_part(dtype))


def _vector_norm(x: Array, axes: Shape, keepdims: bool, ord: float) -> Array:
    if ord == 2:
        return Array(average(x._node, axes, 1, reducer=ROOT_MEAN_SQUARE, keepdims=bool(keepdims)))
    sizes = abs(x)
    if ord == math.inf:
        return max(sizes, axes, keepdims=keepdims, initial=0)
    if ord == -math.inf:
        return min(sizes, axes, keepdims=keepdims)
    if ord == 0:
        return sum(sizes != 0, axes, keepdims=keepdims)
    if ord == 1:
        return sum(sizes, axes, keepdims=keepdims)
    result = Array(_power_norm(sizes._node, axes=axes, order=ord)[0])
    return result if keepdims else squeeze(result, axes).copy()


def _power_norm_gradient(
    position: int, dy: list[Node], y: list[Node], node: Node, *, axes: Shape, order: float
) -> Node:
    """As in PyTorch, an element of 0 has none, and nor has any where the norm is 0."""
    sizes, norms = Array(node), Array(y[0])
    is_flat = (sizes == 0) | (norms == 0)
    is_settled = is_flat | (isinf(sizes) & isinf(norms))
    ratios = where(is_settled, 1, sizes) / where(is_settled, 1, norms)
    return where(is_flat, 0, Array(dy[0]) * ratios ** (order - 1))._node


@with_gradient(_power_norm_gradient)
def _power_norm(node: Node, *, axes: Shape, order: float) -> list[Node]:
    """In units of the element whose power is the largest, so that none leaves the range."""
    sizes = Array(node)
    extreme, initial = (max, 0) if order > 0 else (min, math.inf)
    unit = extreme(sizes, axes, keepdims=True, initial=initial)
    unit = where((unit == 0) | isinf(unit), 1, unit)
    return [(sum((sizes / unit) ** order, axes, keepdims=True) ** (1 / order) * unit)._node]


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: float | str = "fro") -> Array:
    """The norm of each matrix in the last two axes.

    | `ord` | The norm |
    |---|---|
    | "fro" | the root of the sum of squared magnitudes |
    | 1, -1 | the largest or smallest sum of a column's magnitudes |
    | inf, -inf | the same, of a row's |
    | 2, -2, "nuc" | the largest, smallest or sum of `svdvals` |
    """
    x = with_min_rank("matrix_norm", x, 2)
    dtype = real_part(inexact_dtype(x.dtype))
    if ord in ("fro", "f"):
        return vector_norm(x, axis=(-2, -1), keepdims=keepdims)
    if ord in (2, -2, "nuc"):
        sizes = svdvals(widened(x))
    elif ord in (1, -1, math.inf, -math.inf):
        sizes = vector_norm(widened(x), axis=-2 if ord in (1, -1) else -1, ord=1)
    else:
        raise ValueError(
            f"a matrix norm's order is 'fro', 'nuc', or plus or minus 1, 2 or inf, not {ord!r}"
        )
    order = 1 if isinstance(ord, str) else ord * math.inf
    result = rounded(vector_norm(sizes, axis=-1, ord=order), dtype)
    return result[..., None, None] if keepdims else result


def norm(
    x: ArrayLike, /, ord: float | str | None = None, axis: AxisLike = None, keepdims: bool = False
) -> Array:
    """`vector_norm` over one axis, or `matrix_norm` over two. With no `ord`, any axes will do."""
    x = asarray(x)
    axes = to_axes("norm", axis, x.ndim)
    if ord is None:
        return vector_norm(x, axis=axes, keepdims=keepdims)
    if len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)  # type: ignore[arg-type]
    if len(axes) != 2:
        raise ValueError(f"norm with an order takes one or two axes, not axes {axes} of {x.shape}")
    result = matrix_norm(moveaxis(x, axes, (-2, -1)), ord=ord)
    return expand_dims(result, axes) if keepdims else result


def cond(x: ArrayLike, /, p: float | str | None = None) -> Array:
    """Each matrix's norm of order `p`, or 2, times its inverse's. It is infinite if singular."""
    x, dtype = to_working(to_matrices("cond", x))
    if 0 in x.shape[-2:]:
        raise LinAlgError(f"cond is not defined for empty matrices, of shape {x.shape}")
    if p in (None, 2, -2):
        s = svdvals(x)
        ratios = s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]
    else:
        inverse, _ = solve(to_square("cond", x)._node, identity_like(x._node))
        ratios = matrix_norm(x, ord=p) * matrix_norm(Array(inverse), ord=p)
    is_singular = isnan(ratios) & ~any(isnan(x), (-2, -1))
    return rounded(where(is_singular, math.inf, ratios), real_part(dtype))
