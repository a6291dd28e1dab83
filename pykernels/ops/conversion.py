"""Getting data onto the GPU, and from one dtype to another."""

import warnings
from typing import Any

import numpy as np
import numpy.typing as npt

from .. import dtypes, ops
from ..defaults import default_float, default_for, requested
from ..dtypes import (
    COMPLEX128,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    INTEGER_RANGES,
    WIDE,
    DType,
    HostArray,
)
from ..flags import flags
from ..graph.node import Node
from ..primitives.core import check_size, constant
from ..primitives.unary import cast
from ..primitives.views import reshape
from ..schedule.floats import TracedFloat
from ..schedule.transfers import from_host
from ..symbols.sizes import Size
from ..symbols.stand_ins import pinned
from .array import Array, ArrayLike, writable
from .checks import MAX_RANK, check_device, check_rank, check_real, to_axis
from .orders import laid_out

_UNTYPED = (int, float, complex, range, list, tuple)
_DOUBLES = (FLOAT64, COMPLEX128)


def asarray(
    obj: ArrayLike,
    /,
    dtype: npt.DTypeLike | None = None,
    order: str | None = None,
    *,
    device: str | None = None,
    copy: bool | None = None,
) -> Array:
    """Put data on the GPU, as it is now. An Array of the right dtype is returned as it is.

    Data keeps its dtype. Python's integers become int64, and its floats the default float.
    """
    is_kept = type(obj) is Array and (dtype is None or dtype is obj.dtype)
    if is_kept and device is order is None and not (copy or obj._is_scalar):  # type: ignore[union-attr]
        return obj  # type: ignore[return-value]
    if order is not None:
        given = asarray(obj, dtype, device=device, copy=copy)
        result = laid_out("asarray", given, order)
        if copy is False and result is not given:
            raise ValueError(f"asarray: copy=False, but order {order!r} needs a copy of this array")
        return result
    check_device("asarray", device)
    wanted = None if dtype is None else requested(dtype)
    if isinstance(obj, Array) and (wanted is None or wanted == obj.dtype):
        return writable(obj._node) if copy or obj._is_scalar else obj
    if copy is False:
        raise ValueError("asarray: copy=False, but this data must be uploaded or converted")
    return writable(to_node(obj, wanted))


def as_arrays(*values: ArrayLike) -> list[Array]:
    """As `asarray` of each. Beside 64-bit floats, Python's floats keep their digits."""
    if not any(map(_holds_doubles, values)):
        return [asarray(value) for value in values]
    with flags.override(DEFAULT_FLOAT=FLOAT64):
        return [asarray(value) for value in values]


def unrounded(value: ArrayLike, dtype: npt.DTypeLike | None) -> ArrayLike:
    """Data that will be computed in a dtype. If that has doubles, Python's floats stay doubles."""
    if dtype is None or not isinstance(value, _UNTYPED) or requested(dtype) not in _DOUBLES:
        return value
    with flags.override(DEFAULT_FLOAT=FLOAT64):
        return asarray(value)


def _holds_doubles(value: object) -> bool:
    return isinstance(value, Array | np.ndarray) and value.dtype in _DOUBLES


def astype(
    x: ArrayLike, dtype: npt.DTypeLike, /, *, copy: bool = True, device: str | None = None
) -> Array:
    """Convert to another dtype. Floats are truncated towards zero, and integers wrap."""
    check_device("astype", device)
    x, wanted = x if isinstance(x, Array) else asarray(x), requested(dtype)
    return x if wanted == x.dtype and not copy else x._with_node(to_node(x, wanted))


def to_node(value: ArrayLike, dtype: DType | None = None) -> Node:
    """The present value of an Array, or of host data once uploaded."""
    if type(value) is Array and dtype is None:
        return value._node
    if type(value) in (int, float) and dtype is FLOAT32:  # NumPy would take longer than a draw
        return constant(value, (), dtype)  # type: ignore[arg-type]
    if type(size := value) is Size:
        return _scalar(size, INT64 if dtype is None else dtype)
    if type(traced := value) is TracedFloat:
        if dtype is None or dtype.kind in "fc":
            return traced.as_node(requested(traced.__class__ if dtype is None else dtype))
        value = pinned(traced)
    stacked = {Array, Size, TracedFloat} if dtype is None or dtype.kind in "fc" else {Array, Size}
    if isinstance(value, list | tuple) and _holds(stacked, value):
        if dtype is None and any(_holds_doubles(item) and item.shape for item in value):
            value = as_arrays(*value)
        value = ops.manipulation.stack([asarray(item, dtype) for item in value])
    if not isinstance(value, Array):
        if flat := getattr(value, "_as_array", None):
            return to_node(flat(), dtype)
        data = host_data(value, dtype)
        return from_host(data) if data.ndim else _scalar(data.item(), dtypes.canonical(data.dtype))
    node = value._node
    if dtype is None or dtype == node.dtype:
        return node
    if node.dtype.kind == "c" and dtype.kind not in "bc":
        message = "casting complex values to real discards the imaginary part"
        warnings.warn(message, np.exceptions.ComplexWarning, stacklevel=3)
    return cast(node, dtype)


def _scalar(value: Any, dtype: DType) -> Node:
    is_small = dtype is INT64 and -(2**31) <= value < 2**31
    return cast(constant(value, (), INT32), INT64) if is_small else constant(value, (), dtype)


def to_real(operation: str, value: ArrayLike) -> Node:
    node = to_node(value)
    check_real(operation, node.dtype)
    return node


def to_float(operation: str, value: ArrayLike) -> Node:
    """Floats as they are, and integers as the default float."""
    node = to_node(value)
    if node.dtype.kind != "f":
        check_real(operation, node.dtype)
        node = cast(node, default_float())
    return node


def to_inexact(value: ArrayLike) -> Array:
    """As `to_float`, but it may be complex. A view stays one."""
    x = asarray(value)
    return x if x.dtype.kind in "fc" else asarray(x, default_float())


def to_node_and_axis(operation: str, value: ArrayLike, axis: int | None) -> tuple[Node, int]:
    """For functions that flatten an array when they are given no axis, or it has none."""
    node = to_node(value)
    if axis is None or not node.shape:
        node = reshape(node, shape=(node.size,))
    return node, 0 if axis is None else to_axis(operation, axis, len(node.shape))


def check_is_array(operation: str, x: object) -> None:
    if not isinstance(x, Array):
        raise TypeError(
            f"{operation} writes in place, so it needs a pk.Array, not {type(x).__name__}"
        )


def _holds(wanted: set[Any], items: list[Any] | tuple[Any, ...], depth: int = MAX_RANK) -> bool:
    kinds = set(map(type, items))
    if kinds & wanted or not depth or kinds.isdisjoint((list, tuple)):
        return bool(kinds & wanted)
    return any(_holds(wanted, row, depth - 1) for row in items if isinstance(row, list | tuple))


def host_data(value: Any, dtype: DType | None = None) -> HostArray:
    """Host data as it will be uploaded: checked, C-contiguous and of a GPU dtype."""
    if isinstance(value, range):
        check_size((len(value),))
    if hasattr(value, "to_memoryview"):  # a JavaScript typed array, which keeps its dtype so
        value = value.to_memoryview()
    try:
        data = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"the data is ragged: its rows differ in length ({error})") from None
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and value.mask.any():
        raise TypeError("a masked array would lose its mask; pass its .filled(value) instead")
    check_rank(data.ndim)
    check_size(data.shape)
    if data.dtype.kind in "US":
        raise TypeError(f"arrays hold numbers or booleans, but this data is text ({data.dtype})")
    target = _dtype_of(value, data) if dtype is None else dtype
    is_narrowed = data.dtype.kind in "iuO" and not np.can_cast(data.dtype, target)
    if target in INTEGER_RANGES and is_narrowed and data.size:
        dtypes.check_fits(int(data.min()), target)
        dtypes.check_fits(int(data.max()), target)
    is_inexact = data.dtype.kind in "fc" and not np.can_cast(data.dtype, target, "same_kind")
    if is_inexact and not isinstance(value, np.ndarray | memoryview):
        data = np.asarray(data.tolist(), target)  # NumPy checks numbers, though it casts arrays
    if dtype is None and target.kind in "fc" and target != data.dtype:
        return _without_overflow(data, target)
    return np.asarray(data, target, order="C")


def _dtype_of(value: Any, data: HostArray) -> DType:
    """Python's numbers have no dtype of their own, and in a list nor has a float64 scalar."""
    if data.dtype.kind == "O":  # integers beyond 64 bits, or pandas' mixed columns
        kinds = {np.dtype(kind) for kind in set(map(type, data.flat))}
        held = np.result_type(*kinds or [float])
        return (
            default_for(dtypes.canonical(held).kind) if held.kind != "u" else dtypes.canonical(held)
        )
    first = value
    while isinstance(first, list | tuple) and first:
        first = first[0]
    is_numpy = isinstance(value, np.generic) or not isinstance(first, _UNTYPED)
    if is_numpy or data.dtype.kind == "u" or (data.dtype.kind in "fc" and data.dtype not in WIDE):
        return dtypes.canonical(data.dtype)
    return default_for(dtypes.canonical(data.dtype).kind)


def _without_overflow(data: HostArray, target: DType) -> HostArray:
    with np.errstate(over="ignore"):
        result = np.asarray(data, target, order="C")
    if data.dtype.kind != "O" and (lost := data[np.isinf(result) & np.isfinite(data)]).size:
        wide = "complex128" if target.kind == "c" else "float64"
        raise OverflowError(
            f"{lost[0]} does not fit in {target}, which Python's numbers become; pass "
            f"dtype=pk.{wide}, or set pk.flags.DEFAULT_FLOAT = pk.float64"
        )
    return result
