"""A launch of threads, which may write anywhere in some of its inputs."""

from typing import Any

from ..dtypes import DType, Shape
from ..graph.node import BUNDLE, Node
from .core import Result, primitive, primitive_of


@primitive("uniforms")
def cuda_launch(*inputs: Node, kernel: Any, uniforms: tuple[float, ...]) -> Result:
    """It stands for all of the kernel's outputs, and is a float if any of them is."""
    dtypes = [dtype for _, dtype in kernel.outputs]
    return (), next((each for each in dtypes if each.kind == "f"), dtypes[0])


@primitive()
def cuda_output(launch: Node, *, index: int, shape: Shape, dtype: DType) -> Result:
    return shape, dtype


def collect_output(x: Node) -> None:
    """If `x` is an output of a launch that has run, let it hold its memory alone."""
    if x.operation is primitive_of(cuda_output) and x.inputs and x.inputs[0].operation is BUNDLE:
        x.store(x.inputs[0].inputs[dict[str, Any](x.attributes)["index"]].buffer)
