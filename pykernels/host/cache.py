"""Where downloads are kept, and how they get there whole or not at all."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parents[2]  # of a clone
IS_INSTALLED = Path(__file__).with_name("page").is_dir()  # the wheel keeps the playground there


def _default_cache() -> Path:
    if not IS_INSTALLED:
        return PROJECT_ROOT / ".cache"
    from platformdirs import user_cache_path  # a clone runs with no packages

    return user_cache_path("pykernels", appauthor=False)


CACHE = Path(os.environ.get("PYKERNELS_CACHE") or _default_cache()).resolve()


class HostError(Exception):
    """A failure that the command line reports in one message, without a traceback."""


def announce(message: str) -> None:
    print(f"pykernels: {message}", file=sys.stderr, flush=True)


def run_tool(*command: str | Path, cwd: Path | None = None) -> None:
    """Run an installer with its progress on stderr, which leaves stdout to the user's script."""
    words = [str(word) for word in command]
    if subprocess.run(words, cwd=cwd, stdout=sys.stderr, stdin=subprocess.DEVNULL).returncode:
        raise HostError(f"this command failed: {' '.join(words)}")


def run_pip(*arguments: str | Path) -> None:
    run_tool(sys.executable, "-m", "pip", "--disable-pip-version-check", *arguments)


def is_cached(name: str) -> bool:
    return (CACHE / name).is_dir()


def cached_folder(
    name: str, fill: Callable[[Path], None], is_sound: Callable[[Path], bool] = Path.is_dir
) -> Path:
    """Return a folder of the cache, which `fill` writes first if it is missing or damaged."""
    folder = CACHE / name
    if folder.is_dir() and not is_sound(folder):
        announce(f"{folder} is damaged, so it is fetched again")
        shutil.rmtree(folder)
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(dir=folder.parent, prefix="partial-"))
        try:
            fill(staging)
            if not is_sound(staging):
                raise HostError(f"{name} arrived damaged; check the connection, and try again")
            if not folder.is_dir():  # another process may have finished first
                staging.rename(folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    return folder


def holds_sound_archives(folder: Path) -> bool:
    """Whether there are wheels or zips, and each passes its checksums."""

    def is_sound(file: Path) -> bool:
        try:
            with zipfile.ZipFile(file) as archive:
                return archive.testzip() is None
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError):
            return False

    archives = [*folder.glob("*.whl"), *folder.glob("*.zip")]
    return bool(archives) and all(map(is_sound, archives))


def digest(*contents: bytes) -> str:
    """A short name for some content, so that a changed input gets a new folder."""
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]
