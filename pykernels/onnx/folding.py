"""Works out, at load, the calls on constants, but none that would make a weight take more room."""

import dataclasses
import functools
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ..dtypes import DType, HostArray
from .deferred import Deferred
from .graph import Call, Graph
from .operators import OPERATORS
from .tensors import ELEMENT_TYPES

# Runs a call on named values, and gives its results by name.
Apply: TypeAlias = Callable[[Call, Mapping[str, Any]], dict[str, Any]]

_CALL_ERRORS = (ArithmeticError, AttributeError, LookupError, MemoryError, TypeError, ValueError)
_MEASURES = ("Shape", "Size")
_VIEWS = ("Flatten", "Reshape", "Squeeze", "Transpose", "Unsqueeze")
_MOVES = (*_VIEWS, "Identity", "Slice", "Split")


def fold_constants(graph: Graph, apply: Apply, is_subgraph: bool) -> None:
    constants, kept = graph.constants, []
    uses = Counter(graph.reads())
    uses.subtract(call.inputs[0] for call in graph.calls if call.operator in _MEASURES)
    shared: set[Deferred] = set()
    for call in graph.calls:
        results = None
        if not OPERATORS[call.operator].varies and all(name in constants for name in call.reads()):
            inputs = {name: constants[name] for name in call.reads()}
            shared.update(x for k, x in inputs.items() if isinstance(x, Deferred) and uses[k] > 1)
            try:
                results = _folded(call, inputs, apply, shared)
            except _CALL_ERRORS as error:
                if not is_subgraph:  # whose branch may never be taken
                    raise ValueError(f"the graph is corrupt: {call} fails: {error}") from error
        if results is None:
            kept.append(call)
        else:
            constants |= results
    graph.calls = kept


def _folded(
    call: Call, inputs: dict[str, Any], apply: Apply, shared: set[Deferred]
) -> dict[str, Any] | None:
    """The call's results, which stay deferred where they can, or None to leave it in the graph."""
    if call.operator == "Constant" and isinstance(value := call.attributes.get("value"), Deferred):
        return dict.fromkeys(call.outputs, value)
    deferred = [name for name in call.inputs if isinstance(inputs.get(name), Deferred)]
    if deferred and deferred == call.inputs[:1]:
        weight = inputs[deferred[0]]
        if call.operator in _MEASURES:
            return apply(call, inputs | {deferred[0]: _stand_in(weight)})
        if call.operator in _VIEWS and weight in shared:  # as a tied embedding is
            return None
        if call.operator in _MOVES:
            return _moved(call, inputs, apply)
        if call.operator == "Cast":
            result = _cast(weight, ELEMENT_TYPES[call.attributes["to"]])
            return None if result is None else dict.fromkeys(call.outputs, result)
    if any(inputs[name].is_compact for name in deferred):
        return None
    return apply(call, inputs | {name: np.asarray(inputs[name]) for name in deferred})


def _stand_in(weight: Deferred) -> HostArray:
    return np.broadcast_to(np.zeros((), weight.dtype), weight.shape)


def _moved(call: Call, inputs: dict[str, Any], apply: Apply) -> dict[str, Any]:
    weight = inputs[call.inputs[0]]

    def read(name: str) -> Any:
        return apply(call, inputs | {call.inputs[0]: weight.read()})[name]

    stand_in = _stand_in(weight)
    return {
        name: weight
        if result is stand_in
        else dataclasses.replace(
            weight, shape=result.shape, read=functools.partial(read, name)
        ).unless_small()
        for name, result in apply(call, inputs | {call.inputs[0]: stand_in}).items()
    }


def _cast(weight: Deferred, dtype: DType) -> Deferred | HostArray | None:
    if dtype == weight.dtype or (dtype == weight.stored and not weight.is_bfloat):
        return weight
    if weight.is_compact and dtype.itemsize > weight.stored.itemsize:
        return None
    return Deferred(weight.shape, dtype, False, lambda: np.asarray(weight, dtype)).unless_small()
