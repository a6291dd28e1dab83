"""The stage of one run of a notebook's cell."""

import asyncio
import base64
import functools
import json
import sys
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from ....scopes import setting
from ...figures import Figure
from ...png import to_png
from ...polling import FaultPoll
from ..base import Pointer, Stage
from ..page import PageStage
from .live import divert_printing, live_stage

POLL_SECONDS = 0.01
_MOST_CHARACTERS = 10_000


class Cell(Protocol):
    """What a stage needs of its notebook."""

    def add_png(self, encoded: str, label: str) -> Callable[[str, str], None]:
        """Show a PNG, given in base 64. The result replaces it with another."""

    def add_widget(self, make: Callable[[], Any]) -> Any:
        """Make a widget, show it and return it."""

    def dress(self, animation: "asyncio.Task[None]") -> None:
        """Keep the task from being shown, when it is the value of the cell's last line."""

    def on_control_read(self) -> None:
        """A control was read outside an animation."""

    def on_output_removed(self) -> None: ...

    def is_running(self) -> bool: ...

    def is_busy(self) -> bool:
        """Whether running the cell again has to wait."""

    async def run_again(self) -> None: ...


class CellStage(PageStage):
    """Shows PNGs, which a notebook can save, until a control or an animation opens a widget.

    The widget is a page's stage. It talks over a BroadcastChannel, since a notebook holds back a
    widget's own messages while any cell runs. Until it is on the page, a timer paces the frames.
    """

    def __init__(self, cell: Cell) -> None:
        super().__init__()
        self.on_stale = self._note_stale
        self.is_closed = False
        self._cell = cell
        self._pngs: dict[str, Callable[[str, str], None]] = {}
        self._widget: Any = None
        self._has_tried_widget = False
        self._is_seen = False
        self._text = ""
        self._is_text_due = False
        self._is_stale = False
        self._rerun: asyncio.Task[None] | None = None

    @property
    def has_widget(self) -> bool:
        return self._widget is not None

    @property
    def is_drawing(self) -> bool:
        return self._frame is not None

    def place(self, key: str, figure: Figure, title: str | None) -> None:
        if self.has_widget and key not in self._pngs:
            super().place(key, figure, title)
            return
        png = base64.b64encode(to_png(figure)).decode(), title or figure.caption
        if self.is_closed:  # while a frame waited for the GPU
            return
        if key in self._pngs:
            self._pngs[key](*png)
        else:
            self._pngs[key] = self._cell.add_png(*png)

    def control(self, declaration: dict[str, Any]) -> Any:
        self._open_widget()
        if self.has_widget and not self.is_drawing:
            self._cell.on_control_read()
        return super().control(declaration)

    @contextmanager
    def frame_of(self, animation: int, poll: FaultPoll) -> Iterator[None]:
        self._open_widget()
        divert_printing()
        with setting(live_stage, self), super().frame_of(animation, poll):
            yield

    def launch(self, frames: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        with setting(live_stage, self):  # for the error that may end it
            task = super().launch(frames)
        self._cell.dress(task)
        return task

    def next_tick(self) -> Awaitable[tuple[float, Pointer]]:
        return super().next_tick() if self._is_seen else Stage.next_tick(self)

    def write(self, text: str) -> None:
        """Add to the text under the widget's controls."""
        self._text = (self._text + text)[-_MOST_CHARACTERS:]
        if not self._is_text_due:
            self._is_text_due = True
            asyncio.get_event_loop().call_soon(self._send_text)

    def clear_text(self) -> None:
        self._text = ""
        self.write("")

    def close(self) -> None:
        """Stop for good, since the output is gone or is about to be replaced."""
        self.is_closed = True
        for task in (*self.animations, self._rerun):
            if task:
                task.cancel()
        self.begin_run()
        self.hang_up()
        widget, self._widget, self._is_seen = self._widget, None, False
        if widget:
            widget.close()

    def _is_read_once(self) -> bool:
        """A task that outlives the cell reads for itself, and another run would double it."""
        return super()._is_read_once() and self._cell.is_running()

    def _open_widget(self) -> None:
        if self._has_tried_widget or self.is_closed:
            return
        self._has_tried_widget = True
        try:
            from .widget import StageWidget
        except ModuleNotFoundError as error:
            if error.name != "anywidget":
                raise
            _suggest_anywidget()
        else:
            self._widget = self._cell.add_widget(StageWidget)
            self.listen(self._widget.open_channel())

    def _receive(self, event: Any) -> None:
        match event.data.type:
            case "mounted":
                self._is_seen = True
                for declaration in self._declared.values():
                    self._send("control", declaration=json.dumps(declaration))
                self._send_text()
                asyncio.get_event_loop().call_soon(self._send_figures)  # which may suspend
            case "removed":
                self._cell.on_output_removed()
            case _:
                super()._receive(event)

    def _send(self, kind: str, /, *transferred: Any, **content: Any) -> None:
        if self._is_seen:
            super()._send(kind, **content)
        for bitmap in transferred:  # a channel copies, where a port would take
            bitmap.close()

    def _send_figures(self) -> None:
        if self._is_seen:
            super()._send_figures()

    def _send_text(self) -> None:
        self._is_text_due = False
        self._send("text", text=self._text)

    def _note_stale(self) -> None:
        self._is_stale = True
        if self._rerun is None or self._rerun.done():
            self._rerun = asyncio.ensure_future(self._catch_up())

    async def _catch_up(self) -> None:
        """Run the cell again, once for all the changes that came during the run before."""
        while self._is_stale:
            await asyncio.sleep(POLL_SECONDS)
            if self._cell.is_busy():
                continue
            for task in self.animations:
                task.cancel()
            if self.animations:
                await asyncio.wait(self.animations)
            self._is_stale, self._text = False, ""
            self.begin_run()
            await self._cell.run_again()
            self.sweep()
            self._send_text()


@functools.cache
def _suggest_anywidget() -> None:
    print(
        "pykernels: for live controls, the pointer and Pause, install anywidget and run this cell "
        "again.",
        file=sys.stderr,
    )
