"""Neural-network operations. Images are (batch, height, width, channels)."""

# ruff: noqa: F403, F405 (an activation is made public by its line in __all__ alone)

from .activations import *
from .convolution import (
    conv1d,
    conv2d,
    conv3d,
    conv_transpose1d,
    conv_transpose2d,
    conv_transpose3d,
    depthwise_conv2d,
)
from .normalization import batch_norm, layer_norm, local_response_norm
from .pooling import avg_pool, max_pool
from .probabilities import cross_entropy, log_softmax, logsumexp, softmax
from .quantization import quantize
from .regularization import dropout
from .transformer import attention

__all__ = [
    "attention",
    "avg_pool",
    "batch_norm",
    "conv1d",
    "conv2d",
    "conv3d",
    "conv_transpose1d",
    "conv_transpose2d",
    "conv_transpose3d",
    "cross_entropy",
    "depthwise_conv2d",
    "dropout",
    "elu",
    "gelu",
    "hard_sigmoid",
    "hard_swish",
    "layer_norm",
    "leaky_relu",
    "local_response_norm",
    "log_sigmoid",
    "log_softmax",
    "logsumexp",
    "max_pool",
    "mish",
    "prelu",
    "quantize",
    "relu",
    "relu6",
    "selu",
    "sigmoid",
    "silu",
    "softmax",
    "softplus",
    "softsign",
]


def __dir__() -> list[str]:
    """Without the names that activations.py imports."""
    return __all__
