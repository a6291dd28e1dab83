"""A step that repeats a routine. The back end's `repeat` makes its passes, with no Python."""

import functools
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from ..backends.device import Device
from ..backends.layout import Layout
from ..backends.pool import Shelf
from ..browser import to_javascript
from ..dtypes import BOOL, DType, unsigned_for
from .observing import observers
from .routine import Room, Routine

# A while loop reads its condition after batches that grow by half, so few passes are wasted.
_FEWEST_PASSES, _MOST_PASSES = 4, 1024


class Stack(NamedTuple):
    """Where one of the body's results is kept. Pass i puts it at texel `i * pitch`."""

    source: Layout
    layout: Layout
    dtype: DType
    pitch: int


class Loop:
    """It stands in a Step where a Draw would.

    The step's outputs are the body's memory, a spare for each carried value, and the stacks. Its
    inputs are the body's arguments, of which the first are carried. Its last number is the pass's.
    Passes write a carried value to its own memory and its spare in turn, and end in its own.
    """

    def __init__(
        self,
        device: Device,
        body: Routine,
        stacks: Sequence[Stack],
        numbers: int,
        indices: range | None,
    ) -> None:
        """The body's results are the carried values, then the stacks' rows.

        Without `indices`, it goes on until its last carried value, a bool, is false.
        """
        self._device, self._body, self._indices = device, body, indices
        inputs, carried = len(body.arguments), len(body.results) - len(stacks)
        self.finals = [place - inputs for place in body.result_places[:carried]]
        memory = [*body.slots, *(body.slots[place] for place in self.finals)]
        self.layouts = (*(layout for _, layout in memory), *(each.layout for each in stacks))
        self.dtypes = (*(_dtype_for(shelf) for shelf, _ in memory), *(x.dtype for x in stacks))
        self.draw_count = len(indices or ()) * body.draw_count
        self.sizes = tuple(body.sizes)
        self.is_debugged = body.is_debugged or indices is None  # either way, Python must run it

        # The operand that each of the body's variables starts as.
        given = range(len(self.layouts), len(self.layouts) + inputs + numbers)
        sizes = range(given.stop, given.stop + len(self.sizes))
        self._order = [*given[:inputs], *range(len(body.slots)), *sizes, *given[inputs:]]
        self._carried = [
            (k, inputs + own, (len(body.slots) + k, own)) for k, own in enumerate(self.finals)
        ]
        self._stacks = [
            (body.result_places[carried + k], len(memory) + k, _described(stack))
            for k, stack in enumerate(stacks)
        ]

    @functools.cached_property
    def record(self) -> Any:
        indices = self._indices or range(0)
        return to_javascript(
            {
                "body": self._body.record,
                "order": self._order,
                "carried": self._carried,
                "stacks": self._stacks,
                "first": indices.start,
                "stride": indices.step,
                "passes": len(indices),
            }
        )

    def run(self, operands: list[Any]) -> None:
        """For a loop that is watched, or that waits for its condition or an inner loop's."""
        if self._indices is not None:
            return self._make_passes(operands, self._indices)
        done, body, flag = 0, self._body, self.finals[-1]
        shelf, layout = body.slots[flag]
        buffer: Any = SimpleNamespace(handle=operands[flag], shelf=shelf, layout=layout)
        while not done or self._device.download((buffer, 1, BOOL))[0].item():
            count = min(max(done // 4 * 2, _FEWEST_PASSES), _MOST_PASSES)  # even: a spare is first
            self._make_passes(operands, range(done, done := done + count))
            body.stats.draws += count * body.draw_count
            for k, own in enumerate(self.finals):
                operands[self._order[k]] = operands[own]
        return None

    def _make_passes(self, operands: list[Any], indices: range) -> None:
        body, loop = self._body, self._device.loop
        if not (body.is_debugged or observers.get()):
            loop.repeat(self.record, indices.start, len(indices), *operands)
            return
        variables = [operands[place] for place in self._order]
        for done, variables[-1] in enumerate(indices):
            for _, result, homes in self._carried:
                variables[result] = operands[homes[(len(indices) - done) % 2]]
            body.run_observed(*variables)
            for source, target, stack in self._stacks:
                loop.copyRow(stack, variables[source], operands[target], variables[-1])
            for argument, result, _ in self._carried:
                variables[argument] = variables[result]


def _dtype_for(shelf: Shelf | Room) -> DType:
    """One that takes memory of that kind."""
    return shelf.dtype if isinstance(shelf, Room) else unsigned_for(shelf.storage.lane_bytes)


def _described(stack: Stack) -> Any:
    return to_javascript(
        {
            "source": list(map(int, stack.source)),
            "target": list(map(int, stack.layout)),
            "pitch": stack.pitch,
            "texelBytes": 4 * min(stack.dtype.itemsize, 4),
        }
    )
