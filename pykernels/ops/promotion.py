"""NumPy's type promotion, except that nothing becomes float64 unasked.

A Python number has no dtype of its own: it takes that of the array beside it. So does a float64 or
complex128 with no axes, while the default float is float32.
"""

import functools
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from numbers import Number
from typing import Any, TypeAlias

import numpy as np

from ..defaults import default_float
from ..dtypes import (
    BOOL,
    COMPLEX128,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT64,
    DType,
    Scalar,
    canonical,
    complex_for,
    real_part,
)  # fmt: skip
from ..errors import TracedValueError
from ..graph.node import CONSTANT, Node
from ..primitives.bounds import bounds_of
from ..primitives.core import constant
from ..primitives.unary import cast
from ..schedule.floats import TracedFloat, is_beyond
from ..symbols.sizes import Size
from ..symbols.stand_ins import pinned
from .array import Array, ArrayLike, fits_float32
from .conversion import as_arrays, check_is_array, host_data, to_node

Operand: TypeAlias = Node | Scalar | TracedFloat
Out: TypeAlias = Array | None
# A dtype, or the type of a Python number.
Kind: TypeAlias = Any

_WEAK_TYPES = {int: INT64, float: FLOAT64, complex: COMPLEX128}  # and what they are on their own
_SEQUENCES = frozenset({list, tuple})
_WEAK_SAMPLES = {int: 0, float: 0.0, complex: 0j}
# An integer that meets a float in these keeps all its digits.
_EXACT_UFUNCS = (np.add, np.subtract, np.remainder, np.fmod, np.floor_divide)
# Whether pk.vectorize is running a function of Python's numbers on Arrays.
stands_for_numbers: ContextVar[bool] = ContextVar("stands for numbers", default=False)


def to_operand(value: Any) -> Operand:
    if type(value) in _WEAK_TYPES:
        return value  # type: ignore[no-any-return]
    if type(traced := value) is Size or (type(traced) is TracedFloat and traced.__class__ is float):
        return value  # type: ignore[no-any-return]
    node = value._node if type(value) is Array else to_node(value)
    if node.operation is CONSTANT and is_weak(node):
        if type(node.values) is not tuple:
            return node.values.source  # type: ignore[attr-defined, no-any-return]
        return complex(*node.values) if node.dtype.kind == "c" else float(node.values[0])
    return node


def to_operands(values: Sequence[Any]) -> list[Operand]:
    if not _SEQUENCES.isdisjoint(map(type, values)):
        arrays = iter(as_arrays(*(value for value in values if not isinstance(value, Number))))
        values = [value if isinstance(value, Number) else next(arrays) for value in values]
    return [to_operand(value) for value in values]


def plain_floats(values: Sequence[Any]) -> list[Node] | None:
    """The usual operands, which need no promotion: float32 arrays, and numbers beside them."""
    nodes, has_array = [], False
    for value in values:
        if type(value) is Array and (node := value._node).dtype is FLOAT32:
            nodes.append(node)
            has_array = True
        elif (type(value) is float or type(value) is int) and fits_float32(value):
            nodes.append(Node(CONSTANT, (), (), FLOAT32, (float(value),)))
        else:
            return None
    return nodes if has_array else None


def is_weak(x: Node) -> bool:
    is_double = not x.shape and (x.dtype is FLOAT64 or x.dtype is COMPLEX128)
    return is_double and default_float() is FLOAT32


def kind_of(operand: Operand) -> Kind:
    if not isinstance(operand, Node):
        return float if type(operand) is TracedFloat else operand.__class__
    if is_weak(operand):
        return complex if operand.dtype.kind == "c" else float
    return operand.dtype


def as_dtype(operand: Operand, dtype: DType) -> Node:
    if isinstance(operand, Node):
        return cast(operand, dtype)
    if type(operand) is TracedFloat:
        return to_node(operand, dtype)
    return constant(operand, (), dtype)  # type: ignore[arg-type]


def common_dtype(*operands: Operand) -> DType:
    return result_of(_float_for(operands), *map(kind_of, operands))


def promote(*values: ArrayLike) -> list[Node]:
    """The values as nodes of the dtype of their combination."""
    if nodes := plain_floats(values):
        return nodes
    operands = to_operands(values)
    dtype = common_dtype(*operands)
    if dtype.kind in "fc" and not any(type(x) is Node and x.dtype.kind in "fc" for x in operands):
        for number in operands:
            if type(number) is float and not fits_float32(number):
                host_data(number)  # it raises if the default float cannot hold it
    return [as_dtype(operand, dtype) for operand in operands]


def call_like(ufunc: np.ufunc, kernel: Callable[..., Node], *values: ArrayLike) -> Array:
    """Apply an element-wise kernel with the promotion, and the type errors, of a NumPy ufunc."""
    if _keeps_floats(ufunc) and (nodes := plain_floats(values)):
        return Array(kernel(*nodes))
    operands = to_operands(values)
    if not any(isinstance(each, Node) for each in operands) and ufunc.nout == 1:
        return Array(_of_numbers(ufunc, operands))
    loop, held = _loop_dtypes(ufunc, _float_for(operands), *map(kind_of, operands))
    if loop[0] is BOOL and ufunc is np.add and stands_for_numbers.get():
        raise TracedValueError("a sum of bools is a count for Python, but `or` for arrays")
    if held is None or not needs_doubles(operands, held, is_exact=ufunc in _EXACT_UFUNCS):
        return Array(kernel(*map(as_dtype, operands, loop)))
    result = kernel(*map(as_dtype, operands, (_with_floats(each, FLOAT64) for each in loop)))
    return Array(cast(result, _with_floats(result.dtype, held)))


def _of_numbers(ufunc: np.ufunc, numbers: Sequence[Any]) -> Node:
    """Python's numbers are doubles until they meet an array, so their result is one more."""
    traced = next((each for each in numbers if type(each) is TracedFloat), None)
    typed = [
        x if type(x) is TracedFloat else _WEAK_TYPES[x.__class__].type(pinned(x)) for x in numbers
    ]
    with np.errstate(all="ignore"):
        result = ufunc(*typed) if traced is None else traced.through(ufunc, *typed)
    if type(result) is TracedFloat:
        return result.as_node(FLOAT64)
    return constant(result.item(), (), canonical(result.dtype))


def needs_doubles(operands: Sequence[Operand], held: DType, *, is_exact: bool) -> bool:
    """Whether to round the operands to the float dtype `held` would lose the result.

    `is_exact` is for an operation in which the last digit of a large integer counts.
    """
    if held is FLOAT64:
        return False
    limits = np.finfo(held)
    least = float(limits.smallest_subnormal if held is FLOAT16 else limits.tiny)
    most = float(limits.max)
    nodes = [each for each in operands if isinstance(each, Node)]
    integers = [each for each in nodes if each.dtype.kind in "biu"]
    given: list[Any] = [each for each in operands if not isinstance(each, Node)]
    traced = [each for each in given if type(each) is TracedFloat]
    sizes = [abs(part) for x in given if type(x) is not TracedFloat for part in (x.real, x.imag)]
    if (
        any(map(is_weak, nodes))
        or any(is_beyond(size, least, most) for size in sizes)
        or any(each.is_beyond(least, most) for each in traced)
    ):
        return True
    if not integers:
        return False
    largest = max(abs(end) for each in integers for end in bounds_of(each))
    if not is_exact:
        return largest > most
    may_cancel = any(size > 0.5 and float(held.type(size)) != size for size in sizes)
    return largest > 2 << limits.nmant or may_cancel or bool(traced)


def deliver(result: Node, out: Out, casting: Any = "same_kind") -> Array:
    """A new Array, or `out` once it is written under NumPy's rules for what it can take."""
    if out is None:
        return Array(result)
    check_is_array("out=", out)
    if result.shape != out.shape:
        raise ValueError(f"an in-place result of shape {result.shape} does not fit {out.shape}")
    if result.dtype is not (dtype := out.dtype):
        if not np.can_cast(result.dtype, dtype, casting):
            raise TypeError(
                f"an in-place result of {result.dtype} cannot be stored as {dtype}; write "
                "`x = x + y`, or convert with astype first"
            )
        result = cast(result, dtype)
    out._write(result)
    return out


def into(out: Out, result: Array) -> Array:
    """`deliver` for a result that is an Array already."""
    return result if out is None else deliver(result._node, out)


@functools.cache
def _keeps_floats(ufunc: np.ufunc) -> bool:
    return any(loop.startswith("f" * ufunc.nin + "-") for loop in ufunc.types)


def _float_for(operands: Sequence[Operand]) -> DType:
    """The float of a result that is given none. Scalars among themselves keep their digits."""
    nodes = [each for each in operands if isinstance(each, Node)]
    are_scalars = not any(node.shape for node in nodes) and any(map(is_weak, nodes))
    return FLOAT64 if are_scalars else default_float()


def _with_floats(dtype: DType, real: DType) -> DType:
    return {"f": real, "c": complex_for(real)}.get(dtype.kind, canonical(dtype))


def _held_float(default: DType, kinds: Sequence[Kind]) -> DType | None:
    """None where NumPy's own choice stands."""
    if default_float() is FLOAT64:
        return None
    given = [real_part(k) for k in kinds if not isinstance(k, type) and k.kind in "fc"]
    return max(given, key=lambda dtype: dtype.itemsize, default=default)


def _anchored(kinds: Sequence[Kind]) -> list[Kind]:
    """Where Python's integers decide the dtype, it is int64, though Pyodide's NumPy has int32."""
    decides = all(isinstance(kind, type) or kind.kind == "b" for kind in kinds)
    return [INT64 if kind is int and decides else kind for kind in kinds]


def _loop_dtypes(
    ufunc: np.ufunc, default: DType, *kinds: Kind
) -> tuple[tuple[DType, ...], DType | None]:
    """The dtype in which each operand is taken, and that of any floats among them."""
    return _resolved(ufunc, _held_float(default, kinds), *kinds)


# `typed` matters: a dtype compares equal to the Python type that NumPy maps to it.
@functools.lru_cache(maxsize=None, typed=True)
def _resolved(
    ufunc: np.ufunc, held: DType | None, *kinds: Kind
) -> tuple[tuple[DType, ...], DType | None]:
    given = _anchored(kinds)
    if all(isinstance(kind, type) for kind in given):
        given = [_WEAK_TYPES[kind] for kind in given]
    loop = tuple(map(canonical, ufunc.resolve_dtypes((*given, *(None,) * ufunc.nout))[: ufunc.nin]))
    if held is not None:
        loop = tuple(_with_floats(dtype, held) for dtype in loop)
    return loop, next((real_part(dtype) for dtype in loop if dtype.kind in "fc"), None)


def result_of(default: DType, *kinds: Kind) -> DType:
    return _combined(_held_float(default, kinds), *kinds)


@functools.lru_cache(maxsize=1024, typed=True)
def _combined(held: DType | None, *kinds: Kind) -> DType:
    samples = [_WEAK_SAMPLES[k] if isinstance(k, type) else k for k in _anchored(kinds)]
    result = canonical(np.result_type(*samples))
    return result if held is None else _with_floats(result, held)
