"""Undoes a script's assignments to the modules and classes of Python, NumPy and pykernels.

Each is noted as it is imported. Private names are left alone, as they hold a module's own state.
"""

import builtins
import importlib._bootstrap
import sys
from operator import is_
from types import ModuleType

_PACKAGES = frozenset([*sys.stdlib_module_names, "numpy", "pykernels"])
_IMMUTABLE_TYPE = 1 << 8
_TABLES = {"pykernels.compat.registry": "_kernels"}  # what a public function adds to


class Originals:
    def __init__(self):
        self._modules = {}
        self._attributes = []  # of (a module or class, its names and values)
        self._tables = [(vars(builtins), dict(vars(builtins)))]
        self._depth = 0
        self._note_new_modules()
        # The import system has no hook for the end of an import.
        self._load = importlib._bootstrap._load_unlocked
        importlib._bootstrap._load_unlocked = self._load_and_note

    def restore(self):
        for table, saved in self._tables:  # first, since all else needs the builtins
            table.update(saved)
            for name in table.keys() - saved.keys():
                del table[name]
        sys.modules.update(self._modules)
        for owner, saved in self._attributes:
            now = vars(owner)
            if len(now) != len(saved) or not all(map(is_, now.values(), saved.values())):
                _restore(owner, saved)

    def _load_and_note(self, spec):
        if not _is_library(spec):
            return self._load(spec)
        self._depth += 1
        try:
            return self._load(spec)
        finally:
            self._depth -= 1
            if not self._depth:  # until then, a package may still change its parts
                self._note_new_modules()

    def _note_new_modules(self):
        for name in sys.modules.keys() - self._modules.keys():
            module = sys.modules[name]
            if not (isinstance(module, ModuleType) and _is_library(vars(module).get("__spec__"))):
                continue
            self._modules[name] = module
            classes = (each for each in vars(module).values() if _is_class_of(name, each))
            self._attributes += [(owner, dict(vars(owner))) for owner in (module, *classes)]
            if name in _TABLES:
                self._tables.append((table := getattr(module, _TABLES[name]), dict(table)))


def _is_library(spec):
    """The user's scripts, whose paths are relative, may have the names of modules left out here."""
    if spec is None or spec.name.partition(".")[0] not in _PACKAGES:
        return False
    return spec.origin in ("built-in", "frozen") or str(spec.origin).startswith("/")


def _is_class_of(module, value):
    is_class = issubclass(type(value), type)
    return is_class and not value.__flags__ & _IMMUTABLE_TYPE and value.__module__ == module


def _is_imported_as(name, value):
    """Such as a part of a package, which is added to it at its first use."""
    return isinstance(value, ModuleType) and value.__name__.rpartition(".")[2] == name


def _restore(owner, saved):
    is_class = isinstance(owner, type)
    kind, now = type if is_class else ModuleType, dict(vars(owner))
    for name in now.keys() | saved.keys():
        old, new = saved.get(name, saved), now.get(name, saved)
        is_operator = is_class and name.endswith("__") and (callable(old) or callable(new))
        if old is new or (name.startswith("_") and not is_operator):
            continue
        if saved.get(name) is None and _is_imported_as(name, new):
            continue
        if name in saved:
            kind.__setattr__(owner, name, old)
        else:
            kind.__delattr__(owner, name)
    saved.clear()
    saved.update(vars(owner))
