"""Plays a recording with one bridge call."""

from collections.abc import Sequence
from typing import Any

from ..flags import current_settings
from ..webgl.context import to_javascript
from ..webgl.device import Device
from ..webgl.textures import Buffer
from . import observing
from .node import Node
from .recording import Recorder, Slot


class Replay:
    def __init__(self, device: Device, recorder: Recorder, results: Sequence[Node]) -> None:
        """`results` are evaluated or empty, and the arguments are the first variables."""
        self._device = device
        self._recorder = recorder
        self._results = results
        self._places = [
            node.buffers[0].texture if node.buffers and isinstance(node.buffers[0], Slot) else None
            for node in results
        ]
        draws = [(draw.record, draw.places) for draw in recorder.draws]
        self._recording = to_javascript({"draws": draws, "constants": recorder.constants})

    def __call__(self, arguments: list[Buffer | float]) -> list[Node]:
        device, recorder = self._device, self._recorder
        variables: list[Any] = arguments + [None] * (recorder.variable_count - len(arguments))
        for place, (layout, storage) in recorder.scratch.items():
            variables[place] = device.pool.take(layout, storage)
        for places, source in recorder.sources:
            variables[places.start : places.stop] = source()
        operands = [item.texture if type(item) is Buffer else item for item in variables]
        if observing.observers or current_settings().DEBUG:
            self._play_observed(operands)
        else:
            device.replay.replay(self._recording, *operands)
        device.stats.draws += len(recorder.draws)

        results = []
        for node, slot in zip(self._results, self._places, strict=True):
            if slot is not None:
                node = Node(node.buffers[0].layout, (), node.shape, node.dtype)
                node.buffers = (variables[slot],)
            results.append(node)
        return results

    def _play_observed(self, operands: list[Any]) -> None:
        constants = self._recorder.constants
        for action, record, places in self._recorder.draws:
            chosen = [constants[~place] if place < 0 else operands[place] for place in places]
            observing.draw_observed(self._device, action, record, chosen)
