"""Normalization kernels."""

from ..ops import nn
from ..ops.array import Array
from .registry import builtin, check_rank


@builtin("LRN")
def lrn(
    x: Array, *, depth_radius: int = 5, bias: float = 1.0, alpha: float = 1.0, beta: float = 0.5
) -> Array:
    check_rank("LRN", "x", x, 4)
    return nn.local_response_norm(x, depth_radius, bias, alpha, beta)
