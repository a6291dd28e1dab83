"""Serves a Site on loopback, cross-origin isolated."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from .cache import HostError
from .site import Site

_LOOPBACK = "127.0.0.1"

# Not `mimetypes`: on Windows it reads the registry, which often calls JavaScript plain text.
_CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".mjs": "text/javascript; charset=utf-8",
    ".py": "text/plain; charset=utf-8",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
}


@contextlib.contextmanager
def serving(site: Site, port: int = 0) -> Iterator[str]:
    """Serve in the background, and yield the site's URL. Port 0 takes any free one."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self._reply(site.read)

        def do_POST(self) -> None:
            length = int(self.headers.get("Content-Length", 0))
            if len(body := self.rfile.read(length)) == length:  # or the page was closed
                self._reply(lambda path: site.answer(path, body))

        def handle(self) -> None:
            with contextlib.suppress(ConnectionError):  # the page was closed or reloaded
                super().handle()

        def _reply(self, find: Callable[[str], bytes | None]) -> None:
            # Another host name means that a foreign page has pointed its DNS at this machine.
            if self.headers.get("Host", "").partition(":")[0] not in (_LOOPBACK, "localhost"):
                self.send_error(HTTPStatus.FORBIDDEN)
                return
            path = unquote(urlsplit(self.path).path).removeprefix("/") or "index.html"
            content = find(path)
            if content is None:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            suffix = PurePosixPath(path).suffix
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", _CONTENT_TYPES.get(suffix, "application/octet-stream"))
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Cache-Control", "no-cache")
            self.send_header("Cross-Origin-Opener-Policy", "same-origin")
            self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, format: str, *args: object) -> None:
            """Keep the terminal for the user's own output."""

    class Server(ThreadingHTTPServer):
        # Elsewhere this only skips the wait after a restart. On Windows it shares a busy port.
        allow_reuse_address = sys.platform != "win32"
        allow_reuse_port = False

    try:
        server = Server((_LOOPBACK, port), Handler)
    except (OSError, OverflowError) as error:
        raise HostError(f"cannot serve on port {port} ({error}); pick one with --port") from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://{_LOOPBACK}:{server.server_port}/"
        finally:
            server.shutdown()
