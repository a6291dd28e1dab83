"""Imports a package's names at their first use, since a browser compiles each module afresh.

The package's __init__.pyi lists them, so that type checkers and editors see the same names.
"""

import ast
import functools
import importlib
import importlib.util
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any


def names_from_stub(
    package: str, init_file: str
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of a package."""
    origins = functools.cache(lambda: dict(_read_stub(package, Path(init_file))))

    def get(name: str) -> Any:
        if name == "__all__":
            return [each for each in list_names() if not each.startswith("_")]
        if name not in origins():
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module, attribute = origins()[name]
        if module == package:
            return importlib.import_module(f"{package}.{attribute}")
        value = getattr(__import__(module, fromlist=[attribute]), attribute)
        setattr(sys.modules[package], name, value)
        return value

    def list_names() -> list[str]:
        return sorted(origins())

    return get, list_names


def _read_stub(package: str, init_file: Path) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each name, with its module and its name there."""
    for statement in ast.parse(init_file.with_suffix(".pyi").read_bytes()).body:
        assert isinstance(statement, ast.ImportFrom)
        written = statement.module or ""
        module = importlib.util.resolve_name("." * statement.level + written, package)
        for alias in statement.names:
            if alias.name == "*":
                family = init_file.parent.joinpath(*written.split("."))
                yield from ((name, (module, name)) for name in _read_all(family))
            else:
                yield alias.asname or alias.name, (module, alias.name)


def _read_all(family: Path) -> list[str]:
    """A module's `__all__`, without running it: its stub's names, or else a list of literals."""
    if (stub := family / "__init__.pyi").is_file():
        return [name for name, _ in _read_stub(family.name, stub)]
    file = family / "__init__.py" if family.is_dir() else family.with_suffix(".py")
    listed = file.read_text("utf-8").partition("\n__all__ = [")[2].partition("]")[0]
    return list(ast.literal_eval(f"[{listed}]"))
