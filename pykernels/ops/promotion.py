"""NumPy's type promotion, narrowed to the GPU's dtypes."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .. import dtypes
from ..dtypes import DType, Scalar
from ..graph.build import constant
from ..graph.node import Node
from ..kernels.unary import cast
from .array import Array, ArrayLike
from .conversion import to_node

# A Python number has no dtype of its own: it takes that of the array beside it.
Operand: TypeAlias = Node | Scalar
_WEAK_TYPES = (int, float, complex)
_WEAK_SAMPLES = {int: 0, float: 0.0, complex: 0j}


def to_operand(value: ArrayLike) -> Operand:
    if type(value) is Array:
        return value._node
    return value if type(value) in _WEAK_TYPES else to_node(value)  # type: ignore[return-value]


def as_dtype(operand: Operand, dtype: DType) -> Node:
    return cast(operand, dtype) if isinstance(operand, Node) else constant(operand, (), dtype)


def common_dtype(*operands: Operand) -> DType:
    return _result_type(*[_kind(operand) for operand in operands])


def promote(*values: ArrayLike) -> list[Node]:
    """The values as nodes of the dtype that NumPy would give their combination."""
    operands = [to_operand(value) for value in values]
    dtype = common_dtype(*operands)
    return [as_dtype(operand, dtype) for operand in operands]


def promote_for(ufunc: np.ufunc, *operands: Operand) -> list[Node]:
    """The operands as nodes of the dtypes in which NumPy would compute `ufunc`."""
    loop = _loop_dtypes(ufunc, *[_kind(operand) for operand in operands])
    return list(map(as_dtype, operands, loop))


def call_like(ufunc: np.ufunc, kernel: Callable[..., Node], *values: ArrayLike) -> Array:
    """Apply an element-wise kernel with the promotion, and the type errors, of a NumPy ufunc."""
    # This is `promote_for` written out, since each call that it would make costs a microsecond.
    operands: list[Any] = []
    kinds: list[Any] = []
    for value in values:
        kind = type(value)
        if kind in _WEAK_TYPES:
            operands.append(value)
            kinds.append(kind)
        else:
            operands.append(node := value._node if kind is Array else to_node(value))  # type: ignore[union-attr]
            kinds.append(node.dtype)
    for place, dtype in enumerate(_loop_dtypes(ufunc, *kinds)):
        if kinds[place] is not dtype:
            operands[place] = as_dtype(operands[place], dtype)
    return Array(kernel(*operands))


def _kind(operand: Operand) -> DType | type:
    return operand.dtype if isinstance(operand, Node) else type(operand)


# `typed` matters: a dtype compares equal to the Python type that NumPy maps to it.
@functools.lru_cache(maxsize=None, typed=True)
def _loop_dtypes(ufunc: np.ufunc, *kinds: Any) -> tuple[DType, ...]:
    if all(isinstance(kind, type) for kind in kinds):
        kinds = tuple(map(dtypes.requested, kinds))
    loop = ufunc.resolve_dtypes((*kinds, *(None,) * ufunc.nout))
    return tuple(map(dtypes.nearest, loop[: ufunc.nin]))


@functools.lru_cache(maxsize=1024, typed=True)
def _result_type(*kinds: Any) -> DType:
    samples = [_WEAK_SAMPLES[kind] if isinstance(kind, type) else kind for kind in kinds]
    return dtypes.nearest(np.result_type(*samples))
