"""Launches of threads, which bring their whole shader."""

from ..dtypes import DType, Shape
from ..glsl.group import Alias
from ..glsl.program import ProgramSpec
from ..graph.node import Node
from ..primitives.threads import cuda_launch, cuda_output
from .build import emit, lowers


@lowers(cuda_launch)
def _launch(*inputs: Node, kernel: ProgramSpec, uniforms: tuple[float, ...]) -> list[Node]:
    assert kernel.threads
    shapes = [x.shape for x in inputs[: kernel.threads.updated]] + [()]
    node = emit(kernel, inputs, shapes[0], inputs[0].dtype, uniforms)
    return [emit(Alias(k), (node,), shapes[k], t) for k, (_, t) in enumerate(kernel.outputs)]


@lowers(cuda_output)
def _output(launch: Node, *, index: int, shape: Shape, dtype: DType) -> Node:
    return launch.inputs[index]
