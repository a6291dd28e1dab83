"""Normalization kernels."""

from ..ops import nn
from ..ops.array import Array
from ..ops.nn.normalization import local_response_gradient
from .registry import builtin, check_rank


@builtin("LRN")
def lrn(
    x: Array, *, depth_radius: int = 5, bias: float = 1.0, alpha: float = 1.0, beta: float = 0.5
) -> Array:
    check_rank("LRN", "x", x, 4)
    return nn.local_response_norm(x, depth_radius, bias, alpha, beta)


@builtin("LRNGrad")
def lrn_grad(
    x: Array,
    y: Array,
    dy: Array,
    *,
    depth_radius: int = 5,
    bias: float = 1.0,
    alpha: float = 1.0,
    beta: float = 0.5,
) -> Array:
    check_rank("LRNGrad", "x", x, 4)
    if not x.shape == y.shape == dy.shape:
        raise ValueError(
            f"LRNGrad: x, y and dy must have one shape, not {x.shape}, {y.shape} and {dy.shape}"
        )
    if depth_radius < 0:
        raise ValueError(f"LRNGrad: depthRadius cannot be negative, but is {depth_radius}")
    return local_response_gradient(x, y, dy, depth_radius, bias, alpha, beta)


@builtin("FusedBatchNorm")
def fused_batch_norm(
    x: Array,
    mean: Array,
    variance: Array,
    scale: Array | None = None,
    offset: Array | None = None,
    *,
    variance_epsilon: float = 0.001,
) -> Array:
    return nn.batch_norm(x, mean, variance, scale, offset, eps=variance_epsilon)


@builtin("Softmax")
def softmax(logits: Array, *, dim: int = -1) -> Array:
    return nn.softmax(logits, dim)
