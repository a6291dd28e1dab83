"""What the compiler is given: the operations that were fused into one shader."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

from ..backends.layout import Layout
from ..dtypes import DType, Shape
from ..flags import Settings
from ..graph.node import Marker, Node
from .movement import MovementSpec
from .program import ProgramSpec


@dataclass(frozen=True, eq=False)
class Snippet:
    """An element-wise operation for one kind of dtype.

    `code` is either a function body on scalars, or an expression that holds for scalars and
    vectors alike, in which `T` is the result's type.
    """

    name: str
    parameters: tuple[str, ...]
    code: str
    pack_flag: str
    cost: int = 1
    definitions: tuple[tuple[str, str], ...] = ()  # GLSL that a function body needs, by name


RESHAPE = Marker("reshape")  # changes no flat index, so it needs no code


class Alias(NamedTuple):
    """One of the input's textures as it is, under this node's shape and dtype."""

    output: int


# A Layout stands for data that is already in a texture.
Operation: TypeAlias = Layout | Marker | Alias | Snippet | MovementSpec | ProgramSpec


@dataclass(frozen=True, eq=False)
class Term:
    """One operation of a group. `key` tells the caller whose texture or values to bind."""

    key: int
    operation: Operation
    inputs: tuple["Term", ...]
    shape: Shape
    dtype: DType
    settings: Settings


_Lowered = TypeVar("_Lowered", Node, Term)


def beneath_reshapes(x: _Lowered, stop_at: Container[_Lowered] = ()) -> _Lowered:
    while x.operation is RESHAPE and x not in stop_at:
        (x,) = x.inputs
    return x
