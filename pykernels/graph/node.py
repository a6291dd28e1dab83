"""An immutable value on the GPU, computed or not."""

import itertools
import math
from collections.abc import Hashable

from ..dtypes import DType, Shape
from ..flags import current_settings
from ..glsl.group import Operation
from ..webgl.textures import Buffer

_serials = itertools.count()


class Node:
    """An operation on other nodes until it is evaluated, and from then on its textures.

    `values` fill the operation's uniforms. They are no part of the graph's structure, so new
    values reuse its schedule and shaders.
    """

    __slots__ = (
        "buffers",
        "depth",
        "derived",
        "dtype",
        "inputs",
        "operation",
        "pending_since",
        "serial",
        "settings",
        "shape",
        "size",
        "values",
        "was_fused",
    )

    def __init__(
        self,
        operation: Operation,
        inputs: tuple["Node", ...],
        shape: Shape,
        dtype: DType,
        values: tuple[float, ...] = (),
    ) -> None:
        self.operation = operation
        self.inputs = inputs
        self.shape = shape
        self.size = math.prod(shape)
        self.dtype = dtype
        self.values = values
        self.settings = current_settings()
        self.serial = next(_serials)  # inputs are older, so this orders any graph
        self.buffers: tuple[Buffer, ...] = ()
        self.depth = 0  # the longest chain of unevaluated nodes below
        self.pending_since = 0  # the bytes ever uploaded when the oldest of those was made
        self.was_fused = False  # whether an evaluation has computed it without storing it
        self.derived: dict[Hashable, Node] | None = None  # repacked copies, freed with this node

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def store(self, buffers: tuple[Buffer, ...]) -> None:
        self.buffers = buffers
        self.inputs = ()
