"""Checks that one run of a function can stand for many, by watching it as pk.jit does."""

import contextlib
from collections.abc import Iterator
from types import FrameType
from typing import Any

from . import monitoring
from .reads import Read
from .state import State


class _Sharing(State):
    """A trace around it must hear everything too."""

    def __init__(self) -> None:
        super().__init__(has_stand_in_numbers=False)
        self._outer = monitoring.current_listener()

    def started(self, code: Any) -> None:
        super().started(code)
        if self._outer:
            self._outer.started(code)

    def read(self, read: Read, frame: FrameType) -> None:
        super().read(read, frame)
        if self._outer:
            self._outer.read(read, frame)

    def called(self, function: object, first_argument: Any) -> None:
        super().called(function, first_argument)
        if self._outer:
            self._outer.called(function, first_argument)


@contextlib.contextmanager
def standing_for_many(operation: str, *used: Any) -> Iterator[None]:
    """Raises unless the block would do the same again. `used` is its function and arguments."""
    state = _Sharing()
    with monitoring.listening(state):
        for each in used:
            state.reach(each, "an argument")
        yield
    if not state.obstacle and (changed := state.finish()()):
        state.refuse(f"it changes {changed}")
    if state.obstacle:
        raise ValueError(
            f"{operation} runs its function once for all the elements, but {state.obstacle}. For "
            f"random numbers use pk.random; otherwise pass x.numpy() to numpy.{operation}"
        )
