"""The slow way to draw, for when something is watching: a profile, or the DEBUG flag."""

import contextlib
import sys
from collections.abc import Callable, Sequence
from typing import Any

from ..webgl.device import Device
from .schedule import Draw

# Each is given a draw with its record and operands, and returns the context in which it is made.
Observer = Callable[[Draw, Any, Sequence[Any]], contextlib.AbstractContextManager[object]]
observers: list[Observer] = []


def draw_observed(device: Device, action: Draw, record: Any, operands: Sequence[Any]) -> None:
    with contextlib.ExitStack() as stack:
        for observer in observers:
            stack.enter_context(observer(action, record, operands))
        device.replay.draw(record, *operands)
    if action.is_debugged:
        print(f"pykernels: {', '.join(action.operations)} {action.shape}", file=sys.stderr)
        device.check_health()
