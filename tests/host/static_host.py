"""A plain web host: files from a folder, with no special headers."""

import contextlib
import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

# For Chromium: a request to any other host fails at once, with an error in the console.
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class _Handler(SimpleHTTPRequestHandler):
    def log_request(self, *args):
        self.server.requests.append(self.path)

    def log_message(self, format, *args):
        pass


@contextlib.contextmanager
def serving_folder(folder, requests=None):
    """Yields its URL, and adds each path that is asked for to `requests`."""
    handler = functools.partial(_Handler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.requests = [] if requests is None else requests
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
