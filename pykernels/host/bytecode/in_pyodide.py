"""Imports what the playground does, and writes the bytecode of all that this loaded."""

import importlib
import py_compile
import shutil
import site
import sys
import zipfile
from pathlib import Path


def bytecode(source: bytes, filename: str, mode: py_compile.PycInvalidationMode) -> bytes:
    Path("source.py").write_bytes(source)
    py_compile.compile("source.py", "source.pyc", filename, True, invalidation_mode=mode)
    return Path("source.pyc").read_bytes()


if __name__ == "__main__":
    importlib.import_module("session")
    exec("from pykernels import *", {})  # or each name would wait for its first use
    loaded = {
        Path(getattr(module, "__file__", None) or "") for module in list(sys.modules.values())
    }
    packages = Path(site.getsitepackages()[0])
    stdlib = next(Path(entry) for entry in sys.path if entry.endswith(".zip"))
    modes = py_compile.PycInvalidationMode
    shutil.copy(stdlib, "python_stdlib.zip")
    with (
        zipfile.ZipFile("python_stdlib.zip", "a", zipfile.ZIP_DEFLATED) as standard,
        zipfile.ZipFile("bytecode.zip", "w", zipfile.ZIP_DEFLATED) as installed,
    ):
        for file in sorted(file for file in loaded if file.suffix == ".py"):
            if file.is_relative_to(stdlib):
                name = file.relative_to(stdlib).as_posix()
                code = bytecode(standard.read(name), str(file), modes.UNCHECKED_HASH)
                standard.writestr(f"{name}c", code)
            elif file.is_relative_to(packages):
                # Checked against the source, so that a reload still shows edits.
                code = bytecode(file.read_bytes(), str(file), modes.CHECKED_HASH)
                cached = f"{file.stem}.{sys.implementation.cache_tag}.pyc"
                folder = file.parent.relative_to(packages) / "__pycache__"
                installed.writestr((folder / cached).as_posix(), code)
