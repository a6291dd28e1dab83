"""Steps with their memory assigned, which a device runs with one call into JavaScript."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..backends.device import Device
from ..backends.layout import Layout
from ..backends.pool import Buffer, Shelf
from ..browser import to_javascript
from ..dtypes import DType
from ..symbols.sizes import typical, varies
from .draws import Draw, Step, Value
from .observing import draw_observed, observers


class Place(int):
    """Among a step's numbers, it stands for the one at this place in those of the run."""


class Room(NamedTuple):
    """Stands for the shelf of a layout that changes with a trace's sizes."""

    layout: Layout
    dtype: DType


def compile_together(device: Device, draws: Iterable[Draw]) -> dict[Draw, tuple[Any, Any]]:
    """Each draw's record, and the shader that it needs.

    All are started before any is waited for, so that the driver can compile them side by side.
    """
    shaders = {d: device.start_compiling(d.compiled.source) for d in dict.fromkeys(draws)}
    return {draw: (_record(device, draw, shader), shader) for draw, shader in shaders.items()}


@functools.lru_cache(maxsize=512)
def _record(device: Device, draw: Draw, shader: Any) -> Any:
    return device.prepare(shader, draw.compiled.source, draw.launch)


class Routine:
    """A function from buffers and numbers to buffers.

    The loop's variables are the arguments, the memory that the run takes, any free `sizes`, and
    then the numbers. One with free sizes is run only by a replay, which works them out.
    """

    def __init__(
        self,
        device: Device,
        steps: Sequence[Step],
        arguments: Sequence[Value],
        results: Sequence[Value],
        constants: Mapping[Value, Buffer] = {},
        homes: Mapping[Value, Value] = {},
    ) -> None:
        """`homes` gives the argument in whose memory each of some results is made."""
        self.steps, self.arguments, self.results = steps, arguments, results
        self._device = device
        self.constants = constants
        self._prepared = compile_together(device, [s.draw for s in steps if type(s.draw) is Draw])
        self.slots: list[tuple[Any, Layout]] = []
        self.heirs: dict[Value, int] = {}  # the slot that could do with each argument's memory
        self._constants: list[Any] = [buffer.handle for buffer in constants.values()]
        places = {value: ~k for k, value in enumerate(constants)}
        places |= {value: k for k, value in enumerate(arguments)}
        places |= {value: places[home] for value, home in homes.items()}
        self._assign_memory(places)
        self.result_places = [places[value] for value in results]
        numbers = [step.numbers + step.draw.sizes for step in steps]
        free = dict.fromkeys(number for own in numbers for number in own if varies(number))
        self.sizes = {size: k for k, size in enumerate(free)}
        self._operands = [
            [*map(places.__getitem__, step.outputs + step.inputs), *map(self._place, own)]
            for step, own in zip(steps, numbers, strict=True)
        ]
        self.draw_count = sum(step.draw.draw_count for step in steps)
        self.is_debugged = any(step.draw.is_debugged for step in steps)
        self.stats, self.pool = device.stats, device.pool

    def run(
        self, buffers: Sequence[Buffer], numbers: Sequence[Any], gifts: Mapping[int, Buffer] = {}
    ) -> list[Buffer]:
        """`gifts` are arguments' buffers, by the slots of their `heirs`."""
        assert not self.sizes
        memory, variables = list(buffers), []
        for shelf, layout in self.slots:
            gift = gifts and gifts.get(len(memory) - len(buffers))
            memory.append(gift or Buffer(shelf, layout))
        for slot, buffer in gifts.items():
            buffer.layout = self.slots[slot][1]
        for buffer in memory:
            variables.append(buffer.handle)
        variables += numbers
        if self.is_debugged or observers.get():
            self.run_observed(*variables)
        else:
            self.in_javascript(*variables)
        self.stats.draws += self.draw_count
        return [memory[place] for place in self.result_places]

    def _assign_memory(self, places: dict[Value, int]) -> None:
        """A value takes over the memory of one that no later step reads."""
        last_use = {v: k for k, step in enumerate(self.steps) for v in step.outputs + step.inputs}
        lasting = {*places, *self.results}
        first, free = len(self.arguments), defaultdict[Shelf | Room, list[int]](list)
        for number, step in enumerate(self.steps):
            spent = {new: old for old, new in step.updates().items() if last_use[old] == number}
            draw = step.draw
            for value, layout, dtype in zip(step.outputs, draw.layouts, draw.dtypes, strict=True):
                if value in places:
                    continue
                if (old := spent.get(value)) is not None and old not in lasting:
                    places[value] = places[old]
                    lasting.add(old)  # or its slot would be freed
                    continue
                kind = Room if varies(layout.layer_texels) else self._device.pool.shelf_for
                shelf = kind(layout, dtype)
                is_heir = old is not None and 0 <= places[old] < first and old not in self.results
                slot = free[shelf].pop() if free[shelf] and not is_heir else len(self.slots)
                if is_heir:
                    self.heirs[old] = slot
                self.slots[slot : slot + 1] = [(shelf, layout)]
                places[value] = first + slot
            for value in dict.fromkeys(step.outputs + step.inputs):
                if last_use[value] == number and value not in lasting:
                    slot = places[value] - first
                    free[self.slots[slot][0]].append(slot)

    def _place(self, number: Any) -> int:
        if type(number) is Place:
            return len(self.arguments) + len(self.slots) + len(self.sizes) + number
        if varies(number):
            return len(self.arguments) + len(self.slots) + self.sizes[number]
        self._constants.append(typical(number))
        return ~(len(self._constants) - 1)

    @functools.cached_property
    def record(self) -> Any:
        """In place of a Draw, a step may have a Loop, which has its own record."""
        works: list[Any] = [step.draw for step in self.steps]
        records = (self._prepared[x][0] if type(x) is Draw else x.record for x in works)
        draws = list(zip(records, self._operands, strict=True))
        return to_javascript({"draws": draws, "constants": self._constants})

    @functools.cached_property
    def in_javascript(self) -> Callable[..., None]:
        return functools.partial(self._device.loop.run, self.record)

    def run_observed(self, *variables: Any) -> None:
        for step, places in zip(self.steps, self._operands, strict=True):
            operands = [self._constants[~at] if at < 0 else variables[at] for at in places]
            work: Any = step.draw
            if type(work) is Draw:
                draw_observed(self._device, work, self._prepared[work][0], operands)
            else:
                work.run(operands)
