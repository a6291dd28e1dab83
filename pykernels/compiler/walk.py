"""Visits and copies parts of the tree."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from . import tree
from .tree import Expression, Statement

Node = Expression | Statement
_Statement = TypeVar("_Statement", bound=Statement)

# The attributes that hold a node, None or a list of nodes, in the order of the source.
_PARTS: dict[type, tuple[str, ...]] = {
    tree.Unary: ("operand",),
    tree.Binary: ("left", "right"),
    tree.Conditional: ("condition", "then", "otherwise"),
    tree.Assignment: ("target", "source"),
    tree.Increment: ("target",),
    tree.Index: ("base", "index"),
    **dict.fromkeys((tree.Call, tree.Construct), ("arguments",)),
    **dict.fromkeys((tree.Field, tree.Swizzle, tree.Length), ("base",)),
    **dict.fromkeys((tree.Block, tree.Function), ("body",)),
    tree.Declaration: ("initial",),
    tree.Evaluate: ("expression",),
    tree.If: ("branches",),
    tree.Branch: ("condition", "body"),
    tree.Loop: ("start", "condition", "step", "body"),
    tree.DoWhile: ("body", "condition"),
    tree.Switch: ("selector", "cases"),
    tree.Case: ("body",),
    tree.Jump: ("result",),
}


def walk(*roots: Node | Sequence[Node] | None) -> Iterator[Node]:
    """The nodes and all that is under them, in no fixed order. It does not follow calls."""
    pending: list[Any] = list(roots)
    while pending:
        node = pending.pop()
        if node.__class__ is list:
            pending += node
        elif node is not None:
            if not isinstance(node, tuple):
                yield node
            for name in _PARTS.get(node.__class__, ()):
                pending.append(getattr(node, name))


def parts_of(node: Expression) -> list[Expression]:
    """Its operands."""
    parts = [getattr(node, name) for name in _PARTS.get(node.__class__, ())]
    return parts[0] if parts and isinstance(parts[0], list) else parts


def replaced(node: _Statement, **parts: object) -> _Statement:
    """A copy with other parts, and the same comments."""
    made = copy.copy(node)
    vars(made).update(parts)
    return made


def rewritten(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """The expression with `change` applied to each node, after its operands. It must keep types."""
    if isinstance(node, tree.Binary):
        links = node.chain()
        left = rewritten(links[0].left, change)
        for link in links:
            left = change(_with(link, {"left": left, "right": rewritten(link.right, change)}))
        return left
    parts: dict[str, Any] = {}
    for name in _PARTS.get(node.__class__, ()):
        part = getattr(node, name)
        is_list = isinstance(part, list)
        parts[name] = [rewritten(x, change) for x in part] if is_list else rewritten(part, change)
    return change(_with(node, parts))


def _with(node: Expression, parts: dict[str, Any]) -> Expression:
    if all(getattr(node, name) == part for name, part in parts.items()):
        return node
    made = copy.copy(node)
    for name, part in parts.items():
        setattr(made, name, part)
    return made


def with_parts(
    node: Statement,
    expression: Callable[[Expression], Expression],
    body: Callable[[list[Statement]], list[Statement]],
) -> Statement:
    """A copy in which each expression and each list of statements has gone through a function."""

    def changed(holder: Any) -> dict[str, Any]:
        parts: dict[str, Any] = {}
        for name in _PARTS.get(holder.__class__, ()):
            if name in ("branches", "cases"):
                parts[name] = [arm._replace(**changed(arm)) for arm in getattr(holder, name)]
            elif part := getattr(holder, name):
                parts[name] = body(part) if isinstance(part, list) else expression(part)
        return parts

    return replaced(node, **changed(node))
