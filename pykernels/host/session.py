"""The host's side of one run of a script: the site that a browser opens, and what it reports."""

import io
import json
import queue
import secrets
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .browser import default_backend
from .bytecode import add_bytecode
from .cache import HostError
from .declared import declared_inputs
from .inputs import Neighbours, StandardInput, gather_inputs
from .site import PAGE_ROOT, SHARED_MODULES, Site, zip_files
from .written import WrittenFiles

_PATIENCE_SECONDS = 0.1


class Session(Site):
    """Opening `page` in any browser starts the script. Call `relay` until there is a `status`."""

    def __init__(
        self,
        script: Path,
        arguments: Sequence[str],
        inputs: Sequence[Path],
        requirements: Sequence[str],
        written: WrittenFiles,
    ) -> None:
        files = gather_inputs([script, *inputs, *declared_inputs(script)])
        super().__init__(requirements)
        self.extras["inputs.zip"] = zip_files(files)
        sources = (PAGE_ROOT / "webapp" / "headless").glob("*.py")
        modules = {f"_headless/{file.name}": file for file in sources}
        self.extras["headless.zip"] = zip_files(modules | SHARED_MODULES)
        self.manifest["archives"].append("headless.zip")
        add_bytecode(self)
        self._written = written
        self._neighbours = Neighbours(script, files)
        self._stdin = StandardInput()
        self._batches: queue.Queue[bytes] = queue.Queue(1)
        self._secret = secrets.token_hex(16)  # or any page or local user could write files here

        self.page = f"webapp/headless/index.html?{self._secret}"
        self.job: dict[str, Any] = {
            "argv": [script.name, *arguments],
            "frames": None,
            "backend": default_backend(),
            "interactive": bool(sys.stdin and sys.stdin.isatty()),
            "modules": sorted(self._neighbours.modules),
            "folders": sorted(self._neighbours.folders),
        }
        self.started_at: float | None = None
        self.status: int | None = None

    def answer(self, path: str, body: bytes) -> bytes | None:
        match path.split("/"):
            case [self._secret, "job"]:
                return json.dumps(self.job).encode()
            case [self._secret, "stdin"]:
                return self._stdin.read()
            case [self._secret, "module", name]:
                return self._neighbours.archive(name)
            case [self._secret, "messages"]:
                self._batches.put(body)
                return b""
        return None

    def relay(self) -> bool:
        """Act on the page's next messages, and say whether any came within a moment."""
        try:
            batch = io.BytesIO(self._batches.get(timeout=_PATIENCE_SECONDS))
        except queue.Empty:
            return False
        for message in json.loads(batch.readline()):
            self._act(message, batch.read(message["length"]))
        return True

    def _act(self, message: dict[str, Any], content: bytes) -> None:
        match message["type"]:
            case "started":
                self.started_at = time.monotonic()
            case "stdout" | "stderr" if stream := getattr(sys, message["type"]):
                stream.flush()
                stream.buffer.write(content)
                stream.buffer.flush()
            case "written":
                self._written.write(message["name"], message["size"], message["start"], content)
            case "removed":
                self._written.remove(message["name"])
            case "shown":
                self._written.figures.append(message["name"])
            case "failed":
                raise HostError(f"Python stopped in the browser: {message['text']}")
            case "exited":
                self.status = message["status"]
