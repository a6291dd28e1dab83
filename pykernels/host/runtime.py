"""The pinned Pyodide, its wheels and the tokenizer, fetched by name and then used offline."""

import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from ..tokenizer import LIBRARY, LIBRARY_FILE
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
_TOKENIZERS_DIGEST = "18ccef939a61"
NUMPY = "numpy==2.6.0rc1"  # NumPy's first release with a Pyodide wheel of its own
PROTOBUF = "protobuf==7.37.1"  # for pk.onnx
CDN_URL = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/"

WHEEL_TARGET = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")
_PYODIDE_FOLDER = f"runtime/pyodide-{PYODIDE_VERSION}"
TOKENIZER_FILES = (LIBRARY_FILE, "LICENSE")
_TOKENIZERS_FOLDER = f"runtime/tokenizers-{LIBRARY.rpartition('@')[2]}"


def can_serve_pyodide() -> bool:
    return is_cached(_PYODIDE_FOLDER) or shutil.which("npm") is not None


def fetch_pyodide() -> Path:
    def is_wanted(name: str) -> bool:
        return not name.endswith((".html", ".map"))

    return fetch_package(f"pyodide@{PYODIDE_VERSION}", _PYODIDE_FOLDER, _PYODIDE_DIGEST, is_wanted)


def can_serve_tokenizers() -> bool:
    return is_cached(_TOKENIZERS_FOLDER) or shutil.which("npm") is not None


def tokenizer_file(name: str) -> bytes:
    is_wanted = TOKENIZER_FILES.__contains__
    folder = fetch_package(LIBRARY, _TOKENIZERS_FOLDER, _TOKENIZERS_DIGEST, is_wanted)
    return (folder / name).read_bytes()


def fetch_wheels(requirement: str) -> list[Path]:
    """Return the wheels that a pip requirement needs under Pyodide, its dependencies included."""

    def download(folder: Path) -> None:
        announce(f"fetching {requirement} for Pyodide with pip")
        run_pip("download", "--only-binary", ":all:", *WHEEL_TARGET, "-d", folder, requirement)

    name = requirement.replace("==", "-")
    return sorted(cached_folder(f"runtime/{name}", download, holds_sound_archives).glob("*.whl"))


def fetch_package(package: str, name: str, pinned: str, is_wanted: Callable[[str], bool]) -> Path:
    """A folder with the wanted files of an npm package, side by side."""

    def is_pinned(folder: Path) -> bool:
        files = sorted(folder.glob("[!.]*"), key=lambda file: file.name)
        return digest(*(file.read_bytes() for file in files)) == pinned

    def unpack(folder: Path) -> None:
        npm = shutil.which("npm")
        if npm is None:
            raise HostError(f"fetching {package} needs npm, which comes with Node.js")
        announce(f"fetching {package} with npm")
        run_tool(npm, "pack", "--loglevel=warn", package, cwd=folder)
        (tarball,) = folder.glob("*.tgz")
        with tarfile.open(tarball) as archive:
            for member in archive:
                file = folder / PurePosixPath(member.name).name
                if is_wanted(file.name) and (content := archive.extractfile(member)):
                    file.write_bytes(content.read())
        tarball.unlink()

    return cached_folder(name, unpack, is_pinned)
