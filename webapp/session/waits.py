"""A `time.sleep` that Stop can end.

Pyodide's own either suspends Python, where cancelling the task does not reach it, or blocks
without looking for an interrupt.
"""

import functools
import time

from .script import Stopped

_SLICE_SECONDS = 0.05
_plain_sleep = time.sleep
_stops = 0


@functools.wraps(_plain_sleep)
def sleep(seconds, /):
    stops, end = _stops, time.monotonic() + seconds
    if not seconds >= 0:
        raise ValueError("sleep length must be non-negative")
    while True:
        _plain_sleep(min(seconds, _SLICE_SECONDS))
        if _stops != stops:
            raise Stopped
        if (seconds := end - time.monotonic()) <= 0:
            return


def stop_sleepers():
    global _stops
    _stops += 1
