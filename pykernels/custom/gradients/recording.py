"""Puts a kernel's call on the tapes, with a pullback that can itself be differentiated."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...dtypes import COMPUTED_AS, UINT32, Shape
from ...graph.faults import Check
from ...graph.node import Node
from ...primitives import tape, unary
from ...primitives.core import copy
from ...primitives.faults import depending_on
from ...primitives.reduction import MAX, reduce
from ...primitives.tape import Pullback, Record
from ...primitives.views import narrow, reshape
from ..translator.translation import Translation
from .collecting import gradients_of, results_of
from .flow import Flow
from .launch import Call
from .modes import tangent_of
from .reading import flow_of


def with_derivatives(
    translation: Translation,
    operands: Sequence[Node],
    uniforms: Mapping[str, Any],
    grid: Shape,
    run: Callable[[], tuple[list[Node], Node | None]],
) -> list[Node]:
    """The results of `run`, which also gives the codes of any faults. No tape follows it.

    An element-wise kernel's operands have the grid's shape.
    """
    with tape.listening(()):
        outputs, codes = run()
        outputs = [copy(x) if tape.is_differentiable(x) else x for x in outputs]
    if not any(map(tape.is_differentiable, outputs)):
        return outputs
    is_elementwise = translation.rank is None
    is_guarded = codes is not None and bool(translation.counted_loops)
    if is_elementwise:
        grid = (math.prod(grid),)
        operands = [reshape(x, shape=grid) for x in operands]
    inputs = [part for x in operands for part in _real_parts(x)]
    if codes is not None and is_guarded:
        inputs.append(unary.cast(reduce(codes, reducer=MAX, axes=tuple(range(codes.ndim))), UINT32))
    types = () if is_elementwise else translation.uniform_types
    call = Call(grid, types, uniforms, translation.options.max_iterations, is_elementwise)
    floats = [k for k, x in enumerate(outputs) if tape.is_differentiable(x)]
    widths = [translation.results[k].width for k in floats]
    checks = outputs[floats[0]].checks

    def pullback(gradients: Sequence[Node], positions: Sequence[int]) -> Sequence[Node | None]:
        seeds = [x for pair in zip(gradients, widths, strict=True) for x in _scalars(*pair, grid)]
        derivatives = _Derivatives(flow_of(translation, is_guarded), call, checks)
        return derivatives.backward(inputs, seeds, positions)

    _record(translation.name, inputs, [outputs[k] for k in floats], pullback)
    return outputs


def _real_parts(x: Node) -> list[Node]:
    if x.dtype.kind == "c":
        return [unary.real(x), unary.imag(x)]
    return [unary.cast(x, COMPUTED_AS.get(x.dtype, x.dtype)) if x.dtype.kind == "f" else x]


def _scalars(x: Node, width: int, grid: Shape) -> list[Node]:
    """An array of the grid's shape for each float of a result."""
    parts = _real_parts(x) if width == 1 else [narrow(x, len(grid), k, 1) for k in range(width)]
    return [reshape(part, shape=grid) for part in parts]


def _record(name: str, inputs: Sequence[Node], outputs: list[Node], pullback: Pullback) -> None:
    for each in tape.tracking(inputs):
        each.add(Record(name, inputs, outputs, pullback))


class _Derivatives:
    """The gradient of a gradient is a tangent, or the gradient of one."""

    def __init__(self, flow: Flow, call: Call, checks: frozenset[Check]) -> None:
        self._flow, self._call, self._checks = flow, call, checks

    def forward(self, inputs: Sequence[Node]) -> list[Node]:
        with tape.listening(()):
            outputs = self._fresh(results_of(self._flow, self._call, inputs))
        _record(self._flow.name, inputs, outputs, lambda *given: self.backward(inputs, *given))
        return outputs

    def backward(
        self, inputs: Sequence[Node], seeds: Sequence[Node], positions: Sequence[int]
    ) -> list[Node]:
        names = list(self._flow.inputs)
        arrays, both = tuple(names[position] for position in positions), [*inputs, *seeds]
        with tape.listening(()):
            found = gradients_of(self._flow, self._call, list(inputs), list(seeds), arrays)
            outputs = self._fresh(found)

        def pullback(changes: Sequence[Node], wanted: Sequence[int]) -> list[Node]:
            tangent = _Derivatives(tangent_of(self._flow, arrays), self._call, self._checks)
            given, found = [*inputs, *changes], []
            if of_inputs := [position for position in wanted if position < len(inputs)]:
                found += tangent.backward(given, seeds, of_inputs)
            if of_seeds := wanted[len(of_inputs) :]:
                results = tangent.forward(given)
                found += [results[position - len(inputs)] for position in of_seeds]
            return found

        _record(self._flow.name, both, outputs, pullback)
        return outputs

    def _fresh(self, nodes: Sequence[Node]) -> list[Node]:
        """A derivative raises whatever the kernel would."""
        return [depending_on(self._checks, copy(node)) for node in nodes]
