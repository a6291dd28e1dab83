"""What a script can read of this machine: its inputs, the modules beside it, and stdin."""

import os
import queue
import sys
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path

from .cache import HostError
from .site import files_under, relative_names, zip_files

_CHUNK_BYTES = 2**20
_PATIENCE_SECONDS = 0.1


def gather_inputs(paths: Sequence[Path]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise HostError(f"the input {path} does not exist")
        top = path.resolve() if path.is_dir() else path
        for file in files_under(top) if top.is_dir() else [top]:
            name = file.relative_to(top.parent).as_posix()
            if not files.setdefault(name, file).samefile(file):
                raise HostError(f"two inputs would both be called {name}: {files[name]}, {file}")
    return files


class Neighbours:
    """The names that can be imported from beside a script. An input hides one of its name."""

    def __init__(self, script: Path, inputs: Iterable[str]) -> None:
        self._root = script.resolve().parent
        taken = {name.partition("/")[0].removesuffix(".py") for name in inputs}
        self._packages = {file.parent.name for file in self._root.glob("*/__init__.py")}
        self.modules = (self._packages | {file.stem for file in self._root.glob("*.py")}) - taken
        self.folders = {folder.name for folder in self._root.glob("*/")} - self.modules - taken

    def archive(self, name: str) -> bytes | None:
        """A module, a package with its data, or the Python files of any other folder."""
        if name not in self.modules | self.folders:
            return None
        if name in self._packages:
            files = list(files_under(self._root / name))
        elif name in self.modules:
            files = [self._root / f"{name}.py"]
        else:
            files = [file for file in files_under(self._root / name) if file.suffix == ".py"]
        return zip_files(relative_names(files, self._root))


class StandardInput:
    """Reads only when asked, so a script that ignores its input leaves it to the next program."""

    def __init__(self) -> None:
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._is_reading = False

    def read(self) -> bytes | None:
        """Empty at the end. None if nothing has come yet, so the worker can see an interrupt."""
        if not self._is_reading:
            self._is_reading = True
            threading.Thread(target=self._read_chunk, daemon=True).start()
        try:
            chunk = self._chunks.get(timeout=_PATIENCE_SECONDS)
        except queue.Empty:
            return None
        self._is_reading = False
        return chunk

    def _read_chunk(self) -> None:
        try:  # not through sys.stdin, whose lock a waiting thread would hold as Python exits
            self._chunks.put(os.read(sys.stdin.fileno(), _CHUNK_BYTES) if sys.stdin else b"")
        except (OSError, ValueError):
            self._chunks.put(b"")
