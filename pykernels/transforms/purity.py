"""Checks that one run of a function can stand for many, by watching it as pk.jit does."""

import contextlib
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from ..errors import TracedValueError, refusals
from ..ops.array import Array
from ..ops.promotion import stands_for_numbers
from ..scopes import setting
from . import monitoring
from .reads import Read
from .state import State

_TESTS_OF_TYPE = (isinstance, type, hasattr, np.isscalar)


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
        is_for_a_number = type(first_argument) is Array and stands_for_numbers.get()
        if is_for_a_number and any(function is each for each in _TESTS_OF_TYPE):
            raise TracedValueError("the function asks for the type of its number")
        super().called(function, first_argument)
        if self._outer:
            self._outer.called(function, first_argument)

    def raised(self, error: BaseException) -> None:
        if self._outer:
            self._outer.raised(error)


@contextlib.contextmanager
def standing_for_many(operation: str, *used: Any, of_numbers: bool = False) -> Iterator[None]:
    """Raises unless the block would do the same again. `used` is its function and arguments.

    A TracedValueError is for the caller to catch, and to find another way.
    """
    state = _Sharing()
    try:
        with (
            setting(refusals, None),
            setting(stands_for_numbers, of_numbers),
            monitoring.listening(state),
        ):
            for each in used:
                state.reach(each, "an argument")
            yield
    except TracedValueError:
        _check_repeatable(operation, state)  # the other way would start from what it has changed
        raise
    _check_repeatable(operation, state)


def _check_repeatable(operation: str, state: State) -> None:
    if not state.obstacle and (changed := state.finish()()):
        state.refuse(f"it changes {changed}")
    if state.obstacle:
        raise ValueError(
            f"{operation} runs its function once for all the elements, but {state.obstacle}. For "
            f"random numbers use pk.random; otherwise pass x.numpy() to numpy.{operation}"
        )
