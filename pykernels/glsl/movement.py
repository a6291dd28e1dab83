"""A kernel that maps each output index to the input elements that it copies."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from ..dtypes import Shape


class Movement:
    """A function of the output index, which fuses into the fetch of whatever reads it.

    In both bodies, input "X" is read with `getXFlat(index)`, `getXTexel(texel)` or
    `getXRun(index)`, which gives four elements from any index. `T` and `T4` are the types of an
    element and of a texel. Indices past the end may be asked for, and their values are not used.

    Attributes:
        code: The body of `T element(int index)`.
        packed_code: The body of `T4 (int texel)`, where `index` is its first element's. Without
            one, `element` is called for each lane; `T4 fourElements(int index)` does that.
        uniforms: The GLSL type of each value that is given at the call, by name.
        shape_uniforms: Ints and tuples of ints that follow from the shapes, by name.
        overlap: How often `packed_code` fetches each input texel.
        cost: Its arithmetic, where an addition counts 1.
        is_view: Whether it is cheap enough to repeat in each consumer, even with fusion off.
        origin: What a later operation needs, to restate it instead of reading its result.
        row_length: How far apart it puts neighbours in memory, if it is a transpose.
    """

    name: str
    variable_names: Sequence[str] = ("X",)
    output_shape: Shape
    code: str
    packed_code: str | None = None
    uniforms: Mapping[str, str] = {}
    shape_uniforms: Mapping[str, int | Shape] = {}
    overlap: int = 1
    cost: int = 8
    is_view: bool = False
    origin: Hashable = None
    row_length: int = 0


class MovementSpec(NamedTuple):
    """A Movement as it was at the call: all that its source can depend on."""

    name: str
    variable_names: tuple[str, ...]
    shape: Shape
    code: str
    packed_code: str | None
    uniforms: tuple[tuple[str, str], ...]
    shape_uniforms: tuple[tuple[str, int | Shape], ...]
    overlap: int
    cost: int
    is_view: bool
    origin: Hashable
    row_length: int


def freeze_movement(movement: Movement) -> MovementSpec:
    return MovementSpec(
        movement.name,
        tuple(movement.variable_names),
        movement.output_shape,
        movement.code,
        movement.packed_code,
        tuple(movement.uniforms.items()),
        tuple(movement.shape_uniforms.items()),
        movement.overlap,
        movement.cost,
        movement.is_view,
        movement.origin,
        movement.row_length,
    )
