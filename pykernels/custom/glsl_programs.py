"""Running a user's Program."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import ShaderCompileError
from ..glsl.dialect import adapt, guess_steps
from ..glsl.program import Program, ProgramSpec, check_program, freeze_program
from ..graph.node import Node
from ..ops.array import Array, ArrayLike
from ..ops.checks import to_shape
from ..primitives import tape
from ..primitives.small_integers import narrowed
from ..schedule.evaluate import compile_on_stand_ins
from .compile_errors import in_users_terms
from .launching import launch_program, read_as


def run_program(
    program: Program, inputs: Sequence[ArrayLike] = (), uniforms: Mapping[str, Any] | None = None
) -> Any:
    """Run a GLSL kernel on one array for each of its `variable_names`.

    Returns an Array, or a list of them if the program has several outputs. The GLSL is compiled
    at the call, so that its errors are raised here; the draw waits until the result is needed.
    """
    check_program(program)
    spec = freeze_program(program)
    if spec.steps_per_element is None:
        spec = spec._replace(steps_per_element=guess_steps(spec.code))
    to_shape(f"{spec.name}.output_shape", spec.shape)
    if not isinstance(inputs, list | tuple):
        raise TypeError(f"run_program takes its inputs as a list, not {type(inputs).__name__}")
    nodes = _checked_inputs(spec, inputs)

    def launch_as(code: str) -> Any:
        results = list(
            map(Array, _launch_compiled(spec._replace(code=code), nodes, uniforms or {}))
        )
        return results if isinstance(program.output_dtype, Mapping) else results[0]

    try:
        return launch_as(adapt(spec.code))
    except ShaderCompileError as error:
        with contextlib.suppress(ShaderCompileError):  # TensorFlow.js's round() gives an int
            return launch_as(adapt(spec.code, rounds_to_int=True))
        raise in_users_terms(error, program, adapt(spec.code)) from None


def _launch_compiled(
    spec: ProgramSpec, nodes: list[Node], uniforms: Mapping[str, Any]
) -> list[Node]:
    results = launch_program(spec, nodes, uniforms)
    if results[0].size:
        with tape.listening(()):
            compile_on_stand_ins(nodes, lambda *given: launch_program(spec, given, uniforms))
    return results


def _checked_inputs(spec: ProgramSpec, inputs: Sequence[ArrayLike]) -> list[Node]:
    names = [name for name, _ in spec.inputs]
    if len(inputs) != len(names):
        raise TypeError(f"{spec.name} takes the inputs {names}, but was given {len(inputs)}")
    nodes = [narrowed(read_as(x, dtype)) for x, (_, dtype) in zip(inputs, spec.inputs, strict=True)]
    for (name, dtype), node in zip(spec.inputs, nodes, strict=True):
        if node.dtype.kind == "c" and dtype.kind != "c":
            raise TypeError(
                f"{spec.name}: the input {name} is {node.dtype}, but is read as {dtype}; declare "
                "it in input_dtypes"
            )
    return nodes
