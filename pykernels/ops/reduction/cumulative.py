"""Running sums and products.

They are grouped in blocks, so float results differ from NumPy's, which go one by one, by rounding.
"""

import numpy.typing as npt

from ...graph.node import Node
from ...kernels import views
from ...kernels.reduction.reducers import PROD, SUM
from ...kernels.reduction.scan import scan
from ..array import Array, ArrayLike
from ..checks import to_axis
from ..conversion import to_node
from .arguments import accumulated, check_sum_fits


def _along(operation: str, x: ArrayLike, axis: int | None) -> tuple[Node, int]:
    node = to_node(x)
    if axis is None or node.ndim == 0:
        node = views.reshape(node, shape=(node.size,))
    return node, 0 if axis is None else to_axis(operation, axis, node.ndim)


def cumsum(x: ArrayLike, /, axis: int | None = None, dtype: npt.DTypeLike | None = None) -> Array:
    """Running sums along an axis, or of the flattened array. The dtype is as for `sum`."""
    node, axis = _along("cumsum", x, axis)
    check_sum_fits("cumsum", node, (axis,), dtype)
    node = accumulated(node, dtype)
    return Array(scan(node, reducer=SUM[node.dtype], axis=axis))


def cumprod(x: ArrayLike, /, axis: int | None = None, dtype: npt.DTypeLike | None = None) -> Array:
    """Running products along an axis, or of the flattened array. The dtype is as for `prod`."""
    node, axis = _along("cumprod", x, axis)
    node = accumulated(node, dtype)
    return Array(scan(node, reducer=PROD[node.dtype], axis=axis))
