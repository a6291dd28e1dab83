"""Finds the public names: what the manual describes and later releases must keep."""

import inspect
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

import pykernels

_MADE_ONLY_BY_US = (pykernels.Array, pykernels.onnx.Model, pykernels.Tokenizer)


class Entry(NamedTuple):
    path: str  # as in "nn.relu" or "Array.sum"
    value: Any

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def is_ours(self) -> bool:
        """Whether its docstring and signature are this package's, as a dtype's are not."""
        value = self.value.fget if isinstance(self.value, property) else self.value
        return callable(value) and getattr(value, "__module__", "").startswith("pykernels")

    @property
    def signature(self) -> str:
        """Without annotations or `self`; empty for what is not called."""
        value = self.value
        is_error = inspect.isclass(value) and issubclass(value, Exception)
        if not (self.is_ours and callable(value)) or is_error or value in _MADE_ONLY_BY_US:
            return ""
        parameters = [
            parameter.replace(annotation=parameter.empty, default=_shown(parameter.default))
            for parameter in inspect.signature(value).parameters.values()
            if parameter.name != "self"
        ]
        return str(inspect.Signature(parameters))


class _Text(str):
    __repr__ = str.__str__


def _shown(default: Any) -> Any:
    """An object's usual repr holds its address, which changes from run to run."""
    return _Text("...") if " at 0x" in repr(default) else default


def namespace(path: str) -> Any:
    found = pykernels
    for name in filter(None, path.split(".")):
        found = getattr(found, name)
    return found


def namespaces(path: str = "") -> Iterator[str]:
    """The package, as "", and the paths of the public modules within it."""
    yield path
    for name in namespace(path).__all__:
        if isinstance(getattr(namespace(path), name), ModuleType):
            yield from namespaces(f"{path}.{name}".lstrip("."))


def entries_of(path: str = "") -> list[Entry]:
    """A namespace's names, each class followed by its members."""
    module, found = namespace(path), []
    for name in sorted(module.__all__, key=str.lower):
        value = getattr(module, name)
        if not (name.startswith("_") or isinstance(value, ModuleType)):
            found.append(entry := Entry(f"{path}.{name}".lstrip("."), value))
            if inspect.isclass(value) and entry.is_ours and value.__name__ == name:
                found += _members_of(entry)
    return found


def _members_of(owner: Entry) -> list[Entry]:
    members = (
        Entry(f"{owner.path}.{name}", value)
        for name, value in inspect.getmembers(owner.value)
        if not name.startswith("_")
    )
    return [member for member in members if member.is_ours]


def all_entries() -> list[Entry]:
    return [entry for path in namespaces() for entry in entries_of(path)]


def with_new_names(pinned: str) -> str:
    """The pinned signatures and those of new names. No pinned line is changed or dropped."""
    lines = {line.partition("(")[0]: line for line in pinned.splitlines()}
    found = [lines.pop(entry.path, entry.path + entry.signature) for entry in all_entries()]
    return "".join(f"{line}\n" for line in [*found, *lines.values()])
