"""Tests that some Python state is as it was."""

from collections.abc import Callable, Collection
from operator import is_
from typing import Any

import numpy as np

from ..schedule.floats import is_same_number
from ..symbols.straight_line import Writer

MISSING: Any = type("Missing", (), {})()
_NUMBERS = (float, complex, np.number)
_BY_VALUE = (int, str, bytes, range, tuple, np.bool_, *_NUMBERS)


class Guards:
    """Each has a label, which says what has changed when its test fails."""

    def __init__(self) -> None:
        self._writer = Writer()
        self._labels: dict[str, str] = {}  # by test

    def __len__(self) -> int:
        return len(self._labels)

    def require(self, label: str, template: str, *values: Any) -> None:
        self._labels.setdefault(self._writer.fill(template, *values), label)

    def keep(self, label: str, value: Any, template: str, *values: Any) -> None:
        """The expression must go on giving this value."""
        found, wanted = self._writer.fill(template, *values), self._writer.name(value)
        test = f"{found} is {wanted}"
        if issubclass(type(value), _BY_VALUE):
            test = (
                f"(found := {found}) is {wanted} or {self._writer.name(is_same)}(found, {wanted})"
            )
        self._labels.setdefault(test, label)

    def keep_items(self, label: str, items: Collection[Any], template: str, *values: Any) -> None:
        """The expression must go on giving a collection of these, in this order."""
        found = self._writer.fill(template, *values)
        test = f"{self._writer.name(_are_same)}({found}, {self._writer.name(items)})"
        self._labels.setdefault(test, label)

    def keep_contents(self, label: str, array: np.ndarray[Any, Any]) -> None:
        before = (array.shape, array.dtype, np.ndarray.tobytes(array))
        self.require(label, "({0}.shape, {0}.dtype, {1}({0})) == {2}", array, _bytes_of, before)

    def finish(self) -> Callable[[], str | None]:
        """A function that gives the label of the first test to fail, or to raise."""
        statements = ["try:", " pass"]
        for test, label in self._labels.items():
            statements.append(f" if not ({test}): return {label!r}")
        return self._writer.define("", [*statements, "except Exception: return 'a variable'"])


_bytes_of = np.ndarray.tobytes


def is_same(now: Any, before: Any) -> bool:
    """The same object, or an immutable value that cannot be told from it."""
    if now is before:
        return True
    kind = type(before)
    if type(now) is not kind:
        return False
    if kind is tuple:
        return _are_same(now, before)
    if kind.__module__ not in ("builtins", "numpy") or not issubclass(kind, _BY_VALUE):
        return False
    return is_same_number(now, before) if issubclass(kind, _NUMBERS) else bool(now == before)


def _are_same(now: Collection[Any], before: Collection[Any]) -> bool:
    return len(now) == len(before) and (
        all(map(is_, now, before)) or all(map(is_same, now, before))
    )


def value_or_missing(fetch: Callable[..., Any], *arguments: Any) -> Any:
    """For a slot or a cell, which may be empty."""
    try:
        return fetch(*arguments)
    except (AttributeError, ValueError):
        return MISSING
