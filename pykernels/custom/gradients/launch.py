"""What all the programs of one call's derivatives share."""

import functools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...dtypes import DType, Shape
from ...glsl.program import Program, freeze_program
from ...graph.node import CONSTANT, MAX_DEPTH, Node
from ...primitives.binary import add
from ...schedule.backlog import catch_up
from ..launching import launch_program
from ..translator.number_types import dtype_of
from .flow import Flow, walk

LARGEST_SCRATCH = 2**25  # elements; more are worked through in parts


class Call(NamedTuple):
    """A kernel's call, but for its arrays."""

    grid: Shape
    types: tuple[tuple[str, str], ...]  # of its uniforms
    uniforms: Mapping[str, Any]
    max_iterations: int
    is_elementwise: bool

    def with_ints(self, ints: Mapping[str, int]) -> "Call":
        types = (*self.types, *types_of(ints).items())
        return self._replace(types=types, uniforms={**self.uniforms, **ints})


class Launch(NamedTuple):
    """A flow, with all that it runs on."""

    flow: Flow
    call: Call
    inputs: dict[str, Node]
    passes: float  # that one element's loops may make

    @property
    def elements(self) -> int:
        return math.prod(self.call.grid)

    def run(self, program: Program, ints: Mapping[str, Any], **more: Node) -> list[Node]:
        """Give a program the flow's inputs and uniforms, these ints, and more inputs."""
        used = _inputs_used(self.flow)
        inputs = {name: node for name, node in self.inputs.items() if name in used} | more
        program.variable_names = tuple(inputs)
        program.input_dtypes = {name: self._dtype(name, node) for name, node in inputs.items()}
        program.reads_per_element = 1 if self.call.is_elementwise else math.inf
        ints = {"pk_grid": self.call.grid or (1,), **ints}
        program.uniforms = dict(self.call.types) | types_of(ints)
        spec = freeze_program(program)._replace(name=f"derivative of {self.flow.name}")
        return launch_program(spec, list(inputs.values()), {**self.call.uniforms, **ints})

    def _dtype(self, name: str, node: Node) -> DType:
        return dtype_of(self.flow.inputs[name]) if name in self.flow.inputs else node.dtype


def make_program(code: str, shape: Shape, outputs: Mapping[str, DType], steps: float) -> Program:
    program = Program()
    program.user_code, program.output_shape, program.output_dtype = code, shape, outputs
    program.steps_per_element = steps
    return program


def shallow(x: Node) -> Node:
    """The same node, which is evaluated now if too much is pending behind it."""
    if x.depth > MAX_DEPTH:
        catch_up(x)
    return x


def added(total: Node, term: Node) -> Node:
    """A gradient that is a constant is zero."""
    if term.operation is CONSTANT:
        return total
    return shallow(term if total.operation is CONSTANT else add(total, term))


def four(vector: str, array: str, first: int) -> str:
    """GLSL for a vector of an array's items."""
    return f"{vector}({', '.join(f'{array}[{first + k}]' for k in range(4))})"


def types_of(ints: Mapping[str, Any]) -> dict[str, str]:
    return {name: f"int[{len(x)}]" if isinstance(x, tuple) else "int" for name, x in ints.items()}


@functools.lru_cache(maxsize=256)
def _inputs_used(flow: Flow) -> frozenset[str]:
    operations = [flow.operations[step] for step in walk(flow.body) if isinstance(step, int)]
    read = [each.detail for each in operations if each.name == "read"]
    return frozenset([*read, *(each.detail[0] for each in operations if each.name == "size")])
