"""Installs the tools and makes the data that the tests need, once for each version of them."""

import functools
import hashlib
import os
import shutil
import venv

from pykernels.host.browser import headless_browser
from pykernels.host.cache import CACHE, PROJECT_ROOT, HostError, announce, cached_folder, run_tool
from pykernels.host.site import Site

from . import cores

TESTS = PROJECT_ROOT / "tests"
TABLES = (TESTS / "gradients", TESTS / "toolbox")  # cases that run both on the host and in the page


def digest(*files):
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def _install_when_changed(folder, manifest, install):
    stamp = folder / ".installed"
    with cores.setting_up(folder):
        if not stamp.is_file() or stamp.read_text() != digest(manifest):
            install()
            stamp.write_text(digest(manifest))


def install_runtime(requirements=()):
    """Pyodide, its wheels and Chromium."""
    with cores.setting_up("runtime"):
        Site(requirements)
    with cores.setting_up("Chromium"):
        _launch_once()


@functools.cache
def _launch_once():
    with headless_browser():
        pass


def python_tools():
    """The scripts folder of a virtual environment that holds tests/requirements.txt."""
    folder, requirements = CACHE / "venv", TESTS / "requirements.txt"
    tools = folder / ("Scripts" if os.name == "nt" else "bin")

    def install():
        announce("installing the test tools with pip")
        if not shutil.which("pip", path=tools):
            venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        run_tool(tools / "python", "-m", "pip", "install", "--quiet", "-r", requirements)

    _install_when_changed(folder, requirements, install)
    return tools


def npm_with_packages():
    npm = shutil.which("npm")
    if npm is None:
        raise HostError("the tests need npm, which comes with Node.js")
    _install_when_changed(
        PROJECT_ROOT / "node_modules",
        PROJECT_ROOT / "package-lock.json",
        lambda: run_tool(npm, "ci", "--loglevel=error", cwd=PROJECT_ROOT),
    )
    return npm


def reference_files():
    """The files that scripts write on the host, for data that Pyodide cannot make.

    Each script in tests/references is given the folder to write to.
    """
    folders = _written_by_scripts(TESTS / "references")
    for table in TABLES:
        oracle = table / "oracle.py"
        for family in sorted((table / "families").glob("*.py")):
            name = f"{table.name}-{family.stem}-{digest(family, oracle, table / 'case.py')}"
            folders.append(_written_by([oracle, family.stem], name))
    return [file for folder in folders for file in folder.iterdir()]


def model_files(pattern="*"):
    """The same for tests/models/references, whose files are large and need downloads."""
    folders = _written_by_scripts(TESTS / "models" / "references", pattern)
    return [file for folder in folders for file in folder.iterdir()]


def published_files(name):
    script = TESTS / "published" / "references.py"
    return list(_written_by([script, name], f"{name}-{digest(script)}").iterdir())


def _written_by_scripts(folder, pattern="*"):
    scripts = sorted(folder.glob(f"{pattern}.py"))
    return [_written_by([script], f"{script.stem}-{digest(script)}") for script in scripts]


def _written_by(command, name):
    def fill(folder):
        run_tool(python_tools() / "python", *command, folder)

    with cores.setting_up(name):
        return cached_folder(f"references/{name}", fill)
