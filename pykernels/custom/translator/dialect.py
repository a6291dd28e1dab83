"""What a kind of kernel whose threads write to arrays adds to the translator.

Its function returns nothing. Only its `while` loops are capped, each by a count of its own, since a
barrier may not depend on a total that differs between threads.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

from .values import Input, Number, Value

if TYPE_CHECKING:
    from .frame import Frame


class Cell(Protocol):
    """An element of an array, whose index has been checked."""

    index: Number

    def load(self) -> Number: ...

    def store(self, value: Number) -> None: ...


class Dialect(Protocol):
    def attribute(self, owner: Value, name: str) -> Value | None:
        """None where it has no meaning of its own for it."""

    def handler(self, frame: Frame, function: object) -> Callable[..., Value] | None:
        """The same for a call. A handler takes the frame, and then the arguments."""

    def read(self, frame: Frame, array: Input, keys: Sequence[Value]) -> Value: ...

    def cell(self, frame: Frame, array: Input, key: Value) -> Cell: ...
