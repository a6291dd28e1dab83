"""What the site consists of: a table from URL paths to their content."""

import io
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..tokenizer import LIBRARY_FILE
from . import runtime
from .cache import IS_INSTALLED, PROJECT_ROOT, announce

# The folder that holds index.html, webapp/ and the npm files that pin the editor.
PAGE_ROOT = Path(__file__).with_name("page") if IS_INSTALLED else PROJECT_ROOT
SHARED_MODULES = {"_suspension.py": PAGE_ROOT / "webapp" / "_suspension.py"}

_PACKAGE = Path(__file__).resolve().parents[1]

Content = Path | bytes | Callable[[], bytes]


class Site:
    """The page, the package and the runtime. A path that is not listed here is never served."""

    def __init__(self, requirements: Sequence[str] = ()) -> None:
        """`requirements` are pip requirements to install in the page beside NumPy."""
        self.extras: dict[str, Content] = {}
        self._listed: dict[str, Content] = {}
        wheels = [wheel for name in requirements for wheel in runtime.fetch_wheels(name)]
        if runtime.can_serve_pyodide():
            self.extras |= {f"runtime/{f.name}": f for f in runtime.fetch_pyodide().iterdir()}
            wheels += runtime.fetch_wheels(runtime.NUMPY) + runtime.fetch_wheels(runtime.PROTOBUF)
            pyodide_url, packages = "runtime/", []
        else:
            announce("npm was not found, so the page will load Pyodide and NumPy from jsDelivr")
            pyodide_url, packages = runtime.CDN_URL, ["numpy", "protobuf"]
        wheel_routes = {f"runtime/{wheel.name}": wheel for wheel in wheels}
        self.extras |= wheel_routes
        self.manifest: dict[str, Any] = {
            "pyodide": pyodide_url,
            "packages": packages,
            "wheels": list(wheel_routes),
            "archives": ["pykernels.zip"],  # unpacked into site-packages
        }
        if runtime.can_serve_tokenizers():
            for name in runtime.TOKENIZER_FILES:  # fetched only if a script asks
                self.extras[f"runtime/tokenizers/{name}"] = partial(runtime.tokenizer_file, name)
            self.manifest["tokenizers"] = f"runtime/tokenizers/{LIBRARY_FILE}"

    def contents(self) -> dict[str, Content]:
        """As the files are now."""
        files = [PAGE_ROOT / "index.html", *files_under(PAGE_ROOT / "webapp")]
        listed: dict[str, Content] = dict(relative_names(files, PAGE_ROOT))
        listed |= relative_names(files_under(_PACKAGE / "display" / "page"), _PACKAGE.parent)
        listed["pykernels.zip"] = lambda: zip_files(package_files())
        listed["site.json"] = lambda: json.dumps(self.manifest).encode()
        return listed | self.extras

    def read(self, path: str) -> bytes | None:
        """Files are listed again for each page, not for its every script, and are read afresh."""
        content = self.extras.get(path, self._listed.get(path))
        is_gone = content is None or (isinstance(content, Path) and not content.is_file())
        if is_gone or path.endswith(".html"):
            self._listed = self.contents()
            content = self._listed.get(path)
        return None if content is None else to_bytes(content)

    def answer(self, path: str, body: bytes) -> bytes | None:
        """The reply to a POST, or None if there is none."""
        return None


def to_bytes(content: Content) -> bytes:
    if isinstance(content, Path):
        return content.read_bytes()
    return content if isinstance(content, bytes) else content()


def relative_names(files: Iterable[Path], root: Path) -> dict[str, Path]:
    return {file.relative_to(root).as_posix(): file for file in files}


def files_under(folder: Path) -> Iterator[Path]:
    """The ordinary files below a folder: nothing hidden, cached or linked from outside it."""
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        hidden = any(part.startswith(".") or part == "__pycache__" for part in parts)
        if not hidden and file.is_file() and file.resolve().is_relative_to(folder.resolve()):
            yield file


def zip_files(files: Mapping[str, Path]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        for name, file in files.items():
            archive.write(file, name, zipfile.ZIP_DEFLATED if file.suffix == ".py" else None)
    return buffer.getvalue()


def package_files() -> dict[str, Path]:
    """The part of the package that runs in the browser."""
    files = (file for file in files_under(_PACKAGE) if _PACKAGE / "host" not in file.parents)
    return relative_names(files, _PACKAGE.parent)
