"""Draws what a set of nodes is waiting for."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..flags import current_settings
from ..glsl.program import ProgramSpec
from ..webgl.device import Device, get_device, get_live_device
from ..webgl.draws import prepare_draw
from ..webgl.layout import Layout, choose_layout
from ..webgl.shaders import Shader
from ..webgl.textures import Buffer, Storage, storage_for
from . import observing, recording
from .node import Node
from .schedule import Draw, Share, fused_computations, schedule
from .structure import Entry, Structure, describe

_CACHED_PLANS = 512
_RELEASED: Any = None


class _Step(NamedTuple):
    action: Draw | Share
    record: Any  # what the replay loop draws
    shader: Shader | None  # held so that it outlives its place in the shader cache
    storages: tuple[Storage, ...]
    last_uses: tuple[int, ...]


class _Plan(NamedTuple):
    steps: tuple[_Step, ...]
    leaves: tuple[int, ...]
    fused: tuple[int, ...]


def evaluate(targets: Iterable[Node]) -> None:
    """Submit the draws that give each target a texture. Empty arrays need none."""
    targets = [node for node in targets if node.size and not node.buffers]
    if not targets:
        return
    outputs: tuple[Buffer, ...]
    nodes, structure = describe(targets)
    device = get_device() if nodes[0].buffers else get_live_device()
    plan = _prepare(device, structure)
    recorder = recording.active
    traced = () if recorder is None else recording.traced_positions(nodes)
    for index in plan.leaves:
        if index not in traced:
            nodes[index].buffers[0].check_usable(device.pool)
    for index in plan.fused:
        nodes[index].was_fused = True

    take, draw = device.pool.take, device.replay.draw
    for action, record, shader, storages, last_uses in plan.steps:
        if isinstance(action, Share):
            outputs = (nodes[action.source].buffers[action.output],)
        elif recorder is not None and action.node in traced:
            outputs = recorder.record(action, record, storages, nodes)
            recorder.kept_alive.append(shader)
        else:
            outputs = tuple([take(action.layout, storage) for storage in storages])
            operands = [buffer.texture for buffer in outputs]
            for index in action.compiled.texture_keys:
                operands.append(nodes[index].buffers[0].texture)
            for index in action.compiled.value_keys:
                operands += nodes[index].values
            if observing.observers or action.is_debugged:
                observing.draw_observed(device, action, record, operands)
            else:
                draw(record, *operands)
            device.stats.draws += 1
        nodes[action.node].store(outputs)
        for index in last_uses:
            nodes[index] = _RELEASED  # frees its texture for the next step, unless a user holds it


@functools.lru_cache(maxsize=_CACHED_PLANS)
def _prepare(device: Device, structure: Structure) -> _Plan:
    """Schedule a graph and compile its shaders."""
    actions = schedule(structure, device.info)
    last_step = {index: action.node for action in actions for index in action.members}
    # All are started before any is waited for, so that the driver can compile them side by side.
    shaders = {
        action.node: device.shaders.start(action.compiled.source.text)
        for action in actions
        if isinstance(action, Draw)
    }
    steps = []
    for action in actions:
        last_uses = tuple(index for index in action.members if last_step[index] == action.node)
        if isinstance(action, Share):
            steps.append(_Step(action, None, None, (), last_uses))
            continue
        shader, layout = shaders[action.node], action.layout
        storages = tuple(storage_for(layout, dtype) for dtype in action.dtypes)
        source = action.compiled.source
        record = prepare_draw(shader, source, layout, len(storages), action.tiles, action.work)
        steps.append(_Step(action, record, shader, storages, last_uses))
    leaves = tuple(i for i, entry in enumerate(structure[0]) if isinstance(entry[0], Layout))
    return _Plan(tuple(steps), leaves, fused_computations(structure, actions))


def compile_alone(program: ProgramSpec, inputs: Sequence[Node]) -> None:
    """Compile a program as it would run on stored inputs, to raise its errors now."""
    device, settings = get_device(), current_settings()
    entries = []
    for node in inputs:
        layout = choose_layout(node.size, node.dtype, device.info, settings.WEBGL_MAX_TEXTURE_SIZE)
        entries.append(Entry(layout, (), node.shape, node.dtype, settings, False))
    positions = tuple(range(len(inputs)))
    entries.append(Entry(program, positions, program.shape, program.outputs[0][1], settings, False))
    _prepare(device, (tuple(entries), (len(inputs),)))
