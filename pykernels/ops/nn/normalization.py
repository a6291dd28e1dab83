"""Normalization layers."""

import operator

from ...dtypes import FLOAT32
from ...graph.node import Node
from ...primitives import binary, normalization
from ...primitives.lrn import lrn, lrn_gradient
from ..array import Array, ArrayLike
from ..checks import AxisLike
from ..conversion import to_float, to_node
from ..reduction.arguments import check_broadcasts_to, reduced_axes


def local_response_norm(
    x: ArrayLike, /, depth_radius: int = 5, bias: float = 1.0, alpha: float = 1.0, beta: float = 0.5
) -> Array:
    """x / (bias + alpha * s) ** beta, where s sums x ** 2 over nearby channels.

    Channels are the last axis, and the window reaches `depth_radius` of them to either side.
    """
    node, radius = to_float("local_response_norm", x), operator.index(depth_radius)
    if node.ndim == 0:
        raise ValueError("local_response_norm needs a channel axis, but the shape is ()")
    if radius < 0:
        raise ValueError(f"local_response_norm: the radius cannot be negative, but is {radius}")
    return Array(lrn(node, radius=radius, bias=float(bias), alpha=float(alpha), beta=float(beta)))


def local_response_gradient(
    x: Array, y: Array, dy: Array, radius: int, bias: float, alpha: float, beta: float
) -> Array:
    nodes = (to_node(each, FLOAT32) for each in (x, y, dy))
    return Array(lrn_gradient(*nodes, radius=radius, bias=bias, alpha=alpha, beta=beta))


def layer_norm(
    x: ArrayLike,
    /,
    weight: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    *,
    axis: AxisLike = -1,
    eps: float = 1e-5,
) -> Array:
    """(x - mean) / sqrt(variance + eps) * weight + bias, with the statistics taken along `axis`.

    `weight` and `bias` broadcast against `x`. The last axes are the fastest.
    """
    node = to_float("layer_norm", x)
    axes = reduced_axes("layer_norm", axis, node)
    result = normalization.standardize(node, axes=axes, eps=float(eps))
    if weight is not None:
        result = binary.multiply(result, _parameter("layer_norm", "weight", weight, node))
    if bias is not None:
        result = binary.add(result, _parameter("layer_norm", "bias", bias, node))
    return Array(result)


def batch_norm(
    x: ArrayLike,
    /,
    mean: ArrayLike,
    variance: ArrayLike,
    weight: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    *,
    eps: float = 1e-5,
) -> Array:
    """(x - mean) / sqrt(variance + eps) * weight + bias, with given statistics, as in inference.

    All broadcast against `x`, so vectors apply to its last axis, the channels.
    """
    node = to_float("batch_norm", x)
    parameters = (
        _parameter("batch_norm", "mean", mean, node),
        _parameter("batch_norm", "variance", variance, node),
        1.0 if weight is None else _parameter("batch_norm", "weight", weight, node),
        0.0 if bias is None else _parameter("batch_norm", "bias", bias, node),
    )
    return Array(normalization.batch_norm(node, *parameters, float(eps)))


def _parameter(operation: str, name: str, value: ArrayLike, x: Node) -> Node:
    node = to_float(operation, value)
    check_broadcasts_to(operation, name, node, x)
    return node
