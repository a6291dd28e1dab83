"""Users' kernels, which bring their own GLSL."""

from ..dtypes import DType
from ..glsl.group import Snippet
from ..glsl.program import ProgramSpec
from ..graph.node import Node
from ..primitives.custom import map_elements, run_program, run_program_for_several
from .build import emit, launch_with, lowers, within_samplers


@lowers(run_program)
def _run_program(*inputs: Node, kernel: ProgramSpec, uniforms: tuple[float, ...]) -> Node:
    return launch_with(kernel, inputs, uniforms)[0]


@lowers(run_program_for_several)
def _run_for_several(*inputs: Node, kernel: ProgramSpec, uniforms: tuple[float, ...]) -> list[Node]:
    return launch_with(kernel, inputs, uniforms)


@lowers(map_elements)
def _map_elements(*inputs: Node, kernel: Snippet, dtype: DType) -> Node:
    return emit(kernel, within_samplers(inputs), inputs[0].shape, dtype)
