"""Users' own kernels. Each says what its result is, and has no gradient but a custom one."""

from typing import Any

from ..dtypes import DType, Shape
from ..graph.node import Node
from .core import Result, primitive, primitive_of_several


@primitive("uniforms")
def run_program(*inputs: Node, kernel: Any, uniforms: tuple[float, ...]) -> Result:
    return kernel.shape, kernel.outputs[0][1]


@primitive_of_several("uniforms")
def run_program_for_several(
    *inputs: Node, kernel: Any, uniforms: tuple[float, ...]
) -> tuple[Shape, tuple[DType, ...]]:
    return kernel.shape, tuple([dtype for _, dtype in kernel.outputs])


@primitive()
def map_elements(*inputs: Node, kernel: Any, dtype: DType) -> Result:
    """The inputs have one shape."""
    return inputs[0].shape, dtype
