"""Works out, at load, the calls whose inputs are all constants."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from .graph import Call, Graph
from .operators import OPERATORS

# Runs a call on named values, and gives its results by name.
Apply: TypeAlias = Callable[[Call, Mapping[str, Any]], dict[str, Any]]

_CALL_ERRORS = (ArithmeticError, AttributeError, LookupError, MemoryError, TypeError, ValueError)


def fold_constants(graph: Graph, apply: Apply, is_subgraph: bool) -> None:
    constants, kept = graph.constants, []
    for call in graph.calls:
        if OPERATORS[call.operator].varies or not all(name in constants for name in call.reads()):
            kept.append(call)
            continue
        try:
            constants |= apply(call, constants)
        except _CALL_ERRORS as error:
            if not is_subgraph:
                raise ValueError(f"the graph is corrupt: {call} fails: {error}") from error
            kept.append(call)  # its branch may never be taken
    graph.calls = kept
