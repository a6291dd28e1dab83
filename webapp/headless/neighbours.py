"""Fetches a module or package from beside the script, when it is first imported."""

import importlib
import io
import sys
import zipfile
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any


def install(home: Path, modules: list[str], folders: list[str], host: Any) -> None:
    """As in Python, `modules` hide installed ones, and `folders` without __init__.py do not."""

    class Fetcher:
        """Finds nothing itself: it puts the files where the next finder looks."""

        @staticmethod
        def find_spec(name: str, path: object = None, target: object = None) -> None:
            if name in modules:
                modules.remove(name)
                _unpack(name, home, host)
            elif name in folders and not getattr(PathFinder.find_spec(name), "origin", None):
                folders.remove(name)
                _unpack(name, home, host)

    sys.path.insert(0, str(home))
    sys.meta_path.insert(sys.meta_path.index(PathFinder), Fetcher)


def _unpack(name: str, home: Path, host: Any) -> None:
    if not (content := host.module(name)):
        raise ImportError(f"{name} is beside the script, but could not be read", name=name)
    with zipfile.ZipFile(io.BytesIO(content.to_bytes())) as archive:
        host.mirror.isPaused = True  # these are not the script's output
        try:
            archive.extractall(home, [n for n in archive.namelist() if not (home / n).exists()])
        finally:
            host.mirror.isPaused = False
    importlib.invalidate_caches()
