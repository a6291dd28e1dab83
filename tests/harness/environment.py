"""Installs the tools and makes the data that the tests need, once for each version of them."""

import hashlib
import os
import shutil
import venv

from pykernels.host.cache import CACHE, PROJECT_ROOT, HostError, announce, cached_folder, run_tool

TESTS = PROJECT_ROOT / "tests"


def digest(*files):
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def _install_when_changed(folder, manifest, install):
    stamp = folder / ".installed"
    if not stamp.is_file() or stamp.read_text() != digest(manifest):
        install()
        stamp.write_text(digest(manifest))


def python_tools():
    """The scripts folder of a virtual environment that holds tests/requirements.txt."""
    folder, requirements = CACHE / "venv", TESTS / "requirements.txt"
    tools = folder / ("Scripts" if os.name == "nt" else "bin")

    def install():
        announce("installing the test tools with pip")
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
    """The files that the scripts in tests/references write, for data that Pyodide cannot make.

    Each script runs on the host, and is given the folder to write to.
    """
    files = []
    for script in sorted((TESTS / "references").glob("*.py")):
        folder = cached_folder(
            f"references/{script.stem}-{digest(script)}",
            lambda staging, script=script: run_tool(python_tools() / "python", script, staging),
        )
        files += folder.iterdir()
    return files
