"""Where downloads are kept, and how they get there whole or not at all."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("PYKERNELS_CACHE", PROJECT_ROOT / ".cache")).resolve()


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


def cached_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """Return a folder of the cache, which `fill` writes first if it is missing."""
    folder = CACHE / name
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(dir=folder.parent, prefix="partial-"))
        try:
            fill(staging)
            if not folder.is_dir():  # another process may have finished first
                staging.rename(folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    return folder


def digest(*contents: bytes) -> str:
    """A short name for some content, so that a changed input gets a new folder."""
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]
