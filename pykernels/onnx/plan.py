"""Prepares a graph once, and then runs it on any inputs.

A value is a NumPy array while it is known on the host, as sizes are, and otherwise an Array.
"""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .folding import fold_constants
from .graph import Call, Graph
from .learning import learned_names, separate_equal_weights
from .operators import OPERATORS, Operator
from .operators.registry import Body, Folding, Tensors
from .rewrites import drop_unused, fold_batch_norms, join_layer_norms, mend_phases
from .weights import upload_weights


class _Step(NamedTuple):
    call: Call
    operator: Operator
    subplans: dict[str, "Plan"]
    last_uses: list[str]


class Plan:
    _is_opaque_to_jit = True

    def __init__(self, graph: Graph, *, trainable: bool = False, is_subgraph: bool = False) -> None:
        """It takes the graph apart, so that each weight leaves the host as it reaches the GPU."""
        self.inputs, self.outputs = graph.inputs, graph.outputs
        self.optional_inputs = [] if is_subgraph else graph.optional_inputs
        with np.errstate(all="ignore"):
            if trainable:
                separate_equal_weights(graph)
            drop_unused(graph)
            learned = learned_names(graph) if trainable else []
            # A run may replace these, so nothing is derived from them at load.
            names = dict.fromkeys([*learned, *(info.name for info in self.optional_inputs)])
            variables = {k: graph.constants.pop(k) for k in names if k in graph.constants}
            fold_constants(graph, self._fold, is_subgraph)
            fold_batch_norms(graph)
            join_layer_norms(graph)
            mend_phases(graph)
            graph.constants |= variables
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
        upload_weights(self._constants, graph.calls, self.host_names)
        self.weights = {k: self._constants[k] for k in learned if k not in self.host_names}

    def run(self, outer: Mapping[str, Any], *inputs: Any) -> list[Any]:
        return self._run({**outer, **self._constants}, inputs)

    def run_with(self, replacements: Mapping[str, Any], inputs: Sequence[Any]) -> list[Any]:
        return self._run({**self._constants, **replacements}, inputs)

    def _run(self, values: dict[str, Any], inputs: Sequence[Any]) -> list[Any]:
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
            results = operator(inputs, {**call.attributes, **bodies}, len(call.outputs), call.opset)
        except Exception as error:
            shapes = ", ".join(map(_described, (value for value in inputs if value is not None)))
            error.add_note(f"in {call}" + f", whose inputs have the shapes {shapes}" * bool(shapes))
            raise
        return {name: value for name, value in zip(call.outputs, results, strict=True) if name}

    def _fold(self, call: Call, constants: Mapping[str, Any]) -> dict[str, Any]:
        return self._apply(OPERATORS[call.operator], call, constants, {})

    def _add_step(self, call: Call, last_uses: list[str]) -> None:
        """Steps are added last first, so it is known which of their results the host needs."""
        operator = OPERATORS[call.operator]
        subplans = {
            name: Plan(value, is_subgraph=True)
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
        call = dataclasses.replace(call, attributes=operator.prepared(attributes))
        self._steps.append(_Step(call, operator, subplans, last_uses))


def _described(value: Any) -> str:
    return f"a sequence of {len(value.tensors)}" if isinstance(value, Tensors) else str(value.shape)
