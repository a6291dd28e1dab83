"""NumPy's type promotion, narrowed to the GPU's dtypes."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .. import dtypes
from ..dtypes import FLOAT32, INT32, UINT32, DType, Scalar
from ..graph.node import CONSTANT, Node
from ..primitives.core import constant
from ..primitives.unary import cast
from . import mixed_signs
from .array import Array, ArrayLike
from .conversion import check_is_array, to_node

# A Python number has no dtype of its own: it takes that of the array beside it.
Operand: TypeAlias = Node | Scalar
Out: TypeAlias = Array | None
_WEAK_TYPES = (int, float, complex)
_WEAK_SAMPLES = {int: 0, float: 0.0, complex: 0j}


def to_operand(value: ArrayLike) -> Operand:
    if type(value) is Array:
        return value._node
    return value if type(value) in _WEAK_TYPES else to_node(value)  # type: ignore[return-value]


def as_dtype(operand: Operand, dtype: DType) -> Node:
    return cast(operand, dtype) if isinstance(operand, Node) else constant(operand, (), dtype)


def common_dtype(*operands: Operand) -> DType:
    kinds: list[Any] = [x.dtype if type(x) is Node else type(x) for x in operands]
    return _result_type(*kinds)


def promote(*values: ArrayLike) -> list[Node]:
    """The values as nodes of the dtype that NumPy would give their combination."""
    operands = [to_operand(value) for value in values]
    dtype = common_dtype(*operands)
    return [as_dtype(operand, dtype) for operand in operands]


def call_like(
    ufunc: np.ufunc, kernel: Callable[..., Node], *values: ArrayLike, out: Out = None
) -> Array:
    """Apply an element-wise kernel with the promotion, and the type errors, of a NumPy ufunc."""
    if out is None and _keeps_floats(ufunc):  # the usual case needs no promotion
        nodes, has_array = [], False
        for value in values:
            if type(value) is float or type(value) is int:
                nodes.append(Node(CONSTANT, (), (), FLOAT32, (float(value),)))
            elif type(value) is Array and (node := value._node).dtype is FLOAT32:
                nodes.append(node)
                has_array = True
            else:
                break
        else:
            if has_array:
                return Array(kernel(*nodes))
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
    loop = _loop_dtypes(ufunc, *kinds)
    if loop is None:
        return deliver(mixed_signs.BY_UFUNC[ufunc](kernel, *operands), out)
    for place, dtype in enumerate(loop):
        if kinds[place] is not dtype:
            operands[place] = as_dtype(operands[place], dtype)
    return Array(kernel(*operands)) if out is None else deliver(kernel(*operands), out)


def deliver(result: Node, out: Out) -> Array:
    """A new Array, or `out` once it is written under NumPy's rules for what it can take."""
    if out is None:
        return Array(result)
    check_is_array("out=", out)
    if result.shape != out.shape:
        raise ValueError(f"an in-place result of shape {result.shape} does not fit {out.shape}")
    if result.dtype is not (dtype := out.dtype):
        if not np.can_cast(result.dtype, dtype, "same_kind"):
            raise TypeError(
                f"an in-place result of {result.dtype} cannot be stored as {dtype}; write "
                "`x = x + y`, or convert with astype first"
            )
        result = cast(result, dtype)
    out._write(result)
    return out


@functools.cache
def _keeps_floats(ufunc: np.ufunc) -> bool:
    return any(loop.startswith("f" * ufunc.nin + "-") for loop in ufunc.types)


# `typed` matters: a dtype compares equal to the Python type that NumPy maps to it.
@functools.lru_cache(maxsize=None, typed=True)
def _loop_dtypes(ufunc: np.ufunc, *kinds: Any) -> tuple[DType, ...] | None:
    """None where no one dtype will do."""
    if ufunc in mixed_signs.BY_UFUNC and set(kinds) == {INT32, UINT32}:
        return None
    if all(isinstance(kind, type) for kind in kinds):
        kinds = tuple(map(dtypes.requested, kinds))
    loop = ufunc.resolve_dtypes((*kinds, *(None,) * ufunc.nout))
    return tuple(map(dtypes.nearest, loop[: ufunc.nin]))


@functools.lru_cache(maxsize=1024, typed=True)
def _result_type(*kinds: Any) -> DType:
    samples = [_WEAK_SAMPLES[kind] if isinstance(kind, type) else kind for kind in kinds]
    return dtypes.nearest(np.result_type(*samples))
