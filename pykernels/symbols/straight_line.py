"""Writes a function as straight-line Python, which runs several times faster than a loop would."""

from collections.abc import Callable
from typing import Any


class Writer:
    def __init__(self) -> None:
        self._values: dict[str, Any] = {}
        self._names: dict[int, str] = {}

    def name(self, value: Any) -> str:
        """What the source calls this object."""
        if (name := self._names.get(id(value))) is None:
            self._names[id(value)] = name = f"c{len(self._names)}"
            self._values[name] = value
        return name

    def fill(self, template: str, *values: Any) -> str:
        return template.format(*map(self.name, values))

    def define(self, parameters: str, statements: list[str]) -> Callable[..., Any]:
        namespace = dict(self._values)
        source = "\n ".join([f"def run({parameters}):", *statements])
        exec(compile(source, "<pykernels>", "exec"), namespace)
        return namespace.pop("run")  # type: ignore[no-any-return]
