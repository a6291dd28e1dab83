"""Another site, whose files a test may change, move, cut or withhold."""

import contextlib
import gzip
import threading
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


@dataclass
class File:
    content: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)  # None leaves a usual one out
    is_cut: bool = False
    is_compressed: bool = False
    takes_head: bool = True


def redirect(location):
    return File(status=302, headers={"Location": location})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.server.is_down:
            return
        path = unquote(urlsplit(self.path).path)[1:]
        file = self.server.files.get(path, File(status=404))
        if self.command == "HEAD" and not file.takes_head:
            file = File(status=405)
        content = gzip.compress(file.content, 1) if file.is_compressed else file.content
        headers = {
            "Access-Control-Allow-Origin": "*",
            "Access-Control-Expose-Headers": "ETag",
            "Content-Encoding": "gzip" if file.is_compressed else None,
            "Content-Length": len(content),
            "ETag": f'"{zlib.crc32(file.content)}"',
        }
        self.send_response(file.status)
        for name, value in (headers | file.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if self.command == "GET" and file.status == 200:
            self.server.sent.append(path)
            with contextlib.suppress(ConnectionError):
                self.wfile.write(content[: len(content) // 2] if file.is_cut else content)

    do_HEAD = do_GET

    def log_message(self, format, *args):
        pass


@contextlib.contextmanager
def hosting():
    """The server has `files` by path, the paths that it has `sent`, and `is_down`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.files, server.sent, server.is_down = {}, [], False
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
