"""Imports a package's names at their first use, since a browser compiles each module afresh.

The package's __init__.pyi lists them, so that type checkers and editors see the same names.
"""

import ast
import functools
import importlib
import importlib.util
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

_ROOT = __name__.partition(".")[0]


def names_from_stub(
    package: str, init_file: str
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of a package."""
    origins = functools.cache(lambda: dict(_read_stub(package, Path(init_file))))

    def get(name: str) -> Any:
        if name == "__all__":
            return [each for each in list_names() if not each.startswith("_")]
        if name not in origins():
            _refuse(package, "numpy" if package == _ROOT else None, name)
        module, attribute = origins()[name]
        if module == package:
            return importlib.import_module(f"{package}.{attribute}")
        value = getattr(__import__(module, fromlist=[attribute]), attribute)
        setattr(sys.modules[package], name, value)
        return value

    def list_names() -> list[str]:
        return sorted(origins())

    return get, list_names


def explain_missing_names(module: str, counterpart: str) -> None:
    """Have a module refer to the one of NumPy's that it stands in for, for the names it lacks."""
    vars(sys.modules[module])["__getattr__"] = functools.partial(_refuse, module, counterpart)


def _refuse(module: str, counterpart: str | None, name: str) -> NoReturn:
    message = f"module {module!r} has no attribute {name!r}"
    if counterpart and name in importlib.import_module(counterpart).__all__:
        message += (
            f". NumPy has it, on the CPU: use {counterpart}.{name}, with x.numpy() for an Array x, "
            "and pk.asarray to bring a result back"
        )
    raise AttributeError(message)


class _NamespaceFinder:
    """Lets `import pykernels.nn` find what `pykernels.nn` names, wherever its source lies."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if not name.startswith(f"{_ROOT}."):
            return None
        parent, _, child = name.rpartition(".")
        holder = sys.modules[parent]
        # Within a namespace of another name, the usual finder would run a module a second time.
        if holder.__name__ == parent and (parent != _ROOT or PathFinder.find_spec(name, path)):
            return None
        found = getattr(holder, child, None)
        if not isinstance(found, ModuleType):
            return None
        return ModuleSpec(name, self, loader_state=found)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: Any) -> None:
        sys.modules[placeholder.__name__] = placeholder.__spec__.loader_state


sys.meta_path.insert(0, _NamespaceFinder())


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
