"""A model's own functions, which are written out in full at each call."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .graph import private_name

STANDARD_DOMAINS = ("", "ai.onnx")

_DEEPEST = 32
_MOST_NODES = 200_000  # a small file could otherwise double its graph at every depth


def standard_opset(imports: Iterable[Any], otherwise: int = 0) -> int:
    return next((entry.version for entry in imports if entry.domain in STANDARD_DOMAINS), otherwise)


class Scope(NamedTuple):
    """What the names in a node mean: in the model itself, or in one call of a function."""

    opset: int
    arguments: Mapping[str, str] = {}
    attributes: Mapping[str, tuple[Any, "Scope"]] = {}
    number: int = 0
    depth: int = 0

    def value(self, name: str) -> str:
        if not (name and self.depth):
            return name
        return self.arguments.get(name, private_name(name, str(self.number)))

    def attributes_of(self, node: Any) -> dict[str, tuple[Any, "Scope"]]:
        """Each with the scope that gave it. One that refers to nothing is left out."""
        found = {}
        for attribute in node.attribute:
            if not attribute.ref_attr_name:
                found[attribute.name] = attribute, self
            elif attribute.ref_attr_name in self.attributes:
                found[attribute.name] = self.attributes[attribute.ref_attr_name]
        return found


class Functions:
    def __init__(self, functions: Iterable[Any]) -> None:
        self._by_name = {(each.domain, each.name, each.overload): each for each in functions}
        self._nodes = 0

    def enter(self, node: Any, caller: Scope) -> tuple[Iterable[Any], Scope] | None:
        """The nodes that this one stands for, and their scope, if it calls a function."""
        function = self._by_name.get((node.domain, node.op_type, node.overload))
        if function is None:
            return None
        self._nodes += 1 + len(function.node)
        if caller.depth == _DEEPEST or self._nodes > _MOST_NODES:
            raise ValueError(
                f"the function {function.name} calls itself, or lies more than {_DEEPEST} calls "
                f"deep, or takes the graph past {_MOST_NODES:,} nodes"
            )
        given, defaults = caller.attributes_of(node), function.attribute_proto
        if (
            len(node.input) > len(function.input)
            or len(node.output) > len(function.output)
            or set(given).difference(function.attribute, (each.name for each in defaults))
        ):
            raise ValueError(
                f"the graph is corrupt: a call of the function {function.name} has inputs, outputs "
                "or attributes that it does not declare"
            )
        inputs = itertools.zip_longest(function.input, map(caller.value, node.input), fillvalue="")
        outputs = zip(function.output, map(caller.value, node.output), strict=False)
        return function.node, Scope(
            standard_opset(function.opset_import, caller.opset),
            {name: actual for name, actual in outputs if actual} | dict(inputs),
            {each.name: (each, caller) for each in defaults} | given,
            self._nodes,
            caller.depth + 1,
        )
