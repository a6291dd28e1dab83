"""Ties what runs in the background to its cell, since a notebook knows only the latest cell."""

import sys
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from .cell import CellStage

live_stage: "ContextVar[CellStage | None]" = ContextVar("live_stage", default=None)


class _Diverted:
    """A stream whose text goes to the widget of the task that writes, if it has one."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        if (stage := live_stage.get()) is None or not stage.has_widget:
            return self._stream.write(text)
        stage.write(text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def divert_printing() -> None:
    """It is never undone: tasks that interleave would put back each other's streams."""
    for name in ("stdout", "stderr"):
        if not isinstance(stream := getattr(sys, name), _Diverted):
            setattr(sys, name, _Diverted(stream))
