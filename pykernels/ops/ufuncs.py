"""Gives an element-wise function what NumPy's ufuncs have: `out`, `where`, `dtype` and methods."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Generic, Protocol, TypeVar, cast

import numpy as np
import numpy.typing as npt

from .. import ops
from ..defaults import requested
from ..dtypes import BOOL, COMPLEX128, FLOAT64, DType, canonical
from ..flags import flags
from ..graph.node import Node
from ..primitives.comparison import select
from ..primitives.strides import broadcast_shapes
from ..primitives.views import broadcast
from .array import Array, ArrayLike
from .conversion import asarray, check_is_array, to_node
from .promotion import Out, deliver, is_weak, kind_of, to_operands

_Result = TypeVar("_Result")
_METHODS = ("accumulate", "at", "outer", "reduce", "reduceat")
_USUAL = "same_kind"


class Ufunc(Protocol, Generic[_Result]):
    __name__: str
    nin: int
    nout: int
    plain: Callable[..., _Result]  # the function of its operands alone
    accumulate: Callable[..., Array]
    at: Callable[..., None]
    outer: Callable[..., Any]
    reduce: Callable[..., Array]
    reduceat: Callable[..., Array]

    def __call__(
        self,
        *operands: ArrayLike | None,
        out: Out | tuple[Out, ...] = None,
        where: ArrayLike = True,
        dtype: npt.DTypeLike | None = None,
        casting: str = _USUAL,
    ) -> _Result: ...


def ufunc(plain: Callable[..., _Result]) -> Ufunc[_Result]:
    """For a function with the name of one of NumPy's. It stays a function, which calls fastest."""
    model = getattr(np, plain.__name__)

    def unary(x, /, out=None, *, where=True, dtype=None, casting=_USUAL):  # type: ignore[no-untyped-def]
        if out is None and where is True and dtype is None and casting is _USUAL:
            return plain(x)
        return _in_full(plain, model, (x,), out, where, dtype, casting)

    def binary(x1, x2, /, out=None, *, where=True, dtype=None, casting=_USUAL):  # type: ignore[no-untyped-def]
        if out is None and where is True and dtype is None and casting is _USUAL:
            return plain(x1, x2)
        return _in_full(plain, model, (x1, x2), out, where, dtype, casting)

    def of_two_results(*operands, out=None, where=True, dtype=None, casting=_USUAL):  # type: ignore[no-untyped-def]
        if given := operands[model.nin :]:
            if out is not None:
                raise TypeError(f"{model.__name__}: out is given both by position and by name")
            out = (*given, None) if len(given) == 1 else given
        return _in_full(plain, model, operands[: model.nin], out, where, dtype, casting)

    call: Any = of_two_results if model.nout > 1 else unary if model.nin == 1 else binary
    for name in ("__module__", "__name__", "__qualname__", "__doc__"):
        setattr(call, name, getattr(plain, name))
    call.plain, call.nin, call.nout = plain, model.nin, model.nout
    for name in _METHODS:
        setattr(call, name, functools.partial(_call_method, name, call))
    return cast("Ufunc[_Result]", call)


def _call_method(name: str, /, *args: Any, **kwargs: Any) -> Any:
    return getattr(ops.ufunc_methods, name)(*args, **kwargs)


def _in_full(
    plain: Callable[..., Any],
    model: np.ufunc,
    operands: Sequence[Any],
    out: Any,
    where: ArrayLike,
    dtype: npt.DTypeLike | None,
    casting: Any,
) -> Any:
    name = model.__name__
    outs = out if isinstance(out, tuple) else (out,) if out is not None else (None,) * model.nout
    if len(outs) != model.nout:
        raise TypeError(f"{name}: out needs an array for each of the {model.nout} results")
    wanted = None if dtype is None else requested(dtype)
    if wanted is not None or casting not in (_USUAL, "unsafe"):
        operands = _converted(model, operands, wanted, casting)
    if (mask := to_mask(name, where)) is not None:
        plain = functools.partial(_sparing, plain, mask)
    results = _call_for(outs[0] if outs[0] is not None else outs[-1], plain, *operands)
    if model.nout == 1:
        return masked(results if wanted is None else results.astype(wanted), outs[0], mask, casting)
    return tuple(masked(x, out, mask, casting) for x, out in zip(results, outs, strict=True))


def _call_for(out: Out, plain: Callable[..., Any], *operands: Any) -> Any:
    """An `out` of doubles asks for their digits, which integers and scalars would not give."""
    if (
        type(out) is Array
        and ((dtype := out.dtype) is FLOAT64 or dtype is COMPLEX128)
        and not any(type(x) is Array and x.dtype is dtype and x.shape for x in operands)
    ):
        with flags.override(DEFAULT_FLOAT=FLOAT64):
            return plain(*operands)
    return plain(*operands)


def _converted(
    model: np.ufunc, operands: Sequence[Any], dtype: DType | None, casting: Any
) -> Sequence[Any]:
    """In the dtypes from which NumPy would compute a result of `dtype`."""
    kinds = [kind_of(each) for each in to_operands(operands)]
    loop = model.resolve_dtypes(
        (*kinds, *(None,) * model.nout),
        signature=(*(None,) * model.nin, dtype, *(None,) * (model.nout - 1)),
        casting="unsafe" if casting == "unsafe" else "same_kind",
    )
    for kind, taken in zip(kinds, loop, strict=False):
        if not (isinstance(kind, type) or np.can_cast(kind, taken, casting)):
            raise TypeError(
                f"{model.__name__}: the rule {casting!r} does not cast {kind} to {taken}"
            )
    if dtype is None or dtype is BOOL is not canonical(loop[0]):  # a test keeps exact operands
        return operands
    return [asarray(x, canonical(taken)) for x, taken in zip(operands, loop, strict=False)]


def to_mask(operation: str, where: ArrayLike) -> Node | None:
    """A `where=` argument, or None if it chooses everything."""
    if where is True:
        return None
    mask = to_node(where)
    if mask.dtype != BOOL:
        raise TypeError(f"{operation}: where must hold booleans, not {mask.dtype}")
    return mask


def _sparing(plain: Callable[..., Any], mask: Node, *operands: Any) -> Any:
    """An element that is left out must give neither a fault nor a gradient of NaN."""
    spared = (
        Array(x if is_weak(x) else select(mask, x, 1)) if isinstance(x, Node) else x
        for x in to_operands(operands)
    )
    return plain(*spared)


def masked(result: Array, out: Out, mask: Node | None, casting: Any = _USUAL) -> Array:
    """As `deliver`, but the result broadcasts, and `out` keeps its elements outside the mask."""
    node = result._node
    if out is None:
        return result if mask is None else Array(select(mask, node, 0))
    check_is_array("out=", out)
    if mask is not None and np.can_cast(node.dtype, out.dtype, casting):
        node = select(mask, to_node(result, out.dtype), out._node)
    if node.shape != out.shape == broadcast_shapes("out=", node.shape, out.shape):
        node = broadcast(node, shape=out.shape)
    return deliver(node, out, casting)
