"""Neural-network operations. Images are (batch, height, width, channels)."""

from .activations import elu, relu, relu6
from .normalization import local_response_norm

__all__ = ["elu", "local_response_norm", "relu", "relu6"]
