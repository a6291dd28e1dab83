"""Nodes that stand for many values: one for each example of a vmap, or for each pass of a loop.

An example's one input is the whole, which has a first axis for the batch. Under nested vmaps that
is an example in turn. A staged node has no inputs: an equation says how each pass computes it.
Examples wrap staged nodes, and never the other way round.
"""

import abc
import itertools
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import NamedTuple, NoReturn, cast

from ..dtypes import DType, Shape
from ..errors import TracedValueError
from ..graph.node import Node
from .core import Primitive, family_of

EXAMPLE = Primitive("example", family_of(__name__))
STAGED = Primitive("staged", family_of(__name__))

openings = itertools.count()  # numbers each vmap and loop, as it begins


class Batch:
    """The examples of one call of a vmapped function."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.opening = next(openings)

    def example_of(self, whole: Node) -> Node:
        return Node(EXAMPLE, (whole,), whole.shape[1:], whole.dtype, (), (("batch", self),))

    def maps(self, x: Node) -> bool:
        return x.operation is EXAMPLE and x.attributes[0][1] is self

    def wholes(self, nodes: Sequence[Node]) -> list[Node]:
        """Any that are not its examples stay as they are."""
        return [x.inputs[0] if self.maps(x) else x for x in nodes]


class Equation(NamedTuple):
    """`compute(*inputs)` gives the values of the staged outputs."""

    inputs: Sequence[Node]
    outputs: Sequence[Node]
    compute: Callable[..., Sequence[Node]]


class Equations(list[Equation], abc.ABC):
    """Those of the bodies that are being traced, oldest first."""

    @abc.abstractmethod
    def stage(self, node: Node) -> Node:
        """Write an operation down, and give the node that stands for its result."""


class Pass(NamedTuple):
    """A loop whose body is being traced."""

    counter: Node
    opening: int


passes: ContextVar[tuple[Pass, ...]] = ContextVar("passes", default=())
# Within a while loop, whether this pass counts. One that does not may raise nothing.
is_alive: ContextVar[Node | None] = ContextVar("is alive", default=None)


def staged(shape: Shape, dtype: DType) -> Node:
    return Node(STAGED, (), shape, dtype)


def is_stand_in(x: Node) -> bool:
    return x.operation is EXAMPLE or x.operation is STAGED


def is_staged(x: Node) -> bool:
    return whole_of(x).operation is STAGED


def whole_of(x: Node) -> Node:
    """Every example at once, behind one axis for each vmap that it depends on."""
    while x.operation is EXAMPLE:
        (x,) = x.inputs
    return x


def batches_of(x: Node) -> list[Batch]:
    """Those that it depends on, outermost first."""
    if x.operation is not EXAMPLE:
        return []
    return [*batches_of(x.inputs[0]), cast(Batch, x.attributes[0][1])]


def example_in(batches: Sequence[Batch], whole: Node) -> Node:
    """The inverse of `whole_of`."""
    for batch in batches:
        whole = batch.example_of(whole)
    return whole


def refuse_to_read(x: Node) -> NoReturn:
    if is_staged(x):
        raise TracedValueError(
            "this value belongs to the body of pk.scan, pk.fori_loop or pk.while_loop, and differs "
            "from pass to pass, so it cannot be read, branched on or kept. Use pk.where, or "
            "return it from the body."
        )
    raise TracedValueError(
        "this value belongs to a function under pk.vmap, and differs from example to example, so "
        "it cannot be read, branched on or kept. Use pk.where, or return it from the function."
    )
