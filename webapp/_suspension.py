"""What a host needs to interrupt a script that suspends, as each read on WebGPU does."""

import functools
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from types import FrameType
from typing import Any

_TOOL = 5  # of sys.monitoring; this one is an optimizer's
_HOSTS = (__name__, "session")  # whose hooks Pyodide calls, as it does the standard library


def surround_reads(context: Callable[[], AbstractContextManager[None]]) -> None:
    """Enter a context for each wait on a promise, which cancelling a task does not end."""
    from pyodide import ffi, webloop

    plain = ffi.run_sync

    @functools.wraps(plain)
    def run_sync(awaitable: Any) -> Any:
        if type(awaitable) is not webloop.PyodideFuture:
            return plain(awaitable)
        with context():
            return plain(awaitable)

    ffi.run_sync = run_sync


def is_in_pyodide(frame: FrameType | None) -> bool:
    """Whether Pyodide's own Python is at work, as it is around each suspension.

    An exception raised there comes out as another, or loses a task, or ends the interpreter.
    """
    for each, _ in traceback.walk_stack(frame) if frame else ():
        package = each.f_globals.get("__name__", "").partition(".")[0]
        if package in ("pyodide", "_pyodide") or each.f_code.co_name == "run_sync":
            return True
        if package not in sys.stdlib_module_names and package not in _HOSTS:
            break
    return False


def check_soon() -> None:
    """Have the running code look for signals at its next jump or call.

    Python tells only its first thread state, and Pyodide makes others while a stack is suspended.
    """
    monitoring, events = sys.monitoring, sys.monitoring.events

    def check(*_: object) -> None:
        monitoring.set_events(_TOOL, events.NO_EVENTS)
        monitoring.free_tool_id(_TOOL)
        repr(None)  # which runs the handlers of pending signals

    if monitoring.get_tool(_TOOL) is None:
        monitoring.use_tool_id(_TOOL, "interrupts")
        monitoring.register_callback(_TOOL, events.JUMP, check)
        monitoring.register_callback(_TOOL, events.PY_START, check)
        monitoring.set_events(_TOOL, events.JUMP | events.PY_START)
