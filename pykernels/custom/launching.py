"""Makes the nodes of a user's program."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..dtypes import FLOAT64, DType, real_part
from ..flags import flags
from ..glsl.program import ProgramSpec
from ..glsl.types import uniform_numbers
from ..graph.node import Node
from ..ops.array import ArrayLike
from ..ops.conversion import to_node
from ..primitives.custom import run_program, run_program_for_several


def read_as(value: ArrayLike, dtype: DType) -> Node:
    """The node for an input of that dtype. As doubles, Python's floats keep their digits."""
    if real_part(dtype) is not FLOAT64:
        return to_node(value)
    with flags.override(DEFAULT_FLOAT=FLOAT64):
        return to_node(value)


def launch_program(
    spec: ProgramSpec, inputs: Sequence[Node], uniforms: Mapping[str, Any]
) -> list[Node]:
    numbers = uniform_numbers(spec.name, spec.uniforms, uniforms)
    if len(spec.outputs) == 1:
        return [run_program(*inputs, kernel=spec, uniforms=numbers)]
    return run_program_for_several(*inputs, kernel=spec, uniforms=numbers)
