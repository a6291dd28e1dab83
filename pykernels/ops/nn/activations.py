"""Activation functions. Each keeps NaN."""

from ...primitives import activations as kernels
from ...primitives.elementwise import Elementwise
from ...primitives.unary import negative
from ..array import Array, ArrayLike
from ..conversion import to_node
from ..precision import rounded, to_floats
from ..promotion import promote


def _on_floats(kernel: Elementwise, *values: ArrayLike) -> Array:
    nodes, dtype = to_floats(kernel.name, *values)
    return rounded(kernel(*nodes), dtype)


def relu(x: ArrayLike, /) -> Array:
    """max(x, 0)."""
    return Array(kernels.relu(to_node(x)))


def relu6(x: ArrayLike, /) -> Array:
    """x limited to [0, 6]."""
    return Array(kernels.relu6(to_node(x)))


def leaky_relu(x: ArrayLike, /, negative_slope: float = 0.01) -> Array:
    """x above 0, and negative_slope * x below."""
    return _on_floats(kernels.prelu, x, negative_slope)


def prelu(x: ArrayLike, alpha: ArrayLike, /) -> Array:
    """x above 0, and alpha * x below. The slopes broadcast against x."""
    return Array(kernels.prelu(*promote(x, alpha)))


def elu(x: ArrayLike, /, alpha: float = 1.0) -> Array:
    """x above 0, and alpha * (exp(x) - 1) below."""
    return _on_floats(kernels.elu, x, alpha)


def selu(x: ArrayLike, /) -> Array:
    """1.0507 * elu(x, 1.6733), which keeps the mean at 0 and the variance at 1."""
    return _on_floats(kernels.selu, x)


def sigmoid(x: ArrayLike, /) -> Array:
    """1 / (1 + exp(-x))."""
    return _on_floats(kernels.sigmoid, x)


def log_sigmoid(x: ArrayLike, /) -> Array:
    """log(sigmoid(x)), without underflow."""
    (node,), dtype = to_floats("log_sigmoid", x)
    return rounded(negative(kernels.softplus(negative(node))), dtype)


def softplus(x: ArrayLike, /) -> Array:
    """log(1 + exp(x)), without overflow."""
    return _on_floats(kernels.softplus, x)


def softsign(x: ArrayLike, /) -> Array:
    """x / (1 + abs(x))."""
    return _on_floats(kernels.softsign, x)


def silu(x: ArrayLike, /) -> Array:
    """x * sigmoid(x), also called swish."""
    return _on_floats(kernels.silu, x)


def mish(x: ArrayLike, /) -> Array:
    """x * tanh(softplus(x))."""
    return _on_floats(kernels.mish, x)


def gelu(x: ArrayLike, /, approximate: str = "none") -> Array:
    """x times the standard normal distribution function of x, or with "tanh" its approximation."""
    if approximate not in ("none", "tanh"):
        raise ValueError(f"gelu: approximate must be 'none' or 'tanh', not {approximate!r}")
    return _on_floats(kernels.gelu_tanh if approximate == "tanh" else kernels.gelu, x)


def hard_sigmoid(x: ArrayLike, /) -> Array:
    """relu6(x + 3) / 6."""
    return _on_floats(kernels.hard_sigmoid, x)


def hard_swish(x: ArrayLike, /) -> Array:
    """x * hard_sigmoid(x)."""
    return _on_floats(kernels.hard_swish, x)
