"""What every stage does, which is all that a worker with no page can."""

import asyncio
import contextlib
import time
import traceback
from collections.abc import Awaitable, Coroutine, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from ...ops.array import Array
from ..figures import Figure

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


class Stage:
    """Runs animations on a timer, and leaves controls at their first values."""

    def __init__(self) -> None:
        self.animations: set[asyncio.Task[None]] = set()
        self.is_supervised = False  # whether someone will `finish`, and report the errors
        self.image: Any = None
        self._picture_arrays: dict[Hashable, Array] = {}
        self._count = 0
        self._frame: tuple[int, int] | None = None  # the animation, and its figures so far

    def place(self, key: str, figure: Figure, title: str | None) -> None:
        """Display a figure, instead of any other that had this key."""
        raise RuntimeError(
            "show: this worker has no page to draw on. Call pk.display.connect() first, or pass "
            "an OffscreenCanvas as canvas="
        )

    def control(self, declaration: dict[str, Any]) -> Any:
        return declaration["value"]

    def picture(self) -> tuple[Any, dict[Hashable, Array]]:
        """The user's ImageBitmap if there is one, and a cache that lasts as long as it does."""
        return self.image, self._picture_arrays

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
        elif self._frame is None:
            key = str(self.next_number())
        else:
            animation, shown = self._frame
            key, self._frame = f"{animation}.{shown}", (animation, shown + 1)
        self.place(key, figure, title)

    def next_number(self) -> int:
        self._count += 1
        return self._count

    @contextlib.contextmanager
    def frame_of(self, animation: int) -> Iterator[None]:
        outer, self._frame = self._frame, (animation, 0)
        try:
            yield
        finally:
            self._frame = outer

    def launch(self, frames: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        task = asyncio.ensure_future(frames)
        self.animations.add(task)
        task.add_done_callback(self._retire)
        return task

    async def finish(self) -> None:
        """Wait for every animation, and raise the first error of any."""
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
