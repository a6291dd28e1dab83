"""Sleeps and reads that Stop can end.

Both suspend Python, where cancelling the task does not reach it. Without JSPI, Pyodide's sleep
blocks instead, and does not look for an interrupt.
"""

import asyncio
import contextlib
import functools
import sys
import time

from _suspension import surround_reads

from . import script

_SLICE_SECONDS = 0.05
_plain_sleep = time.sleep
_stops = 0
_readers = []


def install():
    time.sleep = _sleep
    surround_reads(_reading)


def stop_all():
    """Each wait of the script's that is under way raises when it wakes."""
    global _stops
    _stops += 1


def is_reading(task):
    return task in _readers


@functools.wraps(_plain_sleep)
def _sleep(seconds, /):
    stops, end = _stops, time.monotonic() + seconds
    if not seconds >= 0:
        raise ValueError("sleep length must be non-negative")
    while True:
        _plain_sleep(min(seconds, _SLICE_SECONDS))
        if _stops != stops:
            _end_if_cancelled()
            raise script.Stopped
        if (seconds := end - time.monotonic()) <= 0:
            return


@contextlib.contextmanager
def _reading():
    """The page's own reads, such as a probe's, go on after Stop."""
    stops = _stops
    _readers.append(task := asyncio.current_task())
    try:
        yield
    finally:
        _readers.remove(task)
    if _stops != stops:
        _end_if_cancelled()
        if script.is_behind(sys._getframe()):
            raise script.Stopped


def _end_if_cancelled():
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError
