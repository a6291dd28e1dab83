"""Element-wise functions that only TensorFlow.js's kernel names and ONNX reach."""

from ...dtypes import FLOAT32
from ...primitives import activations, binary, unary
from ..array import Array
from ..conversion import to_node
from ..promotion import promote
from .arithmetic import power


def rsqrt(x: Array) -> Array:
    return Array(unary.rsqrt(to_node(x, FLOAT32)))


def squared_difference(a: Array, b: Array) -> Array:
    return Array(binary.squared_difference(*promote(a, b)))


def whole_power(a: Array, b: Array) -> Array:
    """As `power`, but an integer to a negative power gives the whole part."""
    return Array(binary.power(*promote(a, b))) if a.dtype.kind == "i" else power(a, b)


def make_complex(real: Array, imag: Array) -> Array:
    return Array(binary.make_complex(to_node(real, FLOAT32), to_node(imag, FLOAT32)))


def step(x: Array, low: float) -> Array:
    return Array(activations.step(to_node(x, FLOAT32), low))
