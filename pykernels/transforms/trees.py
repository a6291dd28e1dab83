"""Nested tuples, lists and dicts, taken apart into their leaves and put together again."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

_MAX_NESTING = 100
_CONTAINERS = (tuple, list, dict)


def flatten(tree: Any, leaves: list[Any], depth: int = 0) -> Hashable:
    """Append the leaves, and return the shape of the nesting: None for a leaf."""
    if not isinstance(tree, _CONTAINERS):
        leaves.append(tree)
        return None
    if depth > _MAX_NESTING:
        raise ValueError(f"containers are nested more than {_MAX_NESTING} deep, or hold themselves")
    keys, items = (tuple(tree), tree.values()) if isinstance(tree, dict) else (None, tree)
    children: list[Hashable] = []
    for item in items:  # leaves are taken here, which saves a call for each
        if isinstance(item, _CONTAINERS):
            children.append(flatten(item, leaves, depth + 1))
        else:
            leaves.append(item)
            children.append(None)
    return type(tree), keys, tuple(children)


def unflatten(shape: Any, leaves: Iterator[Any]) -> Any:
    if shape is None:
        return next(leaves)
    kind, keys, children = shape
    items = [unflatten(child, leaves) if child else next(leaves) for child in children]
    if keys is not None:
        return dict(zip(keys, items, strict=True))
    return kind(*items) if hasattr(kind, "_fields") else kind(items)


def map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    leaves: list[Any] = []
    return unflatten(flatten(tree, leaves), map(function, leaves))


def flatten_like(what: str, tree: Any, shape: Any) -> list[Any]:
    """The leaves of a tree that must be nested as `shape` says. None stands for a whole branch."""
    if shape is None:
        return [tree]
    _, keys, children = shape
    if tree is None:
        items = [None] * len(children)
    elif keys is not None and isinstance(tree, dict) and set(tree) == set(keys):
        items = [tree[key] for key in keys]
    elif keys is None and isinstance(tree, tuple | list) and len(tree) == len(children):
        items = list(tree)
    else:
        wanted = f"a sequence of {len(children)}" if keys is None else f"a dict with keys {keys}"
        size = f" of {len(tree)}" if isinstance(tree, tuple | list | dict) else ""
        raise ValueError(f"{what} has a {type(tree).__name__}{size} where {wanted} belongs")
    return [x for pair in zip(items, children, strict=True) for x in flatten_like(what, *pair)]
