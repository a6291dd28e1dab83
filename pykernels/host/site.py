"""What the site consists of: a table from URL paths to their content."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from . import runtime
from .cache import PROJECT_ROOT, announce

_PACKAGE = Path(__file__).resolve().parents[1]


class Site:
    """The page, the package and the runtime. A path that is not listed here is never served."""

    def __init__(self, requirements: Sequence[str] = ()) -> None:
        """`requirements` are pip requirements to install in the page beside NumPy."""
        self.extras: dict[str, Path | bytes] = {}
        wheels = [wheel for name in requirements for wheel in runtime.fetch_wheels(name)]
        if runtime.can_serve_pyodide():
            self.extras |= {f"runtime/{f.name}": f for f in runtime.fetch_pyodide().iterdir()}
            wheels += runtime.fetch_wheels(runtime.NUMPY)
            pyodide_url, packages = "runtime/", []
        else:
            announce("npm was not found, so the page will load Pyodide and NumPy from jsDelivr")
            pyodide_url, packages = runtime.CDN_URL, ["numpy"]
        wheel_routes = {f"runtime/{wheel.name}": wheel for wheel in wheels}
        self.extras |= wheel_routes
        manifest = {"pyodide": pyodide_url, "packages": packages, "wheels": list(wheel_routes)}
        self.extras["site.json"] = json.dumps(manifest).encode()

    def read(self, path: str) -> bytes | None:
        """The content at a path, read afresh so that a reload shows edits."""
        if path == "pykernels.zip":
            return _package_archive()
        content = self.extras.get(path) or _page_files().get(path)
        return content.read_bytes() if isinstance(content, Path) else content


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
            archive.write(file, name)
    return buffer.getvalue()


def _page_files() -> dict[str, Path]:
    files = [PROJECT_ROOT / "index.html", *files_under(PROJECT_ROOT / "webapp")]
    return {file.relative_to(PROJECT_ROOT).as_posix(): file for file in files}


def _package_archive() -> bytes:
    files = (file for file in files_under(_PACKAGE) if _PACKAGE / "host" not in file.parents)
    return zip_files({file.relative_to(_PACKAGE.parent).as_posix(): file for file in files})
