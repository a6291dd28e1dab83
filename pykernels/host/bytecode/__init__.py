"""Bytecode for the modules that a page imports, made by Pyodide under Node.js.

Compiling them in the browser would take half of the start, and most of the first result.
"""

import importlib.util
import shutil
from collections.abc import Mapping
from pathlib import Path

from .. import runtime
from ..cache import announce, cached_folder, digest, holds_sound_archives, is_cached, run_tool
from ..site import Site, package_files, zip_files

_HERE = Path(__file__).parent
_KEPT_VERSIONS = 16


def add_bytecode(site: Site, modules: Mapping[str, Path]) -> None:
    """`modules` are the site's own, apart from the package. Without Node.js, nothing is added."""
    if not runtime.can_serve_pyodide():
        return
    modules = package_files() | dict(modules)
    # Made apart, so that an edit does not compile the standard library and NumPy again.
    libraries = _compiled("libraries", modules, f"{runtime.NUMPY} {runtime.PROTOBUF}".encode())
    own = _compiled("own", modules, *(file.read_bytes() for file in modules.values()))
    if libraries:
        site.extras["runtime/python_stdlib.zip"] = libraries / "python_stdlib.zip"
    for name, folder in (("runtime/bytecode.zip", libraries), ("bytecode.zip", own)):
        if folder:
            site.extras[name] = folder / "bytecode.zip"
            site.manifest["archives"].append(name)


def _compiled(part: str, modules: Mapping[str, Path], *version: bytes) -> Path | None:
    """A folder with what the function of that name in in_pyodide.py writes."""
    script = (_HERE / "in_pyodide.py").read_bytes()
    name = f"bytecode-{part}/{digest(runtime.PYODIDE_VERSION.encode(), script, *version)}"
    node = _find_node()
    if not (node or is_cached(name)):
        return None

    def fill(folder: Path) -> None:
        announce("compiling Python modules, so that the page starts sooner")
        (archive := folder / "modules.zip").write_bytes(zip_files(modules))
        wanted = (runtime.NUMPY, runtime.PROTOBUF) if part == "libraries" else ()
        wheels = (wheel for requirement in wanted for wheel in runtime.fetch_wheels(requirement))
        pyodide = runtime.fetch_pyodide()
        run_tool(node or "node", _HERE / "in_node.mjs", part, pyodide, folder, archive, *wheels)
        archive.unlink()
        earlier = sorted(folder.parent.glob("?" * 12), key=lambda each: each.stat().st_mtime)
        for stale in earlier[:-_KEPT_VERSIONS]:
            shutil.rmtree(stale, ignore_errors=True)

    return cached_folder(name, fill, holds_sound_archives)


def _find_node() -> str | None:
    """Playwright brings one of its own."""
    playwright = importlib.util.find_spec("playwright")
    driver = playwright and playwright.origin and Path(playwright.origin).with_name("driver")
    return shutil.which("node") or (shutil.which("node", path=driver) if driver else None)
