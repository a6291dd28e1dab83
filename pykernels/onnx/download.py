"""Fetches files with the browser, and reports the bytes as they arrive."""

import io
from collections.abc import Callable
from typing import Any


class Downloads:
    def __init__(self, progress: Callable[[int, int | None], object] | None) -> None:
        self._progress = progress
        self._received = 0

    async def fetch(self, url: str) -> bytes:
        import js
        from pyodide.ffi import JsException

        try:
            response = await js.fetch(url)
            if not response.ok:
                raise OSError(f"{url} answered {response.status} {response.statusText}")
            return await self._read(response) if response.body else b""
        except JsException as error:
            raise OSError(
                f"{url} could not be downloaded ({error}); the network may be down, or the server "
                "may not allow this page to read it (CORS)"
            ) from None

    async def _read(self, response: Any) -> bytes:
        length = str(response.headers.get("Content-Length"))
        total = self._received + int(length) if length.isdecimal() else None
        reader, content = response.body.getReader(), io.BytesIO()
        while not (chunk := await reader.read()).done:
            self._received += content.write(chunk.value.to_bytes())
            if total is not None and self._received > total:
                total = None  # it was the compressed length
            if self._progress is not None:
                self._progress(self._received, total)
        return content.getvalue()
