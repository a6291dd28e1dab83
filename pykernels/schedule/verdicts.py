"""Gathers the verdicts of checks, so that a value has few, and a read takes them all at once."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from ..dtypes import HostArray
from ..flags import flags
from ..graph.faults import Check, Site
from ..graph.node import Node
from ..primitives import binary, concat, views

MOST_CHECKS = 8  # a node with more has those of each site merged
MOST_TRACED_CHECKS = 128  # replays repeat each merge, and a trace ends with one for all results

_by_age = attrgetter("serial")


def open_checks(checks: Iterable[Check]) -> list[Check]:
    """Those whose verdict has not been read, oldest first."""
    return sorted([check for check in checks if check.verdict], key=_by_age)


def verdicts(checks: Iterable[Check]) -> Iterator[Node]:
    return (check.verdict for check in checks if check.verdict)


def merged_by_site(checks: Sequence[Check], *, fuses: bool = False) -> list[Check]:
    """A loop that never reads makes the same checks again and again."""
    groups: dict[tuple[Site, ...], list[Check]] = {}
    for check in checks:
        groups.setdefault(check.sites, []).append(check)
    return [group[0] if len(group) == 1 else _merged(group, fuses) for group in groups.values()]


def _merged(group: Sequence[Check], fuses: bool) -> Check:
    level = list(verdicts(group))
    with flags.override(FUSION=fuses and flags.FUSION):
        while len(level) > 1:  # as a tree, since a graph's depth is bounded
            pairs = (level[k : k + 2] for k in range(0, len(level), 2))
            level = [functools.reduce(binary.maximum, pair) for pair in pairs]
    merged = Check(group[0].sites, level[0])
    merged.serial = group[0].serial
    return merged


def joined(checks: Sequence[Check], *, fuses: bool = False) -> Check:
    """One check that says all that these open ones do.

    If it `fuses`, it takes fewer draws, but each number of checks compiles its own shader.
    """
    first, *others = checks = merged_by_site(checks, fuses=fuses)
    if not others:
        return first
    parts = [views.reshape(each, shape=(each.size,)) for each in verdicts(checks)]
    sites = tuple(site for check in checks for site in check.sites)
    return Check(sites, concat.concatenate(*parts, axis=0))


def conclude(checks: Sequence[Check], whole: Check, codes: HostArray) -> None:
    """Take the verdict of `joined(checks)`, and raise if it is bad."""
    whole.conclude(codes.reshape(-1).tolist())
    if whole.failure:  # which of them it was is not known, and other values may need only some
        raise_failures([whole])
    for check in checks:
        check.verdict = None


def raise_failures(checks: Iterable[Check]) -> None:
    for check in sorted(checks, key=_by_age):
        if check.failure:
            site, code = check.failure
            raise site.error(code)
