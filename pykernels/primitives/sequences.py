"""Arrays that are functions of their own index."""

from ..dtypes import FLOAT32, INT32, DType, Shape
from .core import Result, primitive

MAX_LITERAL_SIZE = 52  # it holds a filter of 7 by 7


@primitive("start", "step")
def integer_sequence(*, size: int, start: int = 0, step: int = 1, dtype: DType = INT32) -> Result:
    return (size,), dtype


@primitive("start", "step", "last")
def float_sequence(*, size: int, start: float, step: float, last: float) -> Result:
    """start + i * step, as if computed in float64 and then rounded; it ends with `last`."""
    return (size,), FLOAT32


@primitive()
def diagonals(*, shape: Shape) -> Result:
    """For each element of a stack of matrices, its column less its row."""
    return shape, INT32


@primitive("numbers")
def literal(*, numbers: tuple[float, ...], shape: Shape) -> Result:
    """A few floats from the host, such as a matrix or a filter, which need no upload."""
    return shape, FLOAT32
