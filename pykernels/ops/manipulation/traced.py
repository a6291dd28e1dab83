"""`x[mask]` under pk.jit, where the number of elements that the mask selects cannot be read."""

from collections.abc import Callable
from typing import Any, NoReturn

from ...dtypes import HostArray, Shape
from ...errors import TracedValueError
from ...graph.node import Node
from ...primitives.comparison import select
from ...schedule import recording
from ..array import Array, writable
from .shaping import ndim

_ARITHMETIC = "add sub mul truediv floordiv mod pow and or xor lshift rshift"


def is_traced(mask: Array | HostArray) -> bool:
    return isinstance(mask, Array) and recording.is_traced(mask._node)


def refuse() -> NoReturn:
    raise TracedValueError(
        "under pk.jit or pk.vmap, or in a loop, "
        "x[mask] has no known length. It can take arithmetic, and be assigned "
        "through the same mask, as in `x[mask] *= 2`; for anything else use pk.where."
    )


class TracedSelection(Array):
    """It holds every element, selected or not, so its arithmetic needs no count."""

    __slots__ = ("_inner_rank", "_mask", "_spread", "_values")

    def __init__(self, mask: Node, spread: Node, values: Node, inner_rank: int) -> None:
        """`spread` is the mask, shaped to broadcast. `inner_rank` axes follow the masked one."""
        self._owner = self._view = None
        self._is_scalar, self._version = False, 0
        self._mask, self._spread, self._inner_rank = mask, spread, inner_rank
        # No NaN from the rest reaches a gradient.
        self._values = writable(select(spread, values, 1))

    @property
    def _latest(self) -> Node:  # type: ignore[override]
        refuse()

    def values_beside(self, mask: Node, shape: Shape, inner_rank: int) -> Array:
        """Every element, provided that they line up with those of another selection."""
        if mask is not self._mask or (shape, inner_rank) != (self._values.shape, self._inner_rank):
            refuse()
        return self._values

    def _operand(self, other: Any) -> Any:
        if isinstance(other, TracedSelection):
            return other.values_beside(self._mask, self._values.shape, self._inner_rank)
        return other if ndim(other) <= self._inner_rank else refuse()


def _forwarding(name: str) -> Callable[..., Any]:
    def method(self: TracedSelection, *others: Any) -> Any:
        result = getattr(self._values, name)(*map(self._operand, others))
        if result is NotImplemented:
            return result
        if result is self._values:
            return self
        return TracedSelection(self._mask, self._spread, result._node, self._inner_rank)

    return method


_NAMES = [f"{form}{name}" for name in _ARITHMETIC.split() for form in ("", "r", "i")]
for _name in (*_NAMES, "neg", "abs", "invert"):
    setattr(TracedSelection, f"__{_name}__", _forwarding(f"__{_name}__"))
