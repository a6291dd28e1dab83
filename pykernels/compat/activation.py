"""The `activation` attribute of the fused kernels."""

from collections.abc import Callable

from ..ops.array import Array
from ..ops.nn import activations

_WITHOUT_PARAMETERS: dict[str, Callable[[Array], Array]] = {
    "relu": activations.relu,
    "relu6": activations.relu6,
    "elu": activations.elu,
    "sigmoid": activations.sigmoid,
}


def apply_activation(
    x: Array,
    activation: str | None,
    prelu_activation_weights: Array | None,
    leakyrelu_alpha: float | None,
) -> Array:
    if activation is None or activation == "linear":
        return x
    if activation == "leakyrelu":
        return activations.leaky_relu(x, 0.2 if leakyrelu_alpha is None else leakyrelu_alpha)
    if activation == "prelu":
        if prelu_activation_weights is None:
            raise TypeError("the activation 'prelu' needs the input 'preluActivationWeights'")
        return activations.prelu(x, prelu_activation_weights)
    if activation not in _WITHOUT_PARAMETERS:
        known = ["linear", *_WITHOUT_PARAMETERS, "leakyrelu", "prelu"]
        raise ValueError(f"there is no fused activation {activation!r}; they are {known}")
    return _WITHOUT_PARAMETERS[activation](x)
