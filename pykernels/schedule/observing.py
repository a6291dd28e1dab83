"""The slow way to draw, for when something is watching: a profile, or the DEBUG flag."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from ..backends.device import Device
from ..scopes import setting
from .draws import Draw

# Each is given a draw with its record and operands, and returns the context in which it is made.
Observer = Callable[[Draw, Any, Sequence[Any]], contextlib.AbstractContextManager[object]]
observers: ContextVar[list[Observer] | None] = ContextVar("observers", default=None)


@contextlib.contextmanager
def observing(observer: Observer) -> Iterator[None]:
    """Show it the draws of this task, and of those that it starts, until the block ends."""
    watching = [*(observers.get() or ()), observer]
    try:
        with setting(observers, watching):
            yield
    finally:
        watching.remove(observer)


def draw_observed(device: Device, draw: Draw, record: Any, operands: Sequence[Any]) -> None:
    with contextlib.ExitStack() as stack:
        for observer in observers.get() or ():
            stack.enter_context(observer(draw, record, operands))
        device.loop.draw(record, *operands)
    if draw.is_debugged:
        print(f"pykernels: {', '.join(draw.operations)} {draw.shape}", file=sys.stderr)
        device.check_health()
