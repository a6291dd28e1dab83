"""Delivers Ctrl+C to a script, whether it is computing, sleeping or awaiting."""

import asyncio
import functools
import signal
import sys
import time

from .shutdown import flush_files

_NAP_SECONDS = 0.05
_TOOL = 5  # of sys.monitoring; this one is an optimizer's

_pyodide_sleep = time.sleep
_sleepers = 0
_is_pending = False


def install() -> None:
    signal.signal(signal.SIGINT, interrupt)
    time.sleep = _sleep
    # A task hands KeyboardInterrupt to whoever awaits it. Pyodide would also fail the worker.
    asyncio.get_running_loop()._keyboard_interrupt_handler = lambda: None


def ignore() -> None:
    """The script has ended, and nothing should cut its shutdown short."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    asyncio.current_task().uncancel()


def interrupt(*_: object) -> None:
    global _is_pending
    flush_files()  # in case the script carries on, and is abandoned
    if _sleepers:
        _is_pending = True
    elif asyncio.current_task():
        raise KeyboardInterrupt
    else:
        for task in asyncio.all_tasks():
            task.cancel()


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


@functools.wraps(time.sleep)
def _sleep(seconds: float) -> None:
    """Sleep in naps, since nothing can be raised into Pyodide's sleep."""
    global _sleepers, _is_pending
    end = time.monotonic() + seconds
    _sleepers += 1
    try:
        _pyodide_sleep(min(seconds, _NAP_SECONDS))
        while not _is_pending and (left := end - time.monotonic()) > 0:
            _pyodide_sleep(min(left, _NAP_SECONDS))
    finally:
        _sleepers -= 1
    if _is_pending:
        _is_pending = False
        raise KeyboardInterrupt
