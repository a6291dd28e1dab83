"""Normalization layers."""

import operator

from ...dtypes import DType
from ...graph.node import Node
from ...primitives import binary, normalization
from ...primitives.lrn import lrn, lrn_gradient
from ..array import Array, ArrayLike
from ..checks import AxisLike
from ..precision import rounded, to_floats
from ..reduction.arguments import check_broadcasts_to, reduced_axes


def local_response_norm(
    x: ArrayLike, /, depth_radius: int = 5, bias: float = 1.0, alpha: float = 1.0, beta: float = 0.5
) -> Array:
    """x / (bias + alpha * s) ** beta, where s sums x ** 2 over nearby channels.

    Channels are the last axis, and the window reaches `depth_radius` of them to either side.
    """
    (node,), dtype = to_floats("local_response_norm", x)
    radius = operator.index(depth_radius)
    if node.ndim == 0:
        raise ValueError("local_response_norm needs a channel axis, but the shape is ()")
    if radius < 0:
        raise ValueError(f"local_response_norm: the radius cannot be negative, but is {radius}")
    result = lrn(node, radius=radius, bias=float(bias), alpha=float(alpha), beta=float(beta))
    return rounded(result, dtype)


def local_response_gradient(
    x: Array, y: Array, dy: Array, radius: int, bias: float, alpha: float, beta: float
) -> Array:
    nodes, dtype = to_floats("local_response_norm", x, y, dy)
    return rounded(lrn_gradient(*nodes, radius=radius, bias=bias, alpha=alpha, beta=beta), dtype)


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
    node, given, dtype = _operands("layer_norm", x, weight=weight, bias=bias)
    axes = reduced_axes("layer_norm", axis, node)
    result = normalization.standardize(node, axes=axes, eps=float(eps))
    if weight is not None:
        result = binary.multiply(result, given["weight"])
    if bias is not None:
        result = binary.add(result, given["bias"])
    return rounded(result, dtype)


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
    node, given, dtype = _operands(
        "batch_norm", x, mean=mean, variance=variance, weight=weight, bias=bias
    )
    parameters = given["mean"], given["variance"], given.get("weight", 1.0), given.get("bias", 0.0)
    return rounded(normalization.batch_norm(node, *parameters, float(eps)), dtype)


def _operands(
    operation: str, x: ArrayLike, **parameters: ArrayLike | None
) -> tuple[Node, dict[str, Node], DType]:
    """`x` and the parameters that were given, as `to_floats` leaves them."""
    given = {name: value for name, value in parameters.items() if value is not None}
    (node, *others), dtype = to_floats(operation, x, *given.values())
    nodes = dict(zip(given, others, strict=True))
    for name, parameter in nodes.items():
        check_broadcasts_to(operation, name, parameter, node)
    return node, nodes, dtype
