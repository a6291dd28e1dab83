"""Notices when something that a traced function reached from outside has changed."""

import functools
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..ops.array import Array

_MISSING = object()
_PLAIN_VALUES = (bool, int, float, complex, str, types.NoneType, np.generic)
_LIBRARIES = ("pykernels", "numpy", "builtins", "math", "js", "pyodide")
_MAX_LINKS = 10_000


class Captures:
    """The globals, closure variables, attributes and items that a function's code can name.

    They are followed through the functions that it calls, and compared by identity, or by value
    for numbers and NumPy arrays.
    """

    def __init__(self, function: Callable[..., Any], *static_arguments: Any) -> None:
        self._links: list[tuple[Callable[[], Any], Any]] = []
        self._host_arrays: list[tuple[np.ndarray[Any, Any], bytes]] = []
        seen: set[int] = set()
        names = _names_in(function)
        pending = [(root, names) for root in (function, *static_arguments)]
        while pending and len(self._links) < _MAX_LINKS:
            value, names = pending.pop()
            if id(value) in seen or isinstance(value, (*_PLAIN_VALUES, Array)):
                continue
            seen.add(id(value))
            if isinstance(value, np.ndarray):
                self._host_arrays.append((value, value.tobytes()))
                continue
            names = names | _names_in(value)
            for fetch in _links_from(value, names):
                self._links.append((fetch, target := fetch()))
                pending.append((target, names))

    def are_unchanged(self) -> bool:
        for fetch, before in self._links:
            now = fetch()
            if now is not before and not (
                type(now) is type(before) and isinstance(now, _PLAIN_VALUES) and now == before
            ):
                return False
        arrays = self._host_arrays
        return not arrays or all(array.tobytes() == before for array, before in arrays)


def _names_in(value: Any) -> frozenset[str]:
    """The global and attribute names in a function's code, its nested functions included."""
    code = getattr(getattr(value, "__func__", value), "__code__", value)
    if not isinstance(code, types.CodeType):
        return frozenset()
    return frozenset(code.co_names).union(*map(_names_in, code.co_consts))


def _is_library(module_name: object) -> bool:
    return str(module_name).partition(".")[0] in _LIBRARIES


def _links_from(value: Any, names: frozenset[str]) -> Iterator[Callable[[], Any]]:
    """Functions that each fetch one of the things that `value` refers to now."""

    def entries(mapping: Any, keys: Any) -> Iterator[Callable[[], Any]]:
        return (functools.partial(mapping.get, key, _MISSING) for key in keys if key in mapping)

    if isinstance(value, types.FunctionType):
        yield from entries(vars(value), ["__wrapped__"])
        if not _is_library(value.__globals__.get("__name__")):
            yield from entries(value.__globals__, _names_in(value))
            yield from (functools.partial(_cell_contents, cell) for cell in value.__closure__ or ())
            yield from (
                functools.partial(getattr, value, n) for n in ("__defaults__", "__kwdefaults__")
            )
    elif isinstance(value, types.MethodType):
        yield from (functools.partial(getattr, value, name) for name in ("__func__", "__self__"))
    elif isinstance(value, functools.partial):
        yield from (functools.partial(getattr, value, n) for n in ("func", "args", "keywords"))
    elif isinstance(value, dict):
        yield from (value.__len__, *entries(value, value))
    elif isinstance(value, list | tuple):
        yield value.__len__  # checked first, so the indices below are in range
        yield from (functools.partial(value.__getitem__, index) for index in range(len(value)))
    elif isinstance(value, types.ModuleType):
        if not _is_library(value.__name__) and value.__name__ not in sys.stdlib_module_names:
            yield from entries(vars(value), names)
    elif hasattr(value, "__dict__"):
        kind = value if isinstance(value, type) else type(value)
        methods = [vars(base) for base in kind.__mro__ if not _is_library(base.__module__)]
        wanted = {"__call__", "__wrapped__", *names}
        while (
            more := {n for m in methods for key in wanted for n in _names_in(m.get(key))} - wanted
        ):
            wanted |= more
        for mapping in (vars(value), *methods):
            yield from entries(mapping, wanted)


def _cell_contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # the variable has no value yet
        return _MISSING
