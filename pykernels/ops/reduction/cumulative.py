"""Running sums and products.

They are grouped in blocks, so float results differ from NumPy's, which go one by one, by rounding.
As there, a total never moves against the element that it takes in. Products are scaled on the way,
so no block's own can overflow.
"""

from collections.abc import Callable

import numpy.typing as npt

from ...primitives.core import constant
from ...primitives.reduction import SUM, product_for, scan
from ...primitives.strides import with_size
from ..array import Array, ArrayLike
from ..conversion import asarray, to_node_and_axis, unrounded
from ..manipulation.joining import concatenate
from ..promotion import Out, deliver, into
from .arguments import accumulated, dtype_for


def cumsum(
    x: ArrayLike, /, axis: int | None = None, dtype: npt.DTypeLike | None = None, out: Out = None
) -> Array:
    """Running sums along an axis, or of the flattened array. The dtype is as for `sum`."""
    node, axis = to_node_and_axis("cumsum", unrounded(x, dtype), axis)
    node = accumulated(node, dtype, out)
    return deliver(scan(node, reducer=SUM, axis=axis), out)


def cumprod(
    x: ArrayLike, /, axis: int | None = None, dtype: npt.DTypeLike | None = None, out: Out = None
) -> Array:
    """Running products along an axis, or of the flattened array. The dtype is as for `prod`."""
    node, axis = to_node_and_axis("cumprod", unrounded(x, dtype), axis)
    node = accumulated(node, dtype, out)
    return deliver(scan(node, reducer=product_for(node.dtype), axis=axis), out)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    out: Out = None,
    axis: int | None = None,
    dtype: npt.DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """As `cumsum`, but several axes need an `axis`, and `include_initial` puts a 0 first."""
    first = 0 if include_initial else None
    return _cumulative("cumulative_sum", cumsum, x, axis, dtype, out, first)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    out: Out = None,
    axis: int | None = None,
    dtype: npt.DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """As `cumprod`, but several axes need an `axis`, and `include_initial` puts a 1 first."""
    first = 1 if include_initial else None
    return _cumulative("cumulative_prod", cumprod, x, axis, dtype, out, first)


def running(x: Array, axis: int, *, is_product: bool, exclusive: bool, reverse: bool) -> Array:
    """Sums or products that may leave out each element's own, and start from the end."""
    node, reducer = x._node, product_for(x.dtype) if is_product else SUM
    return Array(scan(node, reducer=reducer, axis=axis, exclusive=exclusive, reverse=reverse))


def _cumulative(
    operation: str,
    function: Callable[..., Array],
    x: ArrayLike,
    axis: int | None,
    dtype: npt.DTypeLike | None,
    out: Out,
    initial: int | None,
) -> Array:
    x = asarray(unrounded(x, dtype))
    if axis is None and x.ndim > 1:
        raise ValueError(f"{operation} needs an axis for an array of shape {x.shape}")
    node, axis = to_node_and_axis(operation, x, axis)
    totals = function(Array(node), axis, dtype_for(x, dtype, out))
    if initial is not None:
        first = constant(initial, with_size(node.shape, axis, 1), totals.dtype)
        totals = concatenate([Array(first), totals], axis=axis)
    return into(out, totals)
