"""Delivers Ctrl+C to a script, whether it is computing, sleeping, reading or awaiting."""

import asyncio
import contextlib
import functools
import signal
import time
from collections.abc import Iterator
from types import FrameType

from _suspension import is_in_pyodide, surround_reads

from .shutdown import flush_files

_NAP_SECONDS = 0.05

_pyodide_sleep = time.sleep
_sleepers = 0
_is_pending = False


def install() -> None:
    signal.signal(signal.SIGINT, interrupt)
    time.sleep = _sleep
    surround_reads(_suspended)
    # A task hands KeyboardInterrupt to whoever awaits it. Pyodide would also fail the worker.
    asyncio.get_running_loop()._keyboard_interrupt_handler = lambda: None


def ignore() -> None:
    """The script has ended, and nothing should cut its shutdown short."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    asyncio.current_task().uncancel()


def interrupt(_: int = signal.SIGINT, frame: FrameType | None = None) -> None:
    global _is_pending
    flush_files()  # in case the script carries on, and is abandoned
    if _sleepers:
        _is_pending = True
    elif not asyncio.current_task():
        for task in asyncio.all_tasks():
            task.cancel()
    elif is_in_pyodide(frame):
        asyncio.get_running_loop().call_soon(interrupt)
    else:
        raise KeyboardInterrupt


@functools.wraps(time.sleep)
def _sleep(seconds: float) -> None:
    """Sleep in naps, since nothing can be raised into Pyodide's sleep."""
    end = time.monotonic() + seconds
    with _suspended():
        _pyodide_sleep(min(seconds, _NAP_SECONDS))
        while not _is_pending and (left := end - time.monotonic()) > 0:
            _pyodide_sleep(min(left, _NAP_SECONDS))


@contextlib.contextmanager
def _suspended() -> Iterator[None]:
    """An interrupt that comes during the block is raised at its end."""
    global _sleepers, _is_pending
    _sleepers += 1
    try:
        yield
    finally:
        _sleepers -= 1
    if _is_pending:
        _is_pending = False
        raise KeyboardInterrupt
