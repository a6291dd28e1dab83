"""Sends what the script prints to the page, up to a limit for each run."""

import contextlib
import io

MAX_CHARACTERS = 100_000
MAX_WRITES = 4000  # print makes two


class Output:
    def __init__(self, emit):
        self._emit = emit
        self._characters = self._writes = 0
        self._is_open = True

    def restart(self):
        self._characters = self._writes = 0
        self._is_open = True
        self._emit("clear")

    @contextlib.contextmanager
    def silenced(self):
        was_open, self._is_open = self._is_open, False
        try:
            yield
        finally:
            self._is_open = was_open

    def stream(self, kind):
        return _Stream(self, kind)

    def write(self, kind, text):
        if not self._is_open:
            return
        self._emit("output", {"kind": kind, "text": text[: MAX_CHARACTERS - self._characters]})
        self._characters += len(text)
        self._writes += 1
        if self._characters > MAX_CHARACTERS or self._writes >= MAX_WRITES:
            self._is_open = False
            notice = "The output was cut off here, as there is too much. The script goes on."
            self._emit("output", {"kind": "notice", "text": notice})


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, output, kind):
        self._output, self._kind = output, kind

    def write(self, text):
        self._output.write(self._kind, text)
        return len(text)
