"""An immutable value on the GPU, computed or not."""

import itertools
from collections.abc import Hashable
from dataclasses import dataclass
from math import prod
from typing import Any, TypeAlias

from ..dtypes import DType, Shape
from ..flags import overrides, usual
from .faults import NO_CHECKS, Check

Attributes: TypeAlias = tuple[tuple[str, Hashable], ...]

# Freeing a chain about ten times as long overflows a worker's stack.
MAX_DEPTH = 96
# Pending work holds its inputs' memory, so it may not outwait this many bytes of uploads.
_MAX_PENDING_UPLOADS = 256 * 2**20

_serials = itertools.count()
_uploaded_bytes = 0


@dataclass(frozen=True, eq=False)
class Marker:
    name: str


CONSTANT = Marker("constant")  # the same `values` at every index, which takes no memory
DATA = Marker("data")  # it has had its buffer from the start
BUNDLE = Marker("bundle")  # its inputs are the several results of one operation


class Node:
    """An operation on other nodes until it is evaluated, and from then on its buffer.

    `attributes` belong to the graph's structure. `values` are numbers that do not, so new ones
    reuse its plan. `checks` are those that it or any value behind it has to pass.
    """

    bounds: tuple[int, int]  # that hold its integers; absent until they are asked for
    range_checks: dict[Hashable, Check]  # of its own elements; absent until there is one

    __slots__ = (
        "attributes",
        "bounds",
        "buffer",
        "checks",
        "depth",
        "derived",
        "dtype",
        "inputs",
        "operation",
        "pending_since",
        "range_checks",
        "serial",
        "settings",
        "shape",
        "size",
        "values",
        "was_fused",
    )

    def __init__(
        self,
        operation: Any,
        inputs: tuple["Node", ...],
        shape: Shape,
        dtype: DType,
        values: tuple[Any, ...] = (),
        attributes: Attributes = (),
    ) -> None:
        self.operation = operation
        self.inputs = inputs
        self.shape = shape
        self.size = prod(shape) if shape else 1
        self.dtype = dtype
        self.values = values
        self.attributes = attributes
        local = overrides.get()
        self.settings = usual[0] if local is None else local.settings()
        self.serial = next(_serials)  # inputs are older, so this orders any graph
        self.buffer: Any = None
        self.was_fused = False  # whether an evaluation has computed it without storing it
        self.derived: dict[Hashable, Any] | None = None  # repacked copies, freed with this node

        # How deep the pending work is, and the bytes ever uploaded when the oldest of it was made.
        self.depth, self.pending_since = 1, _uploaded_bytes
        self.checks = NO_CHECKS
        for source in inputs:
            if source.checks and source.checks is not self.checks:
                self.checks = self.checks | source.checks if self.checks else source.checks
            if source.inputs:
                if source.depth >= self.depth:
                    self.depth = source.depth + 1
                if source.pending_since < self.pending_since:
                    self.pending_since = source.pending_since
                    if _uploaded_bytes - self.pending_since > _MAX_PENDING_UPLOADS:
                        self.depth = max(self.depth, MAX_DEPTH + 1)  # it is overdue

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def store(self, buffer: Any) -> None:
        self.buffer = buffer
        self.inputs = ()
        self.depth = 0

    def become_bundle(self, results: list["Node"]) -> None:
        """Store an operation that has several results."""
        for result in results:
            result.serial = -1  # inputs are older
        self.operation, self.inputs, self.attributes, self.values = BUNDLE, tuple(results), (), ()
        self.depth = 1

    def count_as_fresh(self) -> None:
        """Its inputs have been evaluated."""
        self.depth, self.pending_since = 2, _uploaded_bytes


def holding(buffer: Any, shape: Shape, dtype: DType) -> Node:
    node = Node(DATA, (), shape, dtype)
    node.buffer = buffer
    return node


def count_upload(nbytes: int) -> None:
    global _uploaded_bytes
    _uploaded_bytes += nbytes
