"""Element-wise functions that only TensorFlow.js's kernel names and ONNX reach."""

from ...dtypes import complex_for, real_part
from ...primitives import activations, binary, unary
from ..array import Array
from ..conversion import to_float
from ..promotion import promote
from .arithmetic import power


def rsqrt(x: Array) -> Array:
    return Array(unary.rsqrt(to_float("rsqrt", x)))


def squared_difference(a: Array, b: Array) -> Array:
    return Array(binary.squared_difference(*promote(a, b)))


def whole_power(a: Array, b: Array) -> Array:
    """As `power`, but an integer to a negative power gives the whole part."""
    return Array(binary.power(*promote(a, b))) if a.dtype.kind == "i" else power(a, b)


def make_complex(real: Array, imag: Array) -> Array:
    parts = promote(*(Array(to_float("complex", part)) for part in (real, imag)))
    held = real_part(complex_for(parts[0].dtype))
    return Array(binary.make_complex(*(unary.cast(part, held) for part in parts)))


def step(x: Array, low: float) -> Array:
    return Array(activations.step(to_float("step", x), low))
