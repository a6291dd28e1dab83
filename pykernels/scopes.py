"""State that belongs to the task that set it, since others run while a read waits."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import TypeVar

_Value = TypeVar("_Value")


@contextlib.contextmanager
def setting(variable: ContextVar[_Value], value: _Value) -> Iterator[None]:
    """Give a variable a value for the length of a block."""
    before = variable.get()
    try:
        variable.set(value)
        yield
    finally:
        variable.set(before)
