"""Nested tuples, lists and dicts, taken apart into their leaves and put together again."""

from collections.abc import Hashable, Iterator
from typing import Any

_MAX_NESTING = 100


def flatten(tree: Any, leaves: list[Any], depth: int = 0) -> Hashable:
    """Append the leaves, and return the shape of the nesting: None for a leaf."""
    if not isinstance(tree, tuple | list | dict):
        leaves.append(tree)
        return None
    if depth > _MAX_NESTING:
        raise ValueError(f"containers are nested more than {_MAX_NESTING} deep, or hold themselves")
    keys, items = (tuple(tree), tree.values()) if isinstance(tree, dict) else (None, tree)
    return type(tree), keys, tuple([flatten(item, leaves, depth + 1) for item in items])


def unflatten(shape: Any, leaves: Iterator[Any]) -> Any:
    if shape is None:
        return next(leaves)
    kind, keys, children = shape
    items = [unflatten(child, leaves) for child in children]
    if keys is not None:
        return dict(zip(keys, items, strict=True))
    return kind(*items) if hasattr(kind, "_fields") else kind(items)
