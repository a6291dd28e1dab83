"""Records draws instead of making them, so that they can be replayed on other data.

A traced value has a stand-in for a texture or for its uniforms. Whatever depends on none is still
drawn at once, so constant work is done a single time.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn

from ..dtypes import DType
from ..errors import TracedValueError
from ..glsl.group import CONSTANT
from ..webgl.layout import Layout
from ..webgl.textures import Buffer, Storage
from .node import Node
from .schedule import Draw

active: "Recorder | None" = None


def _refuse() -> NoReturn:
    raise TracedValueError(
        "this value is being traced by pk.jit, so it has no contents to read or branch on. Use "
        "pk.where, return the value, or pass an int, bool or string, which is not traced."
    )


class Slot(Buffer):
    """A stand-in for a texture. Its `texture` is its place among a replay's variables."""

    __slots__ = ()

    def check_usable(self, pool: object) -> None:
        _refuse()


class TracedValues:
    """A stand-in for a constant node's values: their places among a replay's variables."""

    def __init__(self, recorder: "Recorder", places: range) -> None:
        self.recorder = recorder
        self.places = places

    def __iter__(self) -> Iterator[Any]:
        _refuse()


class RecordedDraw(NamedTuple):
    action: Draw
    record: Any
    places: list[int]  # ~place for a constant


class Recorder:
    """Each variable of a replay is an argument, a scratch texture or a number from a source."""

    def __init__(self) -> None:
        self.draws: list[RecordedDraw] = []
        self.constants: list[Any] = []
        self.kept_alive: list[object] = []
        self.variable_count = 0
        self.scratch: dict[int, tuple[Layout, Storage]] = {}  # as each slot was last used
        self.sources: list[tuple[range, Callable[[], Sequence[float]]]] = []
        self.returned: list[tuple[Storage, Any]] = []  # slots are pooled, as textures are

    def new_places(self, count: int) -> range:
        self.variable_count += count
        return range(self.variable_count - count, self.variable_count)

    def array_like(self, node: Node) -> Node:
        """A stand-in for an evaluated node."""
        (buffer, *_), (place,) = node.buffers, self.new_places(1)
        traced = Node(buffer.layout, (), node.shape, node.dtype)
        traced.store((Slot(self, place, buffer.storage, buffer.layout),))
        self.kept_alive.append(traced.buffers)  # an argument's texture is never scratch
        return traced

    def scalar_at(self, place: int, dtype: DType) -> Node:
        values: Any = TracedValues(self, range(place, place + 1))
        return Node(CONSTANT, (), (), dtype, values)

    def scalars_from(
        self, source: Callable[[], Sequence[float]], count: int, dtype: DType
    ) -> list[Node]:
        """Scalars that each replay asks `source` for afresh."""
        places = self.new_places(count)
        self.sources.append((places, source))
        return [self.scalar_at(place, dtype) for place in places]

    def record(
        self, action: Draw, record: Any, storages: Sequence[Storage], nodes: Sequence[Node]
    ) -> tuple[Buffer, ...]:
        outputs = tuple(self._take(action.layout, storage) for storage in storages)
        places = [slot.texture for slot in outputs]
        for index in action.compiled.texture_keys:
            buffer = nodes[index].buffers[0]
            if not isinstance(buffer, Slot):
                self.kept_alive.append(buffer)
                places.append(self._constant(buffer.texture))
            elif buffer.pool is self:
                places.append(buffer.texture)
            else:
                _refuse()  # it escaped from another trace
        for index in action.compiled.value_keys:
            values: Any = nodes[index].values
            is_ours = isinstance(values, TracedValues) and values.recorder is self
            places += values.places if is_ours else map(self._constant, values)
        self.draws.append(RecordedDraw(action, record, places))
        return outputs

    def _constant(self, value: object) -> int:
        self.constants.append(value)
        return ~(len(self.constants) - 1)

    def _take(self, layout: Layout, storage: Storage) -> Slot:
        free = next((entry for entry in reversed(self.returned) if entry[0] == storage), None)
        if free is None:
            (place,) = self.new_places(1)
        else:
            self.returned.remove(free)
            place = free[1]
        self.scratch[place] = layout, storage
        return Slot(self, place, storage, layout)


def traced_positions(nodes: Sequence[Node]) -> set[int]:
    """Which of these nodes depend on a stand-in. Inputs come before their users."""
    traced: set[Node] = set()
    for node in nodes:
        if (
            (node.buffers and isinstance(node.buffers[0], Slot))
            or isinstance(node.values, TracedValues)
            or not traced.isdisjoint(node.inputs)
        ):
            traced.add(node)
    return {index for index, node in enumerate(nodes) if node in traced}
