"""What Python does as it exits, which Pyodide never does."""

import atexit
import contextlib
import gc
import io
import mmap
import sys
import types
import zipfile
from pathlib import Path
from typing import Any

_STREAM = io.IOBase.__base__  # the C class, which is far quicker to test for


def shut_down(home: Path) -> None:
    """Run the exit handlers, release the script's globals, and finish the files still open."""
    atexit._run_exitfuncs()
    flush_files()
    for name, module in reversed(list(sys.modules.items())):
        namespace = vars(module) if type(module) is types.ModuleType else {}
        if name == "__main__" or str(namespace.get("__file__")).startswith(f"{home}/"):
            _release(namespace)
    # Compressors write their last bytes on closing. They are in Python, and plain files in C.
    streams = _instances(_STREAM, mmap.mmap)
    _call("close", [s for s in streams if isinstance(s, io.BufferedIOBase) and _is_in_python(s)])
    _call("close", _instances(zipfile.ZipFile))
    _call("flush", streams)


def flush_files() -> None:
    _call("flush", _instances(_STREAM, mmap.mmap))


def _release(namespace: dict[str, Any]) -> None:
    """Last first, and leaving the imports and definitions, which a __del__ may need."""
    for name in reversed(list(namespace)):
        value = namespace.get(name)
        is_needed = callable(value) or issubclass(type(value), types.ModuleType)
        del value
        if not is_needed and not name.startswith("__"):
            namespace[name] = None


def _is_in_python(stream: object) -> bool:
    return type(stream).__module__ != "_io"


def _instances(*classes: type) -> list[Any]:
    return [each for each in gc.get_objects() if issubclass(type(each), classes)]


def _call(method: str, files: list[Any]) -> None:
    for file in files:
        with contextlib.suppress(Exception):  # it is closed already, or in the middle of a write
            getattr(file, method)()
