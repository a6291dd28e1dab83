"""Nests of tuples, lists, dicts and dataclasses, such as a model's parameters.

Anything else is a leaf, but None is an empty branch. Dicts are taken in their own order.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from .ops.array import Array, stand_in
from .ops.conversion import asarray
from .transforms.trees import flatten_like, flattened, type_of, unflatten

__all__ = ["from_dict", "leaves", "map", "to_dict"]

_NAMES_SHOWN = 5


def map(function: Callable[..., Any], tree: Any, *others: Any) -> Any:
    """A nest like `tree`, of `function` of each leaf and those at its place in `others`."""
    nesting, found = flattened(tree)
    columns = [flatten_like("tree.map: a later tree", other, nesting) for other in others]
    results = []
    for leaf, *row in zip(found, *columns, strict=True):
        if leaf is None and any(each is not None for each in row):
            raise ValueError("tree.map: a later tree has a value where the first has None")
        results.append(None if leaf is None else function(leaf, *row))
    return unflatten(nesting, iter(results))


def leaves(tree: Any) -> list[Any]:
    """The leaves, in the order in which `map` takes them."""
    _, found = flattened(tree)
    return [leaf for leaf in found if leaf is not None]


def to_dict(tree: Any) -> dict[str, Any]:
    """The leaves by their paths, as in "layers.0.weight", for `pk.save_safetensors`."""
    (nesting, found), named = flattened(tree), {}
    for path, leaf in zip(_paths(nesting), found, strict=True):
        if leaf is None:
            continue
        if (name := ".".join(path)) in named:
            raise ValueError(f"tree.to_dict: two leaves would both be called {name!r}")
        named[name] = leaf
    return named


def from_dict(like: Any, arrays: Mapping[str, Any]) -> Any:
    """The inverse of `to_dict`: a nest like `like`, whose leaves come from `arrays`.

    The names, shapes and dtypes must be those of `like`. Where it has a Python number, so does
    the result.
    """
    wanted = to_dict(like)
    missing = [name for name in wanted if name not in arrays]
    extra = [name for name in arrays if name not in wanted]
    if missing or extra:
        faults = {"the arrays lack": missing, "the nest has no place for": extra}
        listed = "; ".join(f"{fault} {_some(names)}" for fault, names in faults.items() if names)
        raise ValueError(f"tree.from_dict: {listed}")
    restored = (_restored(name, leaf, arrays[name]) for name, leaf in wanted.items())
    return map(lambda _: next(restored), like)


def _paths(nesting: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if nesting is None:
        yield path
        return
    kind, keys, children = nesting
    keys = keys or getattr(type_of(kind), "_fields", range(len(children)))
    for key, child in zip(keys, children, strict=True):
        yield from _paths(child, (*path, str(key)))


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(repr(name) for name in names[:_NAMES_SHOWN]) + more


def _restored(name: str, leaf: Any, value: Any) -> Any:
    value = value if isinstance(value, Array) else np.asarray(value)
    if type(leaf) in (bool, int, float, complex) and not value.shape:
        return value.item()
    leaf = leaf if isinstance(leaf, Array) else np.asarray(leaf)
    if (value.dtype, value.shape) != (leaf.dtype, leaf.shape):
        raise ValueError(
            f"tree.from_dict: {name!r} is {value.dtype} of shape {value.shape}, but the nest has "
            f"{leaf.dtype} of shape {leaf.shape} there"
        )
    return stand_in(leaf, asarray(value)._node)  # a scalar promotes differently, so stays one
