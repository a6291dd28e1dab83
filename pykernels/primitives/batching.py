"""How an operation on one example becomes one on the whole batch.

A rule is `rule(call, *inputs, **attributes)`. An input that `call.mapped` marks has the batch as
its first axis, and the others are shared. The rule gives every example's result in turn, in any
shape; for a primitive with several results, it gives a list. Most primitives take `along_new_axis`
or `along_first_axis`, and element-wise ones have their rule already.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from .. import primitives
from ..dtypes import Shape
from ..graph.node import BUNDLE, Node
from .core import Operation, apply, constant, copy, part, primitive_of
from .stand_ins import Batch


class Call(NamedTuple):
    """`node` is the operation as one example sees it."""

    size: int
    mapped: tuple[bool, ...]
    node: Node

    def stacked(self, *inputs: Node, first: int = 0) -> list[Node]:
        """The inputs from position `first` on, with each shared one repeated along a new axis."""
        return [
            x if is_mapped else primitives.views.broadcast(x, shape=(self.size, *x.shape))
            for x, is_mapped in zip(inputs, self.mapped[first:], strict=False)
        ]

    def folded(self, *inputs: Node, first: int = 0) -> list[Node]:
        """The same, with the batch merged into each input's own first axis."""
        return [
            primitives.views.reshape(x, shape=(x.shape[0] * x.shape[1], *x.shape[2:]))
            for x in self.stacked(*inputs, first=first)
        ]

    def aligned(self, *inputs: Node, rank: int) -> list[Node]:
        """The inputs, shaped to broadcast against `rank` axes behind the batch."""
        return [
            primitives.views.reshape(x, shape=(self.size, *[1] * (rank + 1 - x.ndim), *x.shape[1:]))
            if is_mapped
            else x
            for x, is_mapped in zip(inputs, self.mapped, strict=False)
        ]

    def again(self, *inputs: Node, shape: Shape | None = None, **changes: Any) -> Node:
        """The same operation on other inputs. By default the result has the batch first."""
        node, shape = self.node, shape or (self.size, *self.node.shape)
        attributes = tuple((dict(node.attributes) | changes).items())
        return apply(node.operation, inputs, shape, node.dtype, node.values, attributes)

    def numbers(self, step: int, rank: int) -> Node:
        """`step` times each example's number, as int32 that broadcasts over `rank` more axes."""
        numbers = primitives.sequences.integer_sequence(size=self.size, step=step)
        return primitives.views.reshape(numbers, shape=(self.size, *[1] * rank))


Rule: TypeAlias = Callable[..., Node | list[Node]]


def define_batching(rule: Rule, *operations: Operation) -> None:
    for operation in operations:
        primitive_of(operation).batching = rule


def along_new_axis(call: Call, *inputs: Node, **attrs: Any) -> Node:
    """For a primitive that takes any leading axes. It moves an `axis` or `axes` along by one."""
    moved = {"axis": attrs["axis"] + 1} if "axis" in attrs else {}
    if "axes" in attrs:
        moved["axes"] = tuple(axis + 1 for axis in attrs["axes"])
    return call.again(*call.stacked(*inputs), **moved)


def along_first_axis(call: Call, *inputs: Node, **attrs: Any) -> Node:
    """For a primitive whose inputs and one result share a first axis of separate items."""
    count, *rest = call.node.shape
    return call.again(*call.folded(*inputs), shape=(call.size * count, *rest))


def stacked(batch: Batch, x: Node) -> Node:
    """Each example's value along a first axis, even if they all share one."""
    if batch.maps(x):
        return x.inputs[0]
    return primitives.views.broadcast(x, shape=(batch.size, *x.shape))


def for_every_example(batch: Batch, node: Node) -> Node:
    """The whole of an operation, some of whose inputs are examples of the batch."""
    operation, shape = node.operation, (batch.size, *node.shape)
    if not batch.size:
        return constant(0, shape, node.dtype)
    if operation.batching is None:
        raise NotImplementedError(
            f"{operation.name} has no batching rule, so pk.vmap cannot map it"
        )
    mapped = tuple(map(batch.maps, node.inputs))
    call, inputs = Call(batch.size, mapped, node), batch.wholes(node.inputs)
    result = operation.batching(call, *inputs, **operation.keywords(node))
    if isinstance(result, list):
        parts = tuple(primitives.views.reshape(each, shape=shape) for each in result)
        return Node(BUNDLE, parts, shape, node.dtype)
    return primitives.views.reshape(result, shape=shape)


def _part_of_each(call: Call, whole: Node, *, index: int, dtype: object) -> Node:
    return whole.inputs[index] if whole.operation is BUNDLE else call.again(whole)


define_batching(_part_of_each, part)
define_batching(along_new_axis, copy)
