"""What may have gone wrong on the way to a value, and only the GPU knows."""

import itertools
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .node import Node

_serials = itertools.count()


class Site(NamedTuple):
    """One check, at the user's line that led to it. `explain(code, *details)` gives its error."""

    explain: Callable[..., Exception]
    details: tuple[Hashable, ...]
    filename: str
    line: int

    def error(self, code: int) -> Exception:
        error = self.explain(code, *self.details)
        error.args = (f'{error.args[0]} (from "{self.filename}", line {self.line})',)
        return error


class Check:
    """Checks that have been made on the GPU. Each node lists those that it depends on.

    The verdict is uint32, with one code for each site: zero if all was well. Once it has been read
    it is dropped, and `failure` holds the first site that was not well, if any, with its code.
    """

    __slots__ = ("failure", "serial", "sites", "verdict")

    def __init__(self, sites: tuple[Site, ...], verdict: "Node") -> None:
        self.sites = sites
        self.verdict: Node | None = verdict
        self.failure: tuple[Site, int] | None = None
        self.serial = next(_serials)
        verdict.checks = NO_CHECKS  # or each would hold all before it, in a chain

    @property
    def has_passed(self) -> bool:
        return self.verdict is None and self.failure is None

    def conclude(self, codes: list[int]) -> None:
        self.failure = next((each for each in zip(self.sites, codes, strict=True) if each[1]), None)
        self.verdict = None


NO_CHECKS: frozenset[Check] = frozenset()
