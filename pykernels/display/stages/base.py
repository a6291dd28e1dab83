"""What every stage does, which is all that a worker with no page can."""

import asyncio
import contextlib
import time
import traceback
from collections.abc import Awaitable, Coroutine, Hashable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from ...ops.array import Array
from ...scopes import setting
from ..figures import Figure
from ..polling import FaultPoll

FRAME_SECONDS = 1 / 60


@dataclass(frozen=True)
class Pointer:
    """The pointer, as it last was over a picture.

    Attributes:
        x, y: Its place, from 0 at the picture's left and top to 1 at its right and bottom.
        dx, dy: How far it moved since the frame before, in the same units.
        down: Whether it is pressed.
        over: Whether it is over a picture now.
    """

    x: float = 0.5
    y: float = 0.5
    dx: float = 0.0
    dy: float = 0.0
    down: bool = False
    over: bool = False


class Picture:
    """The user's ImageBitmap, if there is one, and the arrays made from it.

    It is closed only once nothing holds it, since the next can arrive while an upload waits.
    """

    def __init__(self, image: Any = None) -> None:
        self.image = image
        self.arrays: dict[Hashable, Array] = {}

    def __del__(self) -> None:
        if self.image is not None:
            self.image.close()


@dataclass
class _Drawing:
    """A frame of an animation. A task that it starts inherits it, and may outlive it."""

    animation: int
    poll: FaultPoll
    figures: int = 0
    is_over: bool = False


_drawing: ContextVar[_Drawing | None] = ContextVar("drawing", default=None)


class Stage:
    """Runs animations on a timer, and leaves controls at their first values."""

    def __init__(self) -> None:
        self.animations: set[asyncio.Task[None]] = set()
        self.is_supervised = False  # whether someone will `finish`, and report the errors
        self.given_picture = Picture()
        self._count = 0
        self._poll: FaultPoll | None = None

    @property
    def poll(self) -> FaultPoll:
        """For the faults behind what is shown now."""
        if frame := self._frame:
            return frame.poll
        self._poll = self._poll or FaultPoll(is_supervised=self.is_supervised)
        return self._poll

    @property
    def _frame(self) -> _Drawing | None:
        return frame if (frame := _drawing.get()) and not frame.is_over else None

    def place(self, key: str, figure: Figure, title: str | None) -> None:
        """Display a figure, instead of any other that had this key."""
        raise RuntimeError(
            "show: this worker has no page to draw on. Call pk.display.connect() first, or pass "
            "an OffscreenCanvas as canvas="
        )

    def control(self, declaration: dict[str, Any]) -> Any:
        return declaration["value"]

    def picture(self) -> Picture:
        return self.given_picture

    def frame_count(self, asked: int | None) -> int | None:
        return asked

    def next_tick(self) -> Awaitable[tuple[float, Pointer]]:
        """Ask for a frame. When it is due, the result is the time that passed and the pointer."""
        loop, start = asyncio.get_event_loop(), time.perf_counter()
        due: asyncio.Future[tuple[float, Pointer]] = loop.create_future()

        def arrive() -> None:
            if not due.done():
                due.set_result((time.perf_counter() - start, Pointer()))

        loop.call_later(FRAME_SECONDS, arrive)
        return due

    def on_animations_ended(self) -> None:
        """The last animation has ended."""

    def show(self, figure: Figure, title: str | None) -> None:
        if title is not None:
            key = f"title {title}"
        elif frame := self._frame:
            key = f"{frame.animation}.{frame.figures}"
            frame.figures += 1
        else:
            key = str(self.next_number())
        self.place(key, figure, title)

    def next_number(self) -> int:
        self._count += 1
        return self._count

    @contextlib.contextmanager
    def frame_of(self, animation: int, poll: FaultPoll) -> Iterator[None]:
        frame = _Drawing(animation, poll)
        try:
            with setting(_drawing, frame):
                yield
        finally:
            frame.is_over = True

    def launch(self, frames: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        task = asyncio.ensure_future(frames)
        self.animations.add(task)
        task.add_done_callback(self._retire)
        return task

    async def verify(self) -> None:
        """Raise any fault behind the figures that were shown outside an animation."""
        poll, self._poll = self._poll, None
        if poll:
            await poll.finish()

    async def finish(self) -> None:
        """Wait for every animation, and raise the first error of any."""
        await self.verify()
        while self.animations:
            ended, _ = await asyncio.wait(self.animations, return_when=asyncio.FIRST_EXCEPTION)
            self.animations -= ended
            for task in ended:
                if not task.cancelled():
                    task.result()

    def _retire(self, task: "asyncio.Task[None]") -> None:
        error = None if task.cancelled() else task.exception()
        if error is None or not self.is_supervised:
            self.animations.discard(task)
            if error is not None:
                traceback.print_exception(error)
        if all(each.done() for each in self.animations):
            self.on_animations_ended()
