"""float32 Arrays that stay stored in 16, 8 or 4 bits."""

from ..dtypes import Shape
from ..primitives import compact, tape
from ..schedule.evaluate import evaluate
from .array import Array


def from_halves(halves: Array) -> Array:
    """The values of a float16 array, or of the bfloat16 bits that a uint16 array holds."""
    evaluate([halves._node])
    return Array(compact.widen(halves._node))


def dequantized(
    codes: Array, scales: Array, zeros: Array, shape: Shape, axis: int, block: int, bits: int
) -> Array:
    """(code - zero) * scale. `primitives.compact` gives the layout."""
    parts = codes._node, scales._node, zeros._node
    return Array(compact.dequantize(*parts, shape=shape, axis=axis, block=block, bits=bits))


def is_differentiated(x: Array) -> bool:
    return bool(tape.tracking([x._node]))
