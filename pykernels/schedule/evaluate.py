"""Runs what a set of nodes is waiting for, by a plan that is made once for each structure."""

import functools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from types import SimpleNamespace
from typing import Any

from ..backends.current import get_device, get_live_device
from ..backends.device import Device
from ..backends.layout import choose_layout
from ..backends.pool import Buffer
from ..dtypes import HostArray
from ..flags import DEFAULT_SETTINGS, current_settings
from ..glsl.program import ProgramSpec
from ..graph.node import Node, holding
from .draws import Draw, Step, plan_draw
from .fusion import Kernel
from .outline import Outline, outline
from .recording import Recorder, Slot, recorder
from .routine import Routine, compile_together
from .structure import Structure, describe

_CACHED_STRUCTURES = 512
_PLANS_FOR_A_STRUCTURE = 64
_KEPT_FOR_A_NODE = 2  # a weight and its transpose


def evaluate(targets: Iterable[Node]) -> None:
    """Submit the draws that give each target a buffer. Empty arrays need none."""
    wanted = [node for node in targets if node.buffer is None and node.size]
    if not wanted:
        return
    nodes, structure = describe(wanted)
    device = get_live_device() if nodes[0].buffer is None else get_device()
    plan, numbers = _plan(device, nodes, structure)
    plan.run(nodes, numbers)


def _plan(
    device: Device, nodes: Sequence[Node], structure: Structure
) -> tuple["_Plan", tuple[Any, ...]]:
    plans = _plans_for(device, structure)
    for plan in plans:
        if (numbers := plan.numbers(nodes)) is not None:
            return plan, numbers
    made = outline(nodes, structure, device.info, _probe)
    plans[:] = [plan := _Plan(device, made), *plans[: _PLANS_FOR_A_STRUCTURE - 1]]
    return plan, made.first_numbers


@functools.lru_cache(maxsize=_CACHED_STRUCTURES)
def _plans_for(device: Device, structure: Structure) -> list["_Plan"]:
    """They differ in what they need of the nodes' values. The newest comes first."""
    return []


class _Plan:
    def __init__(self, device: Device, made: Outline) -> None:
        self.numbers = made.numbers
        self._pool = device.pool
        self._leaves = list(made.leaves)
        self._stores, self._bundles, self._fused = list(made.stores), made.bundles, made.fused
        steps = [step for each in made.repackings for step in each.steps] + made.steps
        compile_together(device, [step.draw for step in steps])
        self._repackings = [
            (leaf, key, Routine(device, steps, [made.leaves[leaf]], [result]))
            for leaf, key, steps, result in made.repackings
        ]
        arguments = [*made.leaves.values(), *(each.result for each in made.repackings)]
        results = [*made.stores.values(), *(v for each in made.bundles.values() for v, _ in each)]
        self._routine = Routine(device, made.steps, arguments, results)

    def run(self, nodes: Sequence[Node], numbers: Sequence[Any]) -> None:
        tracing, pool = recorder.get(), self._pool
        buffers = [nodes[position].buffer for position in self._leaves]
        for buffer in buffers:
            if buffer.shelf.pool is not pool and not (tracing and tracing.owns(buffer)):
                buffer.check_usable(pool)
        for position, key, routine in self._repackings:
            buffers.append(_kept(nodes[position], key, routine, numbers, tracing))
        routine = self._routine
        results = (
            tracing.record(routine, buffers, numbers) if tracing else routine(buffers, numbers)
        )
        for position, buffer in zip(self._stores, results):  # noqa: B905 (bundles take the rest)
            nodes[position].store(buffer)
        for position in self._fused:
            nodes[position].was_fused = True
        if self._bundles:
            rest = iter(results[len(self._stores) :])
            for position, members in self._bundles.items():
                node = nodes[position]
                node.become_bundle([holding(next(rest), node.shape, t) for _, t in members])


def _kept(
    node: Node, key: Hashable, repack: Routine, numbers: Sequence[Any], tracing: Recorder | None
) -> Buffer | Slot:
    node.derived = known = node.derived or {}
    if key not in known:
        if len(known) == _KEPT_FOR_A_NODE:
            del known[next(iter(known))]
        given = [node.buffer]
        (known[key],) = (
            tracing.record(repack, given, numbers) if tracing else repack(given, numbers)
        )
    return known[key]  # type: ignore[no-any-return]


def pending_draws(targets: Iterable[Node]) -> list[Draw]:
    """The draws that evaluating the targets would make now."""
    nodes, structure = describe([node for node in targets if node.buffer is None and node.size])
    made = outline(nodes, structure, get_device().info, _probe)
    missing = [each for each in made.repackings if each.key not in (nodes[each.leaf].derived or ())]
    steps = [step for each in missing for step in each.steps] + made.steps
    return [step.draw for step in steps]


def _probe(program: ProgramSpec) -> HostArray:
    device, dtype = get_device(), program.outputs[0][1]
    draw = plan_draw((Kernel(program, (), program.shape, dtype, DEFAULT_SETTINGS),), device.info)
    result = object()
    (buffer,) = Routine(device, [Step(draw, (result,), (), ())], [], [result])([], [])
    return device.download(buffer, math.prod(program.shape), dtype)


def compile_on_stand_ins(inputs: Sequence[Node], build: Callable[..., list[Node]]) -> None:
    """Compile what `build(*inputs)` would run if its inputs were stored, to raise errors now."""
    device, limit = get_device(), current_settings().WEBGL_MAX_TEXTURE_SIZE
    stand_ins = []
    for node in inputs:
        layout = choose_layout(max(node.size, 1), node.dtype, device.info, limit)
        stand_ins.append(holding(SimpleNamespace(layout=layout), node.shape, node.dtype))
    _plan(device, *describe(build(*stand_ins)))
