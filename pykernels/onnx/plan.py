"""Prepares a graph once, and then runs it on any inputs.

A value is a NumPy array while it is known on the host, as sizes are, and otherwise an Array.
"""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..inspection import eval as evaluate
from ..ops.array import Array
from ..ops.conversion import asarray
from ..ops.facts import is_pending
from .graph import Call, Graph
from .operators import OPERATORS, Operator
from .operators.layout import restore_order
from .operators.registry import SMALL, Body, Folding
from .rewrites import drop_unused, fold_batch_norms, join_layer_norms

_CALL_ERRORS = (ArithmeticError, AttributeError, LookupError, MemoryError, TypeError, ValueError)


class _Step(NamedTuple):
    call: Call
    operator: Operator
    subplans: dict[str, "Plan"]
    last_uses: list[str]


class Plan:
    _is_opaque_to_jit = True

    def __init__(self, graph: Graph, opset: int, *, is_subgraph: bool = False) -> None:
        """It takes the graph apart, so that each weight leaves the host as it reaches the GPU."""
        self.inputs, self.outputs, self._opset = graph.inputs, graph.outputs, opset
        with np.errstate(all="ignore"):
            drop_unused(graph)
            self._fold_constants(graph, is_subgraph)
            fold_batch_norms(graph)
            join_layer_norms(graph)
            drop_unused(graph)
        self._steps: list[_Step] = []
        self.host_names: set[str] = set()  # the values that sizes or other settings come from
        seen = {output.name for output in graph.outputs}
        for call in reversed(graph.calls):
            last_uses = {*call.reads(), *filter(None, call.outputs)} - seen
            seen |= last_uses
            self._add_step(call, list(last_uses))
        self._steps.reverse()
        self._constants = graph.constants
        self._upload_weights()

    def run(self, outer: Mapping[str, Any], *inputs: Any) -> list[Any]:
        values = {**outer, **self._constants}
        values.update(zip([value.name for value in self.inputs], inputs, strict=True))
        for call, operator, subplans, last_uses in self._steps:
            bodies = {
                name: Body(functools.partial(plan.run, values), plan.outputs)
                for name, plan in subplans.items()
            }
            values.update(self._apply(operator, call, values, bodies))
            for name in last_uses:
                del values[name]  # so that its texture can be reused
        return [values[output.name] for output in self.outputs]

    def _apply(
        self, operator: Operator, call: Call, values: Mapping[str, Any], bodies: Mapping[str, Any]
    ) -> dict[str, Any]:
        inputs = [values[name] if name else None for name in call.inputs]
        try:
            results = operator(
                inputs, {**call.attributes, **bodies}, len(call.outputs), self._opset
            )
        except Exception as error:
            shapes = ", ".join(str(value.shape) for value in inputs if value is not None)
            error.add_note(f"in {call}" + f", whose inputs have the shapes {shapes}" * bool(shapes))
            raise
        return {name: value for name, value in zip(call.outputs, results, strict=True) if name}

    def _fold_constants(self, graph: Graph, is_subgraph: bool) -> None:
        constants, kept = graph.constants, []
        for call in graph.calls:
            operator = OPERATORS[call.operator]
            if operator.varies or not all(name in constants for name in call.reads()):
                kept.append(call)
                continue
            try:
                constants |= self._apply(operator, call, constants, {})
            except _CALL_ERRORS as error:
                if not is_subgraph:
                    raise ValueError(f"the graph is corrupt: {call} fails: {error}") from error
                kept.append(call)  # its branch may never be taken
        graph.calls = kept

    def _add_step(self, call: Call, last_uses: list[str]) -> None:
        """Steps are added last first, so it is known which of their results the host needs."""
        operator = OPERATORS[call.operator]
        subplans = {
            name: Plan(value, self._opset, is_subgraph=True)
            for name, value in call.attributes.items()
            if isinstance(value, Graph)
        }
        self.host_names.update(*(plan.host_names for plan in subplans.values()))
        feeds_host = not self.host_names.isdisjoint(call.outputs)
        for position, name in enumerate(call.inputs):
            if name and (
                position in operator.host_positions
                or (feeds_host and operator.folds in (Folding.SMALL, Folding.ALWAYS))
            ):
                self.host_names.add(name)
        attributes = {k: value for k, value in call.attributes.items() if k not in subplans}
        call = dataclasses.replace(call, attributes=attributes)
        self._steps.append(_Step(call, operator, subplans, last_uses))

    def _upload_weights(self) -> None:
        """Each lies in memory as its kernel reads it, beneath a view that has ONNX's order."""
        orders = {}
        for call, operator, _, _ in self._steps:
            if operator.weight_order and call.inputs[1] in self._constants:
                rank = self._constants[call.inputs[1]].ndim
                order = operator.weight_order(rank, call.attributes)
                if sorted(order) == list(range(rank)):  # or else running it gives the error
                    orders[call.inputs[1]] = order
        for name, value in self._constants.items():
            is_weight = value.size > (1 if value.dtype.kind == "f" else SMALL)
            if isinstance(value, Array) and name not in orders:
                base = value if value._owner is None else value._owner  # a broadcast stays a view
                if is_pending(base):
                    evaluate(base)
            elif is_weight and name not in self.host_names:
                order = orders.get(name, tuple(range(value.ndim)))
                evaluate(stored := asarray(value.transpose(order), copy=True))
                self._constants[name] = restore_order(stored, order)
