"""Normalization layers."""

import operator

from ...dtypes import COMPLEX64, FLOAT32
from ...kernels.lrn import lrn
from ...kernels.unary import cast
from ..array import Array, ArrayLike
from ..conversion import to_node


def local_response_norm(
    x: ArrayLike, /, depth_radius: int = 5, bias: float = 1.0, alpha: float = 1.0, beta: float = 0.5
) -> Array:
    """x / (bias + alpha * s) ** beta, where s sums x ** 2 over nearby channels.

    Channels are the last axis, and the window reaches `depth_radius` of them to either side.
    """
    node, radius = to_node(x), operator.index(depth_radius)
    if node.ndim == 0:
        raise ValueError("local_response_norm needs a channel axis, but the shape is ()")
    if node.dtype == COMPLEX64:
        raise TypeError("local_response_norm takes real numbers, not complex64")
    if radius < 0:
        raise ValueError(f"local_response_norm: the radius cannot be negative, but is {radius}")
    node = cast(node, FLOAT32)
    return Array(lrn(node, radius=radius, bias=float(bias), alpha=float(alpha), beta=float(beta)))
