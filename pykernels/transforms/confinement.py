"""Keeps a transformed function from writing to what it captured, and from hiding a refusal."""

import contextlib
import weakref
from collections.abc import Iterator
from typing import Any

from ..errors import TracedValueError, refusals
from ..graph.node import Node
from ..ops.array import Array, watching
from ..scopes import setting


class _Watcher:
    """It passes on all that it hears to the watcher around it, if there is one."""

    def __init__(self, refusal: str) -> None:
        self._refusal, self._outer = refusal, watching.get()
        self._made: weakref.WeakValueDictionary[int, Array] = weakref.WeakValueDictionary()

    def made(self, array: Array) -> None:
        self._made[id(array)] = array
        if self._outer:
            self._outer.made(array)

    def written(self, owner: Array) -> None:
        if self._made.get(id(owner)) is not owner:
            raise TracedValueError(self._refusal)
        if self._outer:
            self._outer.written(owner)

    def read(self, array: Array) -> Node | None:
        return self._outer.read(array) if self._outer else None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._outer, name) if self._outer else lambda *args, **kwargs: None


@contextlib.contextmanager
def confined(refusal: str) -> Iterator[None]:
    """Within the block, a write to an array that was made before it raises with this message."""
    with setting(watching, _Watcher(refusal)), no_refusal_caught():
        yield


@contextlib.contextmanager
def no_refusal_caught() -> Iterator[None]:
    """A function that catches a TracedValueError takes a path that a plain call would not."""
    noted: list[str] = []
    try:
        with setting(refusals, noted):
            yield
    except TracedValueError as error:
        if (outer := refusals.get()) is not None:
            outer.append(str(error))
        raise
    if noted:
        raise TracedValueError(f"the function caught this error, and cannot go on: {noted[0]}")
