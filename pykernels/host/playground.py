"""The playground's site: the base site, with the editor, the gallery and the Python session."""

import ast
import json
from pathlib import Path

from . import runtime
from .bytecode import precompile
from .cache import HostError, announce
from .editor import editor_files
from .site import PAGE_ROOT, Site, files_under, package_files, relative_names, to_bytes, zip_files

_DOWNLOADS = ("pyodide.asm.wasm", "python_stdlib.zip")


class Playground(Site):
    def __init__(self) -> None:
        super().__init__()
        self.extras |= editor_files()
        self.extras["examples.json"] = lambda: json.dumps(list_examples()).encode()
        self.extras["session.zip"] = lambda: zip_files(_session_files())
        self.manifest["archives"].append("session.zip")
        if compiled := precompile(package_files() | _session_files()):
            self.extras["runtime/python_stdlib.zip"] = compiled / "python_stdlib.zip"
            self.extras["bytecode.zip"] = compiled / "bytecode.zip"
            self.manifest["archives"].append("bytecode.zip")
        if self.manifest["pyodide"] != runtime.CDN_URL:
            paths = [f"runtime/{name}" for name in _DOWNLOADS]
            paths += self.manifest["wheels"] + self.manifest["archives"]
            self.manifest["bytes"] = sum(len(self.read(path) or b"") for path in paths)


def list_examples() -> list[dict[str, str]]:
    """Each file's id, which is its path without .py, and the title that starts its docstring."""
    folder = PAGE_ROOT / "webapp" / "examples"
    return [
        {"id": name.removesuffix(".py"), "title": _title(file)}
        for name, file in relative_names(files_under(folder), folder).items()
        if file.suffix == ".py"
    ]


def build_site(folder: Path) -> None:
    """Write every file of the playground. Nothing that is already in `folder` is deleted."""
    if not runtime.can_serve_pyodide():
        raise HostError("a self-contained site needs npm, which comes with Node.js")
    if folder.exists() and any(folder.iterdir()) and not (folder / "site.json").is_file():
        raise HostError(f"{folder} holds other files; give an empty or new folder")
    for path, content in Playground().contents().items():
        if not path.startswith("webapp/headless/") and not path.endswith(".d.ts"):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(to_bytes(content))
    (folder / ".nojekyll").touch()  # or GitHub Pages would rework the files
    announce(f"wrote the site to {folder}; any static web server can serve it")


def _title(file: Path) -> str:
    try:
        docstring = ast.get_docstring(ast.parse(file.read_bytes()))
    except SyntaxError:  # the playground will show where
        docstring = None
    return (docstring or file.stem).splitlines()[0].partition(":")[0].rstrip(".")


def _session_files() -> dict[str, Path]:
    return relative_names(files_under(PAGE_ROOT / "webapp" / "session"), PAGE_ROOT / "webapp")
