"""Bytecode for the modules that a page imports, made by Pyodide under Node.js.

Compiling them in the browser would take half of the start, and most of the first result.
"""

import importlib.util
import shutil
import threading
from collections.abc import Mapping
from pathlib import Path

from .. import runtime
from ..cache import announce, cached_folder, digest, holds_sound_archives, is_cached, run_tool
from ..site import Site, package_files, zip_files

_HERE = Path(__file__).parent
_STDLIB = "python_stdlib.zip"
_KEPT_VERSIONS = 16

_compiling = threading.Lock()


def add_bytecode(site: Site, modules: Mapping[str, Path] = {}) -> None:
    """For the package and any other `modules`. Without Node.js, only what is cached is added."""
    if not runtime.can_serve_pyodide():
        return
    modules = package_files() | dict(modules)
    wheels = runtime.fetch_wheels(runtime.NUMPY) + runtime.fetch_wheels(runtime.PROTOBUF)
    with _compiling:
        # Made apart, so that an edit does not compile the standard library and NumPy again.
        version = digest(*(wheel.name.encode() for wheel in wheels))
        libraries = _compiled("libraries", version, runtime.fetch_pyodide(), modules, *wheels)
        version = digest(*(name.encode() + file.read_bytes() for name, file in modules.items()))
        own = libraries and _compiled("own", version, libraries, modules)
    if libraries:
        site.extras[f"runtime/{_STDLIB}"] = libraries / _STDLIB
    for name, folder in (("runtime/bytecode.zip", libraries), ("bytecode.zip", own)):
        if folder:
            site.extras[name] = folder / "bytecode.zip"
            site.manifest["archives"].append(name)


def _compiled(
    function: str, version: str, stdlib_folder: Path, modules: Mapping[str, Path], *wheels: Path
) -> Path | None:
    """A folder with what that function of in_pyodide.py writes."""
    script = (_HERE / "in_pyodide.py").read_bytes()
    name = f"bytecode-{function}/{digest(f'{runtime.PYODIDE_VERSION} {version}'.encode(), script)}"
    node = _find_node()
    if not (node or is_cached(name)):
        return None

    def fill(folder: Path) -> None:
        announce("compiling Python modules, so that the page starts sooner")
        (archive := folder / "modules.zip").write_bytes(zip_files(modules))
        places = runtime.fetch_pyodide(), stdlib_folder / _STDLIB, folder
        run_tool(node or "node", _HERE / "in_node.mjs", function, *places, archive, *wheels)
        archive.unlink()
        earlier = sorted(folder.parent.iterdir(), key=lambda each: each.stat().st_mtime)
        for stale in earlier[:-_KEPT_VERSIONS]:
            shutil.rmtree(stale, ignore_errors=True)

    return cached_folder(name, fill, holds_sound_archives)


def _find_node() -> str | None:
    """Playwright brings one of its own."""
    playwright = importlib.util.find_spec("playwright")
    driver = playwright and playwright.origin and Path(playwright.origin).with_name("driver")
    return shutil.which("node") or (shutil.which("node", path=driver) if driver else None)
