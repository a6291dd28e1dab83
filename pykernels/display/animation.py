"""pk.animate: calls a function for each frame."""

import asyncio
import inspect
import itertools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..backends.current import get_device
from .polling import FaultPoll
from .showing import show
from .stages import current_stage, refuse_under_jit
from .stages.base import FRAME_SECONDS, Pointer, Stage


@dataclass(frozen=True)
class Frame:
    """What an animation's function is given.

    Attributes:
        index: The frame's number, from 0.
        time: Seconds since the first frame, pauses left out.
        delta: Seconds since the frame before.
        rate: Frames per second, smoothed.
        pointer: The mouse, pen or finger.
    """

    index: int
    time: float
    delta: float
    rate: float
    pointer: Pointer


def animate(draw: Callable[[Frame], Any], *, frames: int | None = None) -> "asyncio.Task[None]":
    """Call `draw(frame)` at each refresh of the screen, and show what it returns, if anything.

    The first frame is drawn at once, and the rest in the background: await the returned task, or
    cancel it. It ends by itself after `frames`. Figures that `draw` shows replace those of the
    frame before.
    """
    refuse_under_jit("animate", "apply pk.jit to the work inside the frame instead")
    if not callable(draw) or inspect.iscoroutinefunction(draw):
        raise TypeError(f"animate takes a plain function of one Frame, not {draw!r}")
    if frames is not None and operator.index(frames) < 1:
        raise ValueError(f"animate: frames must be at least 1, not {frames}")
    get_device()
    stage = current_stage()
    number, poll = stage.next_number(), FaultPoll(is_supervised=True)

    def present(frame: Frame) -> None:
        poll.raise_found()
        with stage.frame_of(number, poll):
            if (result := draw(frame)) is not None:
                show(result)

    present(first := Frame(0, 0.0, FRAME_SECONDS, 1 / FRAME_SECONDS, Pointer()))
    return stage.launch(_continue(stage, poll, present, first, stage.frame_count(frames)))


async def _continue(
    stage: Stage, poll: FaultPoll, present: Callable[[Frame], None], frame: Frame, count: int | None
) -> None:
    for index in itertools.count(1) if count is None else range(1, count):
        tick = stage.next_tick()
        await get_device().work_done()  # or a slow GPU would fall ever further behind
        delta, pointer = await tick
        rate = 1 / (0.9 / frame.rate + 0.1 * delta)
        present(frame := Frame(index, frame.time + delta, delta, rate, pointer))
    await poll.finish()
