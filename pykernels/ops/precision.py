"""The dtype in which a function of several steps works, so that it rounds only its result."""

from collections.abc import Sequence
from typing import Any

from ..defaults import default_float
from ..dtypes import COMPLEX128, FLOAT16, FLOAT32, FLOAT64, DType
from ..graph.node import Node
from ..primitives.unary import cast
from .array import Array, ArrayLike
from .checks import check_real
from .conversion import asarray, to_node
from .promotion import as_dtype, common_dtype, kind_of, result_of, to_operand

_DOUBLES: dict[Any, DType] = {float: FLOAT64, complex: COMPLEX128}


def working_dtype(dtype: DType) -> DType:
    return FLOAT32 if dtype is FLOAT16 else dtype


def inexact_dtype(dtype: DType) -> DType:
    return dtype if dtype.kind in "fc" else default_float()


def widened(x: Array) -> Array:
    """In its working dtype. A view stays one, unless it is converted."""
    return asarray(x, FLOAT32) if x.dtype is FLOAT16 else x


def rounded(result: Array | Node, dtype: DType) -> Array:
    if isinstance(result, Node):
        return Array(cast(result, dtype))
    return result if result.dtype is dtype else Array(cast(result._node, dtype))


def promoted(*values: ArrayLike) -> list[Array]:
    """The values as arrays of the dtype of their combination. Views of that dtype stay views."""
    arrays = [asarray(value, _DOUBLES.get(value.__class__)) for value in values]
    if all(x.dtype is arrays[0].dtype for x in arrays):
        return arrays
    kinds = (x.dtype if x.ndim else kind_of(to_operand(x)) for x in arrays)
    return all_as(result_of(default_float(), *kinds), arrays, values)


def all_as(dtype: DType, arrays: Sequence[Array], values: Sequence[ArrayLike]) -> list[Array]:
    """`arrays`, which were made from `values`, in another dtype."""
    pairs = zip(arrays, values, strict=True)
    return [asarray(value if _has_more_digits(value, dtype) else x, dtype) for x, value in pairs]


def to_floats(operation: str, *values: ArrayLike) -> tuple[list[Node], DType]:
    """The values in the working dtype of the float that they combine to, and that float."""
    operands = [to_operand(value) for value in values]
    dtype = common_dtype(*operands, 0.0)
    check_real(operation, dtype)
    are_numbers = not any(isinstance(each, Node) for each in operands)
    if are_numbers and any(getattr(value, "dtype", None) is FLOAT64 for value in values):
        dtype = FLOAT64
    working = working_dtype(dtype)
    return [
        to_node(value, dtype) if _has_more_digits(value, dtype) else as_dtype(operand, working)
        for value, operand in zip(values, operands, strict=True)
    ], dtype


def _has_more_digits(value: ArrayLike, dtype: DType) -> bool:
    """Python's numbers become the default float, but beside doubles they keep their digits."""
    return dtype in _DOUBLES.values() and isinstance(value, list | tuple | float | complex)
