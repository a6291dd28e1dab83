"""The sizes of vectors and matrices."""

import math

from ...dtypes import FLOAT32
from ..array import Array, ArrayLike
from ..checks import AxisLike, to_axes
from ..conversion import astype, to_inexact
from ..elementwise import sqrt, square
from ..manipulation.shaping import expand_dims, moveaxis, with_min_rank
from ..reduction.basic import max, min, sum
from .on_host import svdvals


def vector_norm(
    x: ArrayLike, /, *, axis: AxisLike = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """sum(abs(x) ** ord) ** (1 / ord), over any axes.

    An `ord` of inf or -inf gives the largest or smallest magnitude, and 0 counts what is not zero.
    """
    if isinstance(ord, str):
        raise ValueError(f"a vector norm's order is a number, not {ord!r}")
    sizes = abs(to_inexact(x))
    axes = to_axes("vector_norm", axis, sizes.ndim)
    if ord == math.inf:
        return max(sizes, axes, keepdims=keepdims, initial=0)
    if ord == -math.inf:
        return min(sizes, axes, keepdims=keepdims)
    if ord == 0:
        return astype(sum(sizes != 0, axes, keepdims=keepdims), FLOAT32)
    if ord == 1:
        return sum(sizes, axes, keepdims=keepdims)
    if ord == 2:
        return sqrt(sum(square(sizes), axes, keepdims=keepdims))
    return sum(sizes**ord, axes, keepdims=keepdims) ** (1 / ord)


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: float | str = "fro") -> Array:
    """The norm of each matrix in the last two axes.

    | `ord` | The norm |
    |---|---|
    | "fro" | the root of the sum of squared magnitudes |
    | 1, -1 | the largest or smallest sum of a column's magnitudes |
    | inf, -inf | the same, of a row's |
    | 2, -2, "nuc" | the largest, smallest or sum of `svdvals`, which reads back |
    """
    x = with_min_rank("matrix_norm", x, 2)
    if ord in ("fro", "f"):
        return vector_norm(x, axis=(-2, -1), keepdims=keepdims)
    if ord in (2, -2, "nuc"):
        sizes = svdvals(x)
    elif ord in (1, -1, math.inf, -math.inf):
        sizes = vector_norm(x, axis=-2 if ord in (1, -1) else -1, ord=1)
    else:
        raise ValueError(
            f"a matrix norm's order is 'fro', 'nuc', or plus or minus 1, 2 or inf, not {ord!r}"
        )
    order = 1 if isinstance(ord, str) else ord * math.inf
    result = vector_norm(sizes, axis=-1, ord=order)
    return result[..., None, None] if keepdims else result


def norm(
    x: ArrayLike, /, ord: float | str | None = None, axis: AxisLike = None, keepdims: bool = False
) -> Array:
    """`vector_norm` over one axis, or `matrix_norm` over two. With no `ord`, any axes will do."""
    x = to_inexact(x)
    axes = to_axes("norm", axis, x.ndim)
    if ord is None:
        return vector_norm(x, axis=axes, keepdims=keepdims)
    if len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)  # type: ignore[arg-type]
    if len(axes) != 2:
        raise ValueError(f"norm with an order takes one or two axes, not axes {axes} of {x.shape}")
    result = matrix_norm(moveaxis(x, axes, (-2, -1)), ord=ord)
    return expand_dims(result, axes) if keepdims else result
