"""Writes archives of bytecode. Each function returns their names."""

import importlib
import pkgutil
import py_compile
import shutil
import site
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path

PACKAGES = Path(site.getsitepackages()[0])
MODES = py_compile.PycInvalidationMode
NOTEBOOKS = "pykernels.display.stages.notebooks."  # these import what only their hosts have


def own() -> list[str]:
    """Every module that is installed."""
    return [write_installed(PACKAGES.rglob("*.py"))]


def libraries() -> list[str]:
    """What the package imports of the standard library and of the wheels."""
    package = PACKAGES / "pykernels"
    for module in pkgutil.walk_packages([str(package)], "pykernels."):
        if not module.name.startswith(NOTEBOOKS):
            importlib.import_module(module.name)
    files = (Path(getattr(each, "__file__", None) or "") for each in list(sys.modules.values()))
    loaded = {file for file in files if file.suffix == ".py" and not file.is_relative_to(package)}
    stdlib = next(Path(entry) for entry in sys.path if entry.endswith(".zip"))
    shutil.copy(stdlib, "python_stdlib.zip")
    with zipfile.ZipFile("python_stdlib.zip", "a", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(file for file in loaded if file.is_relative_to(stdlib)):
            name = file.relative_to(stdlib).as_posix()
            archive.writestr(f"{name}c", bytecode(archive.read(name), file, MODES.UNCHECKED_HASH))
    return ["python_stdlib.zip", write_installed(f for f in loaded if f.is_relative_to(PACKAGES))]


def write_installed(files: Iterable[Path]) -> str:
    with zipfile.ZipFile("bytecode.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(files):
            # Checked against the source, so that a reload still shows edits.
            code = bytecode(file.read_bytes(), file, MODES.CHECKED_HASH)
            cached = f"{file.stem}.{sys.implementation.cache_tag}.pyc"
            folder = file.parent.relative_to(PACKAGES) / "__pycache__"
            archive.writestr((folder / cached).as_posix(), code)
    return "bytecode.zip"


def bytecode(source: bytes, file: Path, mode: py_compile.PycInvalidationMode) -> bytes:
    Path("source.py").write_bytes(source)
    py_compile.compile("source.py", "source.pyc", str(file), True, invalidation_mode=mode)
    return Path("source.pyc").read_bytes()
