"""The dtype in which a function of several steps works, so that it rounds only its result."""

from typing import Any

import numpy as np

from ..defaults import default_float
from ..dtypes import COMPLEX128, FLOAT16, FLOAT32, FLOAT64, DType, HostArray, real_part
from ..graph.node import Node
from ..primitives.unary import cast
from ..schedule.floats import TracedFloat
from .array import Array, ArrayLike
from .checks import check_real
from .conversion import as_arrays, asarray, host_data
from .promotion import (
    as_dtype,
    common_dtype,
    kind_of,
    plain_floats,
    result_of,
    to_operand,
    to_operands,
)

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
    others = iter(as_arrays(*(x for x in values if x.__class__ not in _DOUBLES)))
    arrays = [
        asarray(x, _DOUBLES[x.__class__]) if x.__class__ in _DOUBLES else next(others)
        for x in values
    ]
    if all(x.dtype is arrays[0].dtype for x in arrays):
        return arrays
    kinds = (x.dtype if x.ndim else kind_of(to_operand(x)) for x in arrays)
    dtype = result_of(default_float(), *kinds)
    return [asarray(x, dtype) for x in arrays]


def to_floats(operation: str, *values: ArrayLike) -> tuple[list[Node], DType]:
    """The values in the working dtype of the float that they combine to, and that float."""
    if nodes := plain_floats(values):
        return nodes, FLOAT32
    operands = to_operands(values)
    dtype = common_dtype(*operands, 0.0)
    check_real(operation, dtype)
    are_numbers = not any(isinstance(each, Node) for each in operands)
    if are_numbers and any(getattr(value, "dtype", None) is FLOAT64 for value in values):
        dtype = FLOAT64
    return [as_dtype(operand, working_dtype(dtype)) for operand in operands], dtype


def is_untyped(value: object) -> bool:
    """Whether it is made of Python's numbers, which have no dtype of their own."""
    return isinstance(value, int | float | complex | list | tuple)


def to_exact(value: ArrayLike) -> Array | HostArray:
    """Python's floats as doubles. What is on the host stays there."""
    if isinstance(value, Array):
        return value
    if not is_untyped(value):
        return host_data(value)
    kinds = set(map(type, value)) if isinstance(value, list | tuple) else {type(value)}
    if kinds & {Array, TracedFloat}:
        return asarray(value, FLOAT64 if kinds & {float, TracedFloat} else None)
    data = np.asarray(value)
    return host_data(data if data.dtype.kind in "fc" else value)


def float_for(*values: ArrayLike | None) -> DType:
    """The default float, or float64 if one of these is an array of doubles."""
    arrays = (to_exact(each) for each in values if not (each is None or is_untyped(each)))
    is_wide = any(x.ndim and real_part(x.dtype) == FLOAT64 for x in arrays)
    return FLOAT64 if is_wide else default_float()
