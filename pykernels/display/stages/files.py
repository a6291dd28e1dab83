"""The stage of a headless run."""

import asyncio
import re
from collections.abc import Awaitable
from pathlib import Path

from ..figures import Figure
from ..png import to_png
from .base import FRAME_SECONDS, Pointer, Stage

_DEFAULT_FRAMES = 60


class FileStage(Stage):
    """Writes each figure as a PNG, and of an animation the last frame. Its clock is simulated."""

    def __init__(self, stem: Path, frames: int | None) -> None:
        super().__init__()
        self.is_supervised = True
        self.files: dict[str, Path] = {}
        self._stem = stem
        self._frames = frames
        self._unwritten: dict[str, Figure] = {}

    def place(self, key: str, figure: Figure, title: str | None) -> None:
        if key not in self.files:
            words = re.findall(r"\w+", (title or "")[:40].lower())
            name = "-".join([self._stem.name, str(len(self.files) + 1), *words])
            self.files[key] = self._stem.with_name(f"{name}.png")
        self._unwritten[key] = figure
        if self._frame is None:
            self.flush()

    def flush(self) -> None:
        while self._unwritten:
            key, figure = self._unwritten.popitem()
            self.files[key].write_bytes(to_png(figure))

    def frame_count(self, asked: int | None) -> int:
        return min(filter(None, (asked, self._frames)), default=_DEFAULT_FRAMES)

    def next_tick(self) -> Awaitable[tuple[float, Pointer]]:
        return asyncio.ensure_future(asyncio.sleep(0, (FRAME_SECONDS, Pointer())))
