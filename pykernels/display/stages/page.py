"""The stage of a page. It talks through a MessagePort to page/stage.js, on any thread."""

import asyncio
import functools
import io
import json
import re
import time
from collections.abc import Awaitable, Callable
from importlib import resources
from typing import Any

import numpy as np

from ...browser import to_javascript
from ...errors import ContextLostError
from ..figures import Figure
from ..png import to_png
from .base import Picture, Pointer, Stage

MAX_FIGURES = 24
MAX_CONTROLS = 64
_FLOOD_SECONDS = 0.25
_PICTURE = {"kind": "picture", "name": "", "value": None}


class PageStage(Stage):
    def __init__(self, port: Any = None) -> None:
        super().__init__()
        # Called when a control changes that no animation reads, so that a host can run again.
        self.on_stale: Callable[[], None] = lambda: None
        self._port: Any = None
        self._listener: Any = None
        self._figures: dict[str, tuple[Figure, str | None]] = {}  # the oldest first
        self._unsent: dict[str, None] = {}
        self._has_dropped = False
        self._burst = 0  # figures sent since the event loop last ran
        self._last_sent = 0.0
        self._declared: dict[str, dict[str, Any]] = {}
        self._read_once: set[str] = set()
        self._chosen: dict[str, tuple[dict[str, Any], Any]] = {}
        self._is_picture_fresh = False
        self._waiting: list[asyncio.Future[tuple[float, Pointer]]] = []
        if port is not None:
            self.listen(port)

    def listen(self, port: Any) -> None:
        from pyodide.ffi import create_proxy

        self._port, self._listener = port, create_proxy(self._receive)
        port.onmessage = self._listener

    def hang_up(self) -> None:
        port, self._port = self._port, None
        if port is not None:
            port.onmessage = None
            port.close()
            self._listener.destroy()

    def begin_run(self) -> None:
        """Start afresh. The page keeps what it shows until `sweep`, so that nothing flickers."""
        self._count, self._poll = 0, None
        for collection in (self._figures, self._unsent, self._declared, self._read_once):
            collection.clear()

    def sweep(self) -> None:
        """Take off the page whatever is no longer here."""
        self._chosen = {name: self._chosen[name] for name in self._chosen.keys() & self._declared}
        self._send("keep", figures=list(self._figures), controls=list(self._declared))

    def place(self, key: str, figure: Figure, title: str | None) -> None:
        self._figures[key] = figure, title
        self._unsent[key] = None
        if len(self._figures) > MAX_FIGURES:
            del self._figures[oldest := next(iter(self._figures))]
            self._unsent.pop(oldest, None)
            self._has_dropped = True
        if not self._burst:
            asyncio.get_event_loop().call_soon(self._end_burst)
        self._burst += 1
        # A loop that shows without a pause would bury the page, so only its latest are sent.
        if self._burst <= MAX_FIGURES or time.perf_counter() > self._last_sent + _FLOOD_SECONDS:
            self._send_figures()

    def control(self, declaration: dict[str, Any]) -> Any:
        name = declaration["name"]
        if self._declared.get(name) != declaration:
            if name not in self._declared and len(self._declared) == MAX_CONTROLS:
                raise ValueError(f"a page shows at most {MAX_CONTROLS} controls")
            self._declared[name] = declaration
            self._send("control", declaration=json.dumps(declaration))
            if name in self._chosen and self._chosen[name][0] != declaration:
                del self._chosen[name]  # the page makes a new control, at its first value
        if self._is_read_once():
            self._read_once.add(name)
        return self._chosen[name][1] if name in self._chosen else declaration["value"]

    def picture(self) -> Picture:
        self.control(_PICTURE)
        if self._is_picture_fresh:
            self._is_picture_fresh = False
            self._send("pictureTaken")  # the webcam waits for this before its next frame
        return super().picture()

    def next_tick(self) -> Awaitable[tuple[float, Pointer]]:
        self._waiting.append(asyncio.get_event_loop().create_future())
        self._send("wantTick")
        return self._waiting[-1]

    def on_animations_ended(self) -> None:
        self._waiting.clear()
        self._send("idle")

    def _is_read_once(self) -> bool:
        return self._frame is None

    def _end_burst(self) -> None:
        self._burst = 0
        self._send_figures()

    def _send_figures(self) -> None:
        while self._unsent:
            del self._unsent[key := next(iter(self._unsent))]
            figure, title = self._figures[key]
            bitmap, legend = figure.bitmap(), figure.legend
            if self._figures.get(key) != (figure, title):  # it went while its bitmap was read
                bitmap.close()
                continue
            self._send(
                "figure",
                bitmap,
                key=key,
                title=title,
                kind=figure.kind,
                caption=figure.caption,
                legend=legend and legend._asdict(),
                bitmap=bitmap,
            )
        if self._has_dropped:
            self._has_dropped = False
            self.sweep()
        self._last_sent = time.perf_counter()

    def _send(self, kind: str, /, *transferred: Any, **content: Any) -> None:
        self._port.postMessage(to_javascript({"type": kind, **content}), to_javascript(transferred))

    def _receive(self, event: Any) -> None:
        message = event.data
        match message.type:
            case "tick":
                waiting, self._waiting = self._waiting, []
                for due in waiting:
                    if not due.done():
                        due.set_result((message.delta, Pointer(**message.pointer.to_py())))
            case "control":
                declaration = json.loads(message.declaration)
                name = declaration["name"]
                if self._declared.get(name, declaration) == declaration:
                    self._chosen[name] = declaration, message.value
                    self._note_change(name)
            case "picture":
                self.given_picture, self._is_picture_fresh = Picture(message.bitmap), True
                self._note_change("")
            case "probe" | "values" | "png":
                # A plain callback cannot suspend for a read, as one from the event loop can.
                asyncio.get_event_loop().call_soon(self._answer, message)

    def _note_change(self, name: str) -> None:
        if name in self._read_once:
            self.on_stale()

    def _answer(self, question: Any) -> None:
        answer: str | bytes | None = None
        try:
            if question.key not in self._figures:
                return
            figure, _ = self._figures[question.key]
            if question.type == "probe":
                answer = figure.probe(question.x, question.y)
            elif question.type == "png":
                answer = to_png(figure, (question.x, question.y))
            else:
                np.save(file := io.BytesIO(), figure.values())
                answer = file.getvalue()
        except ContextLostError:
            pass  # no answer tells the page that the values are gone
        finally:
            self._send("answer", id=question.id, answer=answer)


@functools.cache
def page_module_url(name: str = "stage.js") -> str:
    """A blob URL of one of the page's modules, since a wheel's files have no URL of their own."""
    import js

    source = resources.files("pykernels.display").joinpath("page", name).read_text("utf-8")
    linked = re.sub(r'(?<=from ")\./([\w-]+\.js)', lambda file: page_module_url(file[1]), source)
    blob = js.Blob.new(to_javascript([linked]), to_javascript({"type": "text/javascript"}))
    return str(js.URL.createObjectURL(blob))
