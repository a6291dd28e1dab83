"""Records plans instead of running them, so that they can be replayed on other data.

A traced value has a stand-in for its buffer or its number. Whatever depends on none is still
drawn at once, so constant work is done a single time.
"""

import math
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any, NoReturn, cast

from ..backends.device import Device
from ..backends.layout import Layout, count_texels
from ..backends.pool import Buffer
from ..dtypes import DType, Shape
from ..errors import TracedValueError
from ..graph.node import CONSTANT, Node, holding
from ..primitives.compact import has_parts, unpacked_like
from ..primitives.stand_ins import is_stand_in
from ..primitives.tape import has_stand_ins
from ..primitives.unary import beneath_widening
from ..primitives.unary import cast as cast_to
from ..symbols.sizes import typical, varies
from .constant_work import draw_constants, without_expansions
from .draws import Step, Value
from .routine import Place, Routine
from .structure import count_uses

recorder: ContextVar["Recorder | None"] = ContextVar("recorder", default=None)


def is_tracing() -> bool:
    """Whether arrays may have no value to read: under jit or vmap, or in the body of a loop."""
    return bool(recorder.get()) or has_stand_ins()


def _refuse() -> NoReturn:
    raise TracedValueError(
        "this value is being traced by pk.jit, so it has no contents to read or branch on. Use "
        "pk.where, return the value, or pass a Python number, which can be read."
    )


class Slot:
    """A stand-in for a buffer. Its shelf is its recorder, which belongs to no pool."""

    __slots__ = ("layout", "shelf")

    def __init__(self, owner: "Recorder", layout: Layout) -> None:
        self.shelf, self.layout = owner, layout

    def check_usable(self, pool: object) -> NoReturn:
        _refuse()


class _TracedValues:
    """A stand-in for a constant node's values: one place among a replay's numbers."""

    def __init__(self, owner: "Recorder", place: Place, source: object) -> None:
        self._owner, self._place, self.source = owner, place, source

    def __len__(self) -> int:
        return 1

    def __getitem__(self, index: int) -> Place:
        return self._place if self._owner and recorder.get() is self._owner else _refuse()


class Recorder:
    """It is true until its trace ends, which a task that began during the trace may outlast."""

    pool = None

    def __init__(self, device: Device) -> None:
        self._device = device
        self.steps: list[Step] = []
        self._arguments: list[Slot] = []
        self._constants: dict[Value, Buffer] = {}
        self._number_count = 0
        self.sources: list[Any] = []  # of a replay's numbers, in their order
        self._is_open = True

    def __bool__(self) -> bool:
        return self._is_open

    def close(self) -> None:
        self._is_open = False

    def owns(self, buffer: Buffer | Slot) -> bool:
        return buffer.shelf is self

    def array_like(self, node: Node, shape: Shape | None = None) -> Node:
        """A stand-in for an evaluated node, which becomes the next argument.

        `shape` is the node's own, with stand-ins for any free sizes.
        """
        if has_parts(node):
            return unpacked_like(node, *map(self.array_like, node.inputs))
        stored = beneath_widening(node)
        layout, shape = stored.buffer.layout, shape or node.shape
        if varies(*shape):
            texels = count_texels(math.prod(shape), stored.dtype) // layout.layers
            if layout.layers == 1 or typical(texels) == layout.layer_texels:
                layout = Layout(layout.width, texels, layout.layers)
        self._arguments.append(slot := Slot(self, layout))
        return cast_to(holding(slot, shape, stored.dtype), node.dtype)

    def _scalar(self, dtype: DType, source: object) -> Node:
        """A stand-in for the next number."""
        self._number_count += 1
        values: Any = _TracedValues(self, Place(self._number_count - 1), source)
        return Node(CONSTANT, (), (), dtype, values)

    def scalars_from(self, source: object, count: int, dtype: DType) -> list[Node]:
        """Scalars that each replay takes afresh from a function, or from a traced float."""
        self.sources.append(source)
        return [self._scalar(dtype, source) for _ in range(count)]

    def record(self, routine: Routine, buffers: Sequence[Any], numbers: Sequence[Any]) -> list[Any]:
        """Stand in for `routine.run(buffers, numbers)`."""
        is_free = bool(routine.sizes) or varies(*numbers)
        if not (is_free or any(type(x) in (Slot, Place) for x in (*buffers, *numbers))):
            return routine.run(buffers, numbers)
        known: dict[Value, Any] = dict(zip(routine.arguments, buffers, strict=True))
        varying = {value for value, each in known.items() if type(each) is Slot}
        constant, traced = [], []
        for step in routine.steps:
            own = tuple(numbers[n] if type(n) is Place else n for n in step.numbers)
            step = step._replace(numbers=own)
            is_given = Place in map(type, own) or step.draw.sizes or varies(*own)
            if is_given or not varying.isdisjoint(step.inputs):
                varying.update(step.outputs)
                traced.append(step)
            else:
                constant.append(step)
        constant, repeated = without_expansions(constant, routine.results)
        order = {step.outputs[0]: k for k, step in enumerate(routine.steps)}
        traced = sorted(traced + repeated, key=lambda step: order[step.outputs[0]])

        read = [value for step in traced for value in step.inputs]
        given = {value: each for value, each in known.items() if type(each) is Buffer}
        known |= draw_constants(self._device, constant, given, read, routine.results)
        for step in traced:
            layouts = zip(step.outputs, step.draw.layouts, strict=True)
            known |= {value: Slot(self, layout) for value, layout in layouts}
            outputs, inputs = (tuple(map(known.get, each)) for each in (step.outputs, step.inputs))
            self.add(step._replace(outputs=outputs, inputs=inputs))
        return [known[value] for value in routine.results]

    def add(self, step: Step) -> None:
        self._constants |= {each: each for each in step.inputs if type(each) is Buffer}
        self.steps.append(step)

    def finish(self, results: Sequence[Slot]) -> Routine:
        if not all(map(self.owns, results)):
            _refuse()  # it escaped from another trace
        routine = Routine(self._device, self.steps, self._arguments, results, self._constants)
        self.steps, self._constants = [], {}  # its slots hold it, so these would wait in a cycle
        return routine


def is_traced(node: Node) -> bool:
    """Whether it depends on a stand-in."""
    return any(
        type(each.buffer) is Slot
        or is_stand_in(each)
        or isinstance(cast(object, each.values), _TracedValues)
        for each in count_uses([node])
    )
