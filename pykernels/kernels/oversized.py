"""Runs kernels that have more inputs than the device has samplers."""

from collections import defaultdict
from collections.abc import Sequence

from ..dtypes import DType, Shape
from ..glsl.group import CONSTANT
from ..glsl.movement import Movement
from ..graph.build import move, specialize
from ..graph.evaluate import evaluate
from ..graph.node import Node
from ..webgl.device import get_device
from .concat import concatenate
from .views import reshape


class Part(Movement):
    """A run of a joined array. It costs nothing, so that it never gets a texture of its own."""

    name = "part"
    uniforms = {"start": "int"}
    code = "return getXFlat(start + index);"
    packed_code = "return getXRun(start + index);"
    cost = 0
    is_view = True

    def __init__(self, shape: Shape) -> None:
        self.output_shape = shape


def exceed_samplers(inputs: Sequence[Node]) -> bool:
    return len(inputs) > get_device().info.max_samplers


def within_samplers(inputs: Sequence[Node]) -> Sequence[Node]:
    """The same values. If there are too many, those of each dtype now share a texture."""
    if not exceed_samplers(inputs):
        return inputs
    by_dtype: dict[DType, list[Node]] = defaultdict(list)
    for node in dict.fromkeys(inputs):
        if node.operation is not CONSTANT or node.buffers:
            by_dtype[node.dtype].append(node)
    parts = {}
    for nodes in by_dtype.values():
        joined, start = concatenate(*(reshape(x, shape=(x.size,)) for x in nodes), axis=0), 0
        evaluate([joined])
        for node in nodes:
            parts[node] = move(specialize(Part, node.shape), [joined], {"start": start})
            start += node.size
    return [parts.get(node, node) for node in inputs]
