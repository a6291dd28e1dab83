"""Times draws by timestamp queries."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ...browser import BoundMethods
from .waiting import wait_for


class TimestampTimer:
    method = "timestamp queries"

    def __init__(self, loop: BoundMethods) -> None:
        self._stopwatch: Any = loop.stopwatch()
        self._milliseconds: list[float] | None = None

    @property
    def milliseconds(self) -> list[float]:
        if self._milliseconds is None:
            wait_for("ending a profile", self.finish)
        return self._milliseconds or []

    @contextlib.contextmanager
    def timing(self) -> Iterator[None]:
        self._stopwatch.start()
        try:
            yield
        finally:
            self._stopwatch.stop()

    async def finish(self) -> None:
        self._milliseconds = list(await self._stopwatch.finish())
