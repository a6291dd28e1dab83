"""Tells, by reference counts, whether a write to a node's memory could be seen by anything else."""

from collections.abc import Callable
from operator import itemgetter
from sys import getrefcount
from types import SimpleNamespace
from typing import Any

from ..graph.node import Node


def _references(holder: Any, node_of: Callable[[Any], Node]) -> tuple[int, int]:
    return getrefcount(node_of(holder)), getrefcount(node_of(holder).buffer)


_OF_ONE_HOLDER = _references([SimpleNamespace(buffer=object())], itemgetter(0))


def is_sole_holder(holder: Any, node_of: Callable[[Any], Node]) -> bool:
    """Whether its node is stored, and nothing else, not even a name, holds that or its buffer."""
    return _references(holder, node_of) == _OF_ONE_HOLDER
