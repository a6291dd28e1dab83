"""The pinned Pyodide and its wheels, fetched by package name and then used offline."""

import shutil
import tarfile
from pathlib import Path, PurePosixPath

from .cache import (
    HostError,
    announce,
    cached_folder,
    digest,
    holds_sound_archives,
    is_cached,
    run_pip,
    run_tool,
)

PYODIDE_VERSION = "314.0.8"
_PYODIDE_DIGEST = "40eb39b46e8e"  # of that version's files, in the order of their names
NUMPY = "numpy==2.6.0rc1"  # NumPy's first release with a Pyodide wheel of its own
PROTOBUF = "protobuf==7.37.1"  # for pk.onnx
CDN_URL = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/"

_WHEEL_TARGET = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")
_PYODIDE_FOLDER = f"runtime/pyodide-{PYODIDE_VERSION}"


def can_serve_pyodide() -> bool:
    return is_cached(_PYODIDE_FOLDER) or shutil.which("npm") is not None


def fetch_pyodide() -> Path:
    return cached_folder(_PYODIDE_FOLDER, _unpack_pyodide, _is_pinned_pyodide)


def fetch_wheels(requirement: str) -> list[Path]:
    """Return the wheels that a pip requirement needs under Pyodide, its dependencies included."""

    def download(folder: Path) -> None:
        announce(f"fetching {requirement} for Pyodide with pip")
        run_pip("download", "--only-binary", ":all:", *_WHEEL_TARGET, "-d", folder, requirement)

    name = requirement.replace("==", "-")
    return sorted(cached_folder(f"runtime/{name}", download, holds_sound_archives).glob("*.whl"))


def _is_pinned_pyodide(folder: Path) -> bool:
    files = sorted(folder.glob("[!.]*"), key=lambda file: file.name)
    return digest(*(file.read_bytes() for file in files)) == _PYODIDE_DIGEST


def _unpack_pyodide(folder: Path) -> None:
    npm = shutil.which("npm")
    if npm is None:
        raise HostError("fetching Pyodide needs npm, which comes with Node.js")
    announce(f"fetching Pyodide {PYODIDE_VERSION} with npm")
    run_tool(npm, "pack", "--loglevel=warn", f"pyodide@{PYODIDE_VERSION}", cwd=folder)
    (tarball,) = folder.glob("*.tgz")
    with tarfile.open(tarball) as archive:
        for member in archive:
            name = PurePosixPath(member.name).name
            if not name.endswith((".html", ".map")) and (content := archive.extractfile(member)):
                (folder / name).write_bytes(content.read())
    tarball.unlink()
