"""Finds the sizes that change from call to call, so that one trace can serve them all."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

from ..ops.array import Array
from ..primitives.compact import has_parts
from ..primitives.unary import beneath_widening
from ..symbols.sizes import Sizes

Where: TypeAlias = tuple[int, int | None]  # an argument and its axis, or None for an int

_EXACT_TRACES = 2  # most functions never see a third set of sizes
_MOST_FAILURES = 3
_STEADY_CALLS = 16


class History:
    """Of the traced calls that differ only in their sizes."""

    def __init__(self) -> None:
        self.failures = 0  # traces in a row that no other sizes could replay
        self._count = 0
        self._latest: dict[Where, int] = {}
        self._changed: set[Where] = set()

    def give_up(self) -> None:
        self.failures = _MOST_FAILURES

    def guess(self, leaves: Sequence[Any]) -> dict[Where, Hashable]:
        """The sizes to leave free in the next trace. Those that move together share a label."""
        now, before = sizes_in(leaves), self._latest
        steps = {where: now[where] - size for where, size in before.items()}
        self._changed.update(where for where, step in steps.items() if step)
        self._count, self._latest = self._count + 1, now
        if self._count <= _EXACT_TRACES or self.failures >= _MOST_FAILURES:
            return {}
        empty = {k for (k, axis), size in now.items() if axis is not None and not size}
        return {
            where: steps[where] or (size,)
            for where, size in now.items()
            if where in self._changed and size > 1 and where[0] not in empty
        }


class Growth:
    """The stand-ins for a trace's free sizes."""

    def __init__(self, sizes: Sizes, labels: dict[Where, Hashable], leaves: Sequence[Any]) -> None:
        self.sizes, now = sizes, sizes_in(leaves)
        self.sources: list[Where] = []
        self._stand_ins: dict[Where, Any] = {}
        firsts: dict[Hashable, Where] = {}
        for where, label in labels.items():
            if (first := firsts.setdefault(label, where)) == where:
                self.sources.append(where)
                self._stand_ins[where] = self.sizes.given(now[where])
            self._stand_ins[where] = self._stand_ins[first] + (now[where] - now[first])

    def number(self, place: int, leaf: Any) -> Any:
        return self._stand_ins.get((place, None), leaf)

    def shape(self, place: int, array: Array) -> tuple[Any, ...]:
        return tuple([self._stand_ins.get((place, k), n) for k, n in enumerate(array.shape)])


class Steadiness:
    """Tells when sizes have stopped changing, and so deserve kernels that are tuned for them."""

    def __init__(self) -> None:
        self._sizes: tuple[int, ...] = ()
        self._repeats = 0

    def __call__(self, *sizes: int) -> bool:
        self._repeats = self._repeats + 1 if sizes == self._sizes else 0
        self._sizes = sizes
        return self._repeats >= _STEADY_CALLS


def sizes_in(leaves: Sequence[Any]) -> dict[Where, int]:
    found: dict[Where, int] = {}
    for place, leaf in enumerate(leaves):
        if type(leaf) is int:
            found[place, None] = leaf
        elif is_resizable(leaf):
            found |= {(place, axis): size for axis, size in enumerate(leaf.shape)}
    return found


def is_resizable(leaf: Any) -> bool:
    """Compact weights are several arrays, whose shapes are tied."""
    return type(leaf) is Array and not has_parts(beneath_widening(leaf._node))
