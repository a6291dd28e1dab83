"""Nested tuples, lists, dicts and dataclasses, taken apart into leaves and put together again."""

import dataclasses
import functools
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from ..ops.array import Array

_MAX_NESTING = 100
_ITSELF, _ITS_ENTRY = object(), object()  # how dicts offer their entries as attributes


class _WithAttributes(NamedTuple):
    """Takes the place of a subclass of tuple, list or dict whose instance has more than items."""

    kind: type
    attributes: tuple[tuple[str, type, Hashable], ...]


@functools.lru_cache(maxsize=256)
def _is_container(kind: Any) -> bool:
    return issubclass(kind, tuple | list | dict) or dataclasses.is_dataclass(kind)


def is_container(value: Any) -> bool:
    kind: Any = type(value)
    return _is_container(kind)


def _entries(tree: Any) -> dict[Any, Any] | None:
    """Those of a dict, or a dataclass's fields and whatever else was set on it."""
    if isinstance(tree, dict):
        return tree
    if isinstance(tree, tuple | list | type) or not dataclasses.is_dataclass(tree):
        return None
    names = (field.name for field in dataclasses.fields(tree) if hasattr(tree, field.name))
    return {name: getattr(tree, name) for name in names} | getattr(tree, "__dict__", {})


def _kind_of(tree: Any) -> Any:
    if getattr(tree, "__dict__", None) is tree:
        return _WithAttributes(type(tree), (("__dict__", object, _ITSELF),))
    state: Any = object.__getstate__(tree)
    own, slots = state if type(state) is tuple else (state, None)
    attributes = {**(own or {}), **(slots or {})}
    if isinstance(tree, defaultdict):
        attributes["default_factory"] = tree.default_factory
    for name, value in attributes.items():
        if isinstance(tree, dict) and dict.get(tree, name, _ITSELF) is value:
            attributes[name] = _ITS_ENTRY
        elif not isinstance(value, Hashable):
            raise TypeError(
                f"a {type(tree).__name__} cannot be rebuilt around new arrays, since its attribute "
                f"{name!r} holds a {type(value).__name__}; use a dataclass or a plain container"
            )
    typed = tuple((name, type(value), value) for name, value in attributes.items())
    return _WithAttributes(type(tree), typed) if typed else type(tree)


def type_of(kind: Any) -> type:
    """The container's type, from the first item of a nesting."""
    return kind.kind if type(kind) is _WithAttributes else kind


def flatten(tree: Any, leaves: list[Any], depth: int = 0) -> Hashable:
    """Append the leaves, and return the shape of the nesting: None for a leaf."""
    kind: Any = type(tree)
    if kind is tuple or kind is list:
        keys, items = None, tree
    elif not _is_container(kind):
        leaves.append(tree)
        return None
    elif (entries := _entries(tree)) is None:
        kind, keys, items = _kind_of(tree), None, tree
    else:
        keys, items = tuple(entries), entries.values()
        if kind is not dict and entries is tree:
            kind = _kind_of(tree)
    if depth > _MAX_NESTING:
        raise ValueError(f"containers are nested more than {_MAX_NESTING} deep, or hold themselves")
    children: list[Hashable] = []
    for item in items:  # leaves are taken here, which saves a call for each
        if type(item) is not Array and _is_container(type(item)):  # type: ignore[arg-type]
            children.append(flatten(item, leaves, depth + 1))
        else:
            leaves.append(item)
            children.append(None)
    return kind, keys, tuple(children)


def unflatten(shape: Any, leaves: Iterator[Any]) -> Any:
    if shape is None:
        return next(leaves)
    kind, keys, children = shape
    items = [unflatten(child, leaves) if child else next(leaves) for child in children]
    if type(kind) is not _WithAttributes:
        return _built(kind, keys, items)
    tree = _built(kind.kind, keys, items)
    for name, _, value in kind.attributes:
        value = dict.get(tree, name) if value is _ITS_ENTRY else tree if value is _ITSELF else value
        object.__setattr__(tree, name, value)
    return tree


def _built(kind: Any, keys: Any, items: list[Any]) -> Any:
    """A class's `__init__` and its like have had their effect on these items already."""
    tree: Any
    if kind is tuple or kind is list:
        return kind(items)
    if kind is dict:
        return dict(zip(keys, items, strict=True))
    if issubclass(kind, tuple):
        return kind._make(items) if hasattr(kind, "_fields") else kind(items)
    if issubclass(kind, list):
        list.extend(tree := list.__new__(kind), items)
        return tree
    base: Any = next(each for each in (OrderedDict, dict, object) if issubclass(kind, each))
    tree, put = base.__new__(kind), base.__setattr__ if base is object else base.__setitem__
    for key, item in zip(keys, items, strict=True):
        put(tree, key, item)
    return tree


def all_parts(tree: Any) -> Iterator[Any]:
    """The containers as well as the leaves."""
    yield tree
    if is_container(tree):
        for item in tree if (entries := _entries(tree)) is None else entries.values():
            yield from all_parts(item)


def static_parts(shape: Any) -> Iterator[Any]:
    """The types of the containers, their keys and their attributes."""
    if shape is not None:
        kind, keys, children = shape
        if type(kind) is _WithAttributes:
            yield from (x for _, _, x in kind.attributes if x not in (_ITSELF, _ITS_ENTRY))
        yield from (type_of(kind), keys)
        for child in children:
            yield from static_parts(child)


def flattened(tree: Any) -> tuple[Hashable, list[Any]]:
    leaves: list[Any] = []
    return flatten(tree, leaves), leaves


def map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    nesting, leaves = flattened(tree)
    return unflatten(nesting, map(function, leaves))


def flatten_like(what: str, tree: Any, shape: Any, *, is_prefix: bool = False) -> list[Any]:
    """The leaves of a tree that must be nested as `shape` says.

    None stands for a whole branch, and in a prefix so does any other leaf.
    """
    if shape is None:
        return [tree]
    _, keys, children = shape
    if tree is None or (is_prefix and not is_container(tree)):
        items = [tree] * len(children)
    elif keys is not None and (entries := _entries(tree)) is not None and set(entries) == set(keys):
        items = [entries[key] for key in keys]
    elif keys is None and isinstance(tree, tuple | list) and len(tree) == len(children):
        items = list(tree)
    else:
        wanted = f"a sequence of {len(children)}" if keys is None else f"a dict with keys {keys}"
        size = f" of {len(tree)}" if isinstance(tree, tuple | list | dict) else ""
        raise ValueError(f"{what} has a {type(tree).__name__}{size} where {wanted} belongs")
    pairs = zip(items, children, strict=True)
    return [x for pair in pairs for x in flatten_like(what, *pair, is_prefix=is_prefix)]
