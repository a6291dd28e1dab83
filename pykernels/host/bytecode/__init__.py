"""Bytecode for the modules that the playground starts with, made by Pyodide under Node.js.

Compiling them in the browser would take half of its start-up time.
"""

import shutil
from collections.abc import Mapping
from pathlib import Path

from .. import runtime
from ..cache import announce, cached_folder, digest, holds_sound_archives, is_cached, run_tool
from ..site import zip_files

_HERE = Path(__file__).parent
_KEPT_VERSIONS = 8


def precompile(modules: Mapping[str, Path]) -> Path | None:
    """A folder with python_stdlib.zip and bytecode.zip, or None where there is no Node.js."""
    sources = [*modules.values(), _HERE / "in_pyodide.py"]
    pins = f"{runtime.PYODIDE_VERSION} {runtime.NUMPY}".encode()
    name = f"bytecode/{digest(pins, *(file.read_bytes() for file in sources))}"
    node = shutil.which("node")
    if not is_cached(name) and not (node and runtime.can_serve_pyodide()):
        return None

    def fill(folder: Path) -> None:
        announce("compiling Python modules, so that the page starts sooner")
        (archive := folder / "modules.zip").write_bytes(zip_files(modules))
        inputs = (archive, *runtime.fetch_wheels(runtime.NUMPY))
        run_tool(node or "node", _HERE / "in_node.mjs", runtime.fetch_pyodide(), folder, *inputs)
        archive.unlink()
        earlier = sorted(folder.parent.iterdir(), key=lambda each: each.stat().st_mtime)
        for stale in earlier[:-_KEPT_VERSIONS]:
            shutil.rmtree(stale, ignore_errors=True)

    return cached_folder(name, fill, holds_sound_archives)
