"""Keeps a function that runs once, in place of many calls, from writing to what it captured."""

import weakref
from contextlib import AbstractContextManager
from typing import Any

from ..errors import TracedValueError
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


def confined(refusal: str) -> AbstractContextManager[None]:
    """Within the block, a write to an array that was made before it raises with this message."""
    return setting(watching, _Watcher(refusal))
