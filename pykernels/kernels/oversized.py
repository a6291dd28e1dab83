"""Runs kernels that have more inputs than the device has samplers."""

from collections import defaultdict
from collections.abc import Sequence

from ..dtypes import DType, Shape
from ..glsl.movement import Movement
from ..graph.node import CONSTANT, Node
from ..primitives.concat import concatenate
from ..primitives.views import reshape
from .build import move, specialize
from .tiling import stored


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


def joined(inputs: Sequence[Node]) -> tuple[Node, ...]:
    """The same values, of which those of each dtype share a buffer."""
    by_dtype: dict[DType, list[Node]] = defaultdict(list)
    for node in dict.fromkeys(inputs):
        if node.operation is not CONSTANT:
            by_dtype[node.dtype].append(node)
    parts = {}
    for nodes in by_dtype.values():
        whole, start = stored(concatenate(*(reshape(x, shape=(x.size,)) for x in nodes), axis=0)), 0
        for node in nodes:
            parts[node] = move(specialize(Part, node.shape), [whole], {"start": start})
            start += node.size
    return tuple(parts.get(node, node) for node in inputs)
