"""Makes the nodes of a user's program."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..glsl.program import ProgramSpec
from ..glsl.types import uniform_numbers
from ..graph.node import Node
from ..primitives.custom import run_program, run_program_for_several


def launch_program(
    spec: ProgramSpec, inputs: Sequence[Node], uniforms: Mapping[str, Any]
) -> list[Node]:
    numbers = uniform_numbers(spec.name, spec.uniforms, uniforms)
    if len(spec.outputs) == 1:
        return [run_program(*inputs, kernel=spec, uniforms=numbers)]
    return run_program_for_several(*inputs, kernel=spec, uniforms=numbers)
