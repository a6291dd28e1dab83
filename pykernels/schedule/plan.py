"""An outline, compiled for its device: it runs on any graph of its structure."""

from collections.abc import Hashable, Sequence
from typing import Any

from ..backends.device import Device
from ..backends.pool import Buffer
from ..graph.node import Node, holding
from .bequests import run_bequeathing
from .outline import Outline
from .recording import Recorder, Slot, recorder
from .routine import Routine, compile_together

_KEPT_FOR_A_NODE = 2  # a weight and its transpose


class Plan:
    def __init__(self, device: Device, made: Outline) -> None:
        self.numbers = made.numbers
        self.pool = device.pool
        self.leaves = list(made.leaves)
        self.stores = [(position, place) for place, position in enumerate(made.stores)]
        self._bundles, self.fused = made.bundles, made.fused
        steps = [step for each in made.repackings for step in each.steps] + made.steps
        compile_together(device, [step.draw for step in steps])
        self._repackings = [
            (leaf, key, Routine(device, steps, [made.leaves[leaf]], [result]))
            for leaf, key, steps, result in made.repackings
        ]
        arguments = [*made.leaves.values(), *(each.result for each in made.repackings)]
        results = [*made.stores.values(), *(v for each in made.bundles.values() for v, _ in each)]
        self.routine = Routine(device, made.steps, arguments, results)
        heirs = self.routine.heirs
        self._heirs = {at: heirs[x] for at in made.launched if (x := made.leaves.get(at)) in heirs}
        self.is_plain = not (made.repackings or made.bundles or heirs or self.routine.is_debugged)
        self.runs = 0

    def run(self, nodes: Sequence[Node], numbers: Sequence[Any]) -> None:
        tracing, pool = recorder.get(), self.pool
        buffers = []
        for position in self.leaves:
            buffers.append(buffer := nodes[position].buffer)
            if buffer.shelf.pool is not pool and not (tracing and tracing.owns(buffer)):
                buffer.check_usable(pool)
        for position, key, routine in self._repackings:
            buffers.append(_kept(nodes[position], key, routine, numbers, tracing))
        routine = self.routine
        if tracing:
            results = tracing.record(routine, buffers, numbers)
        elif self._heirs:
            buffer = None  # so that only the list and its node hold it
            results = run_bequeathing(routine, nodes, self._heirs, buffers, numbers)
        else:
            results = routine.run(buffers, numbers)
        for position, place in self.stores:
            nodes[position].store(results[place])
        for position in self.fused:
            nodes[position].was_fused = True
        if self._bundles:
            rest = iter(results[len(self.stores) :])
            for position, members in self._bundles.items():
                nodes[position].become_bundle([holding(next(rest), *kind) for _, kind in members])


def _kept(
    node: Node, key: Hashable, repack: Routine, numbers: Sequence[Any], tracing: Recorder | None
) -> Buffer | Slot:
    node.derived = known = node.derived or {}
    if key not in known:
        if len(known) == _KEPT_FOR_A_NODE:
            del known[next(iter(known))]
        given = [node.buffer]
        (known[key],) = (
            tracing.record(repack, given, numbers) if tracing else repack.run(given, numbers)
        )
    return known[key]  # type: ignore[no-any-return]
