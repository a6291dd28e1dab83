"""Downloads into Pyodide's file system, whose memory is JavaScript's and can be given back."""

import contextlib
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..browser import check_is_browser
from . import cache
from .cache import Origin

Progress: TypeAlias = Callable[[int, int | None], object]

_FOLDER = Path("/dev/shm/pykernels")  # neither the playground nor `run` keeps a copy of /dev
_numbers = itertools.count()
_folders: dict[str, Path] = {}


class UnavailableError(OSError):
    """The server has no such file for this page, as opposed to failing to send it."""


class Download(NamedTuple):
    path: Path  # which the caller removes
    origin: Origin


async def fetch(url: str, /, *, progress: Progress | None = None) -> Path:
    """Download a file, or take it from the browser's cache, and give its path.

    The file is in memory, outside Python's heap, until it is unlinked. `progress(received, total)`
    is called with counts of bytes, and a total of None while that is unknown.

    Raises:
        OSError: The download failed.
    """
    from urllib.parse import unquote, urlsplit  # slow to import

    url = absolute(url)
    path, _ = await download(url, progress or (lambda received, total: None))
    folder = _folders.setdefault(url, path.with_suffix(".d"))  # so a repeat replaces the file
    folder.mkdir(exist_ok=True)
    name = Path(unquote(urlsplit(url).path)).name[-60:]
    return path.replace(folder / (name if name.strip(".") and name.isprintable() else "download"))


def absolute(url: str) -> str:
    check_is_browser()
    import js
    from pyodide.ffi import JsException

    if not isinstance(url, str):
        raise TypeError(f"a URL is a str, not {type(url).__name__}")
    try:
        return str(js.Request.new(url).url)
    except JsException as error:
        raise OSError(f"{url} could not be downloaded ({error})") from None


async def download(url: str, progress: Progress, owner: str = "") -> Download:
    """Without a server to ask, a copy serves only if it was fetched for the same `owner`."""
    import js
    from pyodide.ffi import JsException

    request = js.AbortController.new()
    response, origin, is_kept = await _ask(url, owner, request.signal)
    length = _length(response)
    _FOLDER.mkdir(exist_ok=True)
    path = _FOLDER / str(next(_numbers))
    async with (
        contextlib.nullcontext() if is_kept else cache.keeping(url, response, origin, length)
    ):
        try:
            await _save(response, length, path, progress)
        except BaseException as error:
            request.abort()
            path.unlink(missing_ok=True)
            if not isinstance(error, JsException):
                raise
            await cache.forget(url)
            raise OSError(f"{url} could not be downloaded to its end ({error})") from None
    return Download(path, origin)


async def _ask(url: str, owner: str, signal: Any) -> tuple[Any, Origin, bool]:
    """A response whose body is the file, and whether it is the cache's."""
    import js
    from pyodide.ffi import JsException

    copy, kept = await cache.find(url) or (None, Origin("", "", ""))
    if copy:
        with contextlib.suppress(JsException):  # a conditional GET would need CORS's leave
            head = await js.fetch(url, method="HEAD", cache="no-store")
            if (origin := cache.origin_of(head, owner)).version == kept.version:
                return copy, origin, True
    may_stand_in = copy and kept.owner == owner
    try:
        response = await js.fetch(url, cache="no-cache", signal=signal)
    except JsException as error:
        if may_stand_in:
            return copy, kept, True
        raise UnavailableError(
            f"{url} could not be downloaded ({error}); the network may be down, or the server "
            "may not allow this page to read it (CORS)"
        ) from None
    if response.status >= 500 and may_stand_in:
        return copy, kept, True
    if not response.ok or response.status == 206:
        kind = UnavailableError if 400 <= response.status < 500 else OSError
        raise kind(f"{url} answered {response.status} {response.statusText}")
    origin = cache.origin_of(response, owner)
    if copy and origin.version == kept.version:  # some servers refuse HEAD
        await response.body.cancel()
        return copy, origin, True
    return response, origin, False


def _length(response: Any) -> int:
    """0 if it is unknown. Another site may hide that it is the compressed length."""
    length = response.headers.get("Content-Length") or ""
    return int(length) if length.isdecimal() and not response.headers.get("Content-Encoding") else 0


async def _save(response: Any, length: int, path: Path, progress: Progress) -> None:
    from pyodide_js import FS

    received = room = 0
    with path.open("wb", buffering=0) as file:
        reader = response.body and response.body.getReader()
        while reader and not (chunk := await reader.read()).done:
            received += chunk.value.length
            if received > room:  # each growth copies the file
                room = length if received <= length else received + received // 2
                FS.truncate(str(path), room)  # in `file.truncate`, a lack of memory is fatal
            chunk.value.to_file(file)
            progress(received, length if received <= length else None)
        FS.truncate(str(path), received)
    if received != length:
        progress(received, received)
