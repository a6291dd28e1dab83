"""The arrays of a launch: whose memory each is, and how it lies there."""

import itertools
from collections.abc import Collection, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import primitives
from ..custom.arguments import Parameters, is_array
from ..dtypes import DType, Shape, canonical
from ..graph.node import Node
from ..ops.array import Array
from ..ops.conversion import to_node
from ..ops.view import View
from ..primitives.threads import collect_output
from ..primitives.views import reshape
from ..symbols.sizes import open_traces
from ..symbols.stand_ins import pinned


class LaunchParameters(Parameters):
    """Arrays stay the caller's own, so that writes reach them."""

    def _normalized(self, name: str, value: Any) -> Any:
        if is_array(value):
            return value
        if isinstance(made := super()._normalized(name, value), np.ndarray):
            made = made.view()
            made.flags.writeable = False  # a write to a list's copy would be lost
        return made

    def _as_annotated(self, name: str, value: Any, annotation: str) -> Any:
        return value if is_array(value) else super()._as_annotated(name, value, annotation)


class Operand(NamedTuple):
    """A NumPy array counts as its own owner, since it is uploaded as a dense copy."""

    array: Any
    owner: Any
    view: View

    @staticmethod
    def of(array: Any) -> "Operand":
        if isinstance(array, Array) and array.ndim and array._owner is not None:
            owner, view = array._owner, array._geometry
        else:
            owner, view = array, View.whole(array.shape)
        if open_traces:  # a grid is fixed in its plan, so nothing is gained by leaving sizes free
            shape, strides, _ = (
                tuple(map(pinned, x)) for x in (view.shape, view.strides, owner.shape)
            )
            view = view._replace(shape=shape, strides=strides, offset=pinned(view.offset))
        return Operand(array, owner, view)

    @property
    def dtype(self) -> DType:
        return canonical(self.array.dtype)

    @property
    def is_strided(self) -> bool:
        return self.owner is not self.array and bool(
            self.view.offset or not self.view.is_contiguous
        )

    @property
    def memory(self) -> Hashable:
        """Equal for arrays that a kernel reaches through one buffer."""
        if isinstance(x := self.owner, Array):
            return id(x), self.view.dtype
        return x.__array_interface__["data"][0], x.shape, x.strides, x.dtype

    def geometry(self, part: str) -> Shape:
        return {"Shape": self.view.shape, "Strides": self.view.strides}.get(
            part, (self.view.offset,)
        )

    def read(self) -> Node:
        """All of the owner, in this array's dtype."""
        collect_output(node := to_node(self.owner))
        return (
            node if self.view.dtype is None else primitives.bits.reinterpret(node, self.view.dtype)
        )

    def write(self, value: Node) -> None:
        if self.view.dtype is not None:
            value = primitives.bits.reinterpret(value, self.owner.dtype)
        self.owner._write(reshape(value, shape=self.owner.shape))


def homes_of(operands: Sequence[Operand]) -> tuple[int, ...]:
    """For each, the first that has the same memory. One with no axes is a number by then."""
    first: dict[Hashable, int] = {}
    return tuple(
        first.setdefault(x.memory if x.view.shape else k, k) for k, x in enumerate(operands)
    )


def check_writes(title: str, operands: dict[str, Operand], written: Collection[str]) -> None:
    for name in written:
        array, _, view = operands[name]
        if view.is_read_only or (isinstance(array, np.ndarray) and not array.flags.writeable):
            raise ValueError(
                f"{title} writes to {spoken(name)}, which is read-only; pass a writable Array or "
                "NumPy array"
            )
    for name, other in itertools.product(written, operands):
        a, b = operands[name], operands[other]
        is_host = isinstance(a.owner, np.ndarray) and isinstance(b.owner, np.ndarray)
        is_shared = np.shares_memory(a.owner, b.owner) if is_host else a.owner is b.owner
        if is_shared and b.view.shape and a.memory != b.memory:
            advice = "use views of one cuda.to_device(...)" if is_host else "give both one dtype"
            raise ValueError(
                f"{title} writes to {spoken(name)}, which shares memory with {spoken(other)}; "
                f"{advice}"
            )


def spoken(name: str) -> str:
    """An input's name, as the user wrote it."""
    return name.removesuffix("_in")
