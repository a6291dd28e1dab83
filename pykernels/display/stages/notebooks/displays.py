"""IPython's rich output of a cell that a control runs again."""

import uuid
from collections.abc import Callable
from typing import Any

Bundle = dict[str, Any]


class Displays:
    """What the first run displays after it reads a control, later runs replace in turn."""

    def __init__(self, publish: Callable[..., None], write: Callable[[str], None]) -> None:
        self.has_read_control = False
        self._publish = publish
        self._write = write
        self._places: list[Bundle] = []
        self._unused: list[Bundle] = []

    def add(self, data: Bundle, metadata: Bundle | None) -> None:
        self._places.append({"display_id": uuid.uuid4().hex})
        self._publish(data, metadata, transient=self._places[-1])

    def begin_run(self) -> None:
        self.has_read_control, self._unused = False, self._places.copy()

    def replace(self, data: Bundle, metadata: Bundle | None) -> None:
        if not self.has_read_control:
            return
        if self._unused:
            self._publish(data, metadata, transient=self._unused.pop(0), update=True)
        else:  # a cell that has ended can take no new output
            self._write(f"{data.get('text/plain', '')}\n")

    def end_run(self) -> None:
        self.has_read_control = True
        while self._unused:
            self.replace({"text/plain": ""}, {})
