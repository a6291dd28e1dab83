"""Tells a listener what chosen code does, in the listener's own task. Other code pays nothing."""

import contextlib
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from types import CodeType, FrameType
from typing import Any, Protocol

from ..scopes import setting
from .reads import Read, reads_in

_TOOLS = (4, 3)  # those that Python assigns to no kind of tool
_NAME = "pk.jit"


class Listener(Protocol):
    def started(self, code: CodeType) -> None: ...

    def read(self, read: Read, frame: FrameType) -> None: ...

    def called(self, function: object, first_argument: object) -> None: ...

    def raised(self, error: BaseException) -> None: ...


_listener: ContextVar[Listener | None] = ContextVar("listener to code", default=None)
_listeners: list[Listener] = []  # of every task, since a trace may be suspended
_followed: dict[int, CodeType] = {}  # by id: code objects of different functions may be equal
_reads: dict[int, dict[int, Read]] = {}
_tool: int | None = None


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[bool]:
    """It gives whether anything can be heard, which takes a free tool of `sys.monitoring`."""
    if not _listeners:
        _take_tool()
    try:
        _listeners.append(listener)  # an interrupt may come as soon as it returns
        with setting(_listener, listener):
            yield _tool is not None
    finally:
        _listeners.remove(listener)
        if not _listeners:
            _free_tool()


def current_listener() -> Listener | None:
    return listener if (listener := _listener.get()) in _listeners else None


def follow(code: CodeType) -> None:
    """Report on this code until the last listener has gone."""
    if _tool is not None and _listeners and id(code) not in _followed:
        _followed[id(code)] = code
        _monitoring().set_local_events(_tool, code, sum(_callbacks()))


def _monitoring() -> Any:
    return getattr(sys, "monitoring", None)


def _callbacks() -> dict[int, Any]:
    events = _monitoring().events
    return {events.PY_START: _on_start, events.INSTRUCTION: _on_instruction, events.CALL: _on_call}


def _take_tool() -> None:
    global _tool
    _free_tool()  # an interrupt may have kept the last listener from that
    monitoring = _monitoring()
    _tool = next((tool for tool in _TOOLS if monitoring and not monitoring.get_tool(tool)), None)
    if _tool is not None:
        monitoring.use_tool_id(_tool, _NAME)
        for event, callback in _callbacks().items():
            monitoring.register_callback(_tool, event, callback)
        monitoring.register_callback(_tool, monitoring.events.RAISE, _on_raise)
        monitoring.set_events(_tool, monitoring.events.RAISE)  # which cannot be local


def _free_tool() -> None:
    if _tool is not None and _monitoring().get_tool(_tool) == _NAME:
        for code in _followed.values():
            _monitoring().set_local_events(_tool, code, 0)
        _monitoring().set_events(_tool, 0)
        _monitoring().free_tool_id(_tool)
    _followed.clear()
    _reads.clear()


def _on_start(code: CodeType, offset: int) -> None:
    if (listener := _listener.get()) and listener in _listeners:
        listener.started(code)


def _on_instruction(code: CodeType, offset: int) -> Any:
    if (reads := _reads.get(id(code))) is None:
        _reads[id(code)] = reads = reads_in(code)
    if (read := reads.get(offset)) is None:
        return _monitoring().DISABLE  # it matters to no task
    if (listener := _listener.get()) and listener in _listeners:
        listener.read(read, sys._getframe(1))
    return None


def _on_call(code: CodeType, offset: int, function: object, first_argument: object) -> None:
    if (listener := _listener.get()) and listener in _listeners:
        listener.called(function, first_argument)


def _on_raise(code: CodeType, offset: int, error: BaseException) -> None:
    if id(code) in _followed and (listener := current_listener()):
        listener.raised(error)
