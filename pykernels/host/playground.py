"""The playground's site: the base site, with the editor, the gallery and the Python session."""

import ast
import json
from pathlib import Path

from . import runtime
from .bytecode import add_bytecode
from .editor import editor_files
from .exported import exported_paths
from .site import (
    PAGE_ROOT,
    SHARED_MODULES,
    Site,
    files_under,
    relative_names,
    zip_files,
)

_DOWNLOADS = ("pyodide.asm.wasm", "python_stdlib.zip")


class Playground(Site):
    def __init__(self) -> None:
        super().__init__()
        self.extras |= editor_files()
        self.extras["examples.json"] = lambda: json.dumps(list_examples()).encode()
        self.extras["exported.json"] = lambda: json.dumps(exported_paths(self)).encode()
        self.extras["session.zip"] = lambda: zip_files(_session_files())
        self.manifest["archives"].append("session.zip")
        add_bytecode(self, _session_files())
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


def _title(file: Path) -> str:
    try:
        docstring = ast.get_docstring(ast.parse(file.read_bytes()))
    except SyntaxError:  # the playground will show where
        docstring = None
    return (docstring or file.stem).splitlines()[0].partition(":")[0].rstrip(".")


def _session_files() -> dict[str, Path]:
    folder = PAGE_ROOT / "webapp"
    return relative_names(files_under(folder / "session"), folder) | SHARED_MODULES
