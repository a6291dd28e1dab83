"""The copies in the browser's cache. It may be missing, forbidden or full, which is no error."""

import contextlib
from collections.abc import AsyncIterator
from typing import Any, NamedTuple

_NAME = "pykernels"


class Origin(NamedTuple):
    """Where a file came from. Each field is a header of its copy."""

    url: str  # after redirects
    version: str  # empty if a change could not be noticed
    owner: str  # the version of the file that it was fetched for, if any


def origin_of(response: Any, owner: str) -> Origin:
    import js

    tag, date = (response.headers.get(name) or "" for name in ("ETag", "Last-Modified"))
    if not (response.status == 200 and (tag or date)):
        return Origin(response.url, "", owner)
    # Many servers' tags are only a time and a size, which two targets of a redirect may share.
    return Origin(response.url, ascii([js.URL.new(response.url).pathname, tag, date]), owner)


async def find(url: str) -> tuple[Any, Origin] | None:
    with _if_possible():
        if response := await (await _open()).match(url):
            notes = (response.headers.get(f"Pykernels-{name}") or "" for name in Origin._fields)
            return response, Origin(*notes)
    return None


async def forget(url: str) -> None:
    with _if_possible():
        await (await _open()).delete(url)


@contextlib.asynccontextmanager
async def keeping(url: str, response: Any, origin: Origin, length: int) -> AsyncIterator[None]:
    """Replace the copy while the block reads the response. The browser drops a body that fails."""
    import js

    writing = None
    if not (response.headers.get("Content-Type") or "").startswith("text/html"):  # an error page
        await forget(url)
        if origin.version and "no-store" not in (response.headers.get("Cache-Control") or ""):
            headers = js.Headers.new()
            headers.set("Content-Length", str(length))
            for name, value in origin._asdict().items():
                headers.set(f"Pykernels-{name}", value)
            with _if_possible():
                cache = await _open()
                writing = cache.put(url, js.Response.new(response.clone().body, headers=headers))
    try:
        yield
    finally:
        if writing is not None:
            with _if_possible():
                await writing


def _open() -> Any:
    import js

    return js.caches.open(_NAME)


def _if_possible() -> contextlib.AbstractContextManager[None]:
    from pyodide.ffi import JsException

    return contextlib.suppress(JsException, AttributeError)  # insecure pages have no `caches`
