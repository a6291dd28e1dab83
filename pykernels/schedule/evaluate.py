"""Runs what a set of nodes is waiting for, by a plan that is made once for each structure."""

import functools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from types import SimpleNamespace
from typing import Any

from ..backends.current import get_device, get_live_device
from ..backends.device import Device
from ..backends.layout import choose_layout
from ..dtypes import FLOAT32, HostArray
from ..flags import DEFAULT_SETTINGS, current_settings
from ..glsl.program import ProgramSpec
from ..graph.faults import Check
from ..graph.node import Node, holding
from ..primitives.stand_ins import is_stand_in, whole_of
from ..primitives.unary import beneath_widening
from .draws import Draw, Step, plan_draw
from .fusion import Kernel
from .observing import observers
from .outline import outline
from .plan import Plan
from .recording import recorder
from .routine import Routine
from .shortcuts import Shortcut, shortcut
from .structure import Structure, describe, for_a_trace
from .verdicts import MOST_CHECKS, MOST_TRACED_CHECKS, merged_by_site, open_checks, verdicts

_CACHED_STRUCTURES = 512
_PLANS_FOR_A_STRUCTURE = 64
_RUNS_FOR_A_SHORTCUT = 16
_SHORTCUTS_FOR_A_KEY = 4

_shortcuts: dict[Hashable, list[Shortcut]] = {}  # by a target's operation, depth and shape


def evaluate(targets: Iterable[Node]) -> None:
    """Submit the draws that give each target a buffer. Empty arrays need none.

    For small 64-bit integers, the buffer is that of `beneath_widening(target)`.
    """
    wanted = _unstored(targets)
    if len(wanted) == 1:
        evaluate_one(wanted[0])
    elif any(node.checks for node in wanted):
        _evaluate_checked(wanted)
    elif wanted:
        _run_several(wanted)


def _unstored(targets: Iterable[Node]) -> list[Node]:
    nodes = (beneath_widening(node) if node.dtype.itemsize == 8 else node for node in targets)
    return [node for node in nodes if node.buffer is None and node.size]


def evaluate_one(target: Node) -> None:
    if target.dtype is not FLOAT32:
        target = beneath_widening(target)
    if target.buffer is not None or not target.size:
        return
    if target.checks and _evaluate_checked([target], may_decline=True):
        return
    _run((target.operation, target.depth, target.shape), target)


def _run_several(targets: Sequence[Node]) -> None:
    first = targets[0]
    _run((first.operation, first.depth, first.shape, len(targets)), *targets)


def _run(key: Hashable, *targets: Node) -> None:
    if is_unwatched := not (recorder.get() or observers.get()):
        for attempt in _shortcuts.get(key, ()):
            if attempt(*targets):
                return
    if any(map(is_stand_in, targets)):  # a loop's values wait for its passes
        wholes = (x for x in map(whole_of, targets) if not is_stand_in(x))
        if not (targets := tuple(_unstored(wholes))):
            return
    nodes, structure = describe(targets)
    if not is_unwatched and recorder.get():
        structure = for_a_trace(nodes, structure)
    device = get_live_device() if nodes[0].buffer is None else get_device()
    plan, numbers = _find_plan(device, nodes, structure)
    plan.run(nodes, numbers)
    plan.runs += 1
    if (
        is_unwatched
        and not plan.runs % _RUNS_FOR_A_SHORTCUT
        and (made := shortcut(structure, plan))
    ):
        if len(_shortcuts) == _CACHED_STRUCTURES:
            _shortcuts.clear()
        _shortcuts[key] = [made, *_shortcuts.get(key, [])[: _SHORTCUTS_FOR_A_KEY - 1]]


def _evaluate_checked(targets: list[Node], *, may_decline: bool = False) -> bool:
    """Verdicts are drawn with the values that they guard, or they would hold on to their inputs."""
    shed_checks(targets)
    checks = open_checks(frozenset().union(*[node.checks for node in targets]))
    pending = [verdict for verdict in verdicts(checks) if verdict.buffer is None]
    if may_decline and not pending:
        return False
    _run_several(targets + pending)
    return True


def shed_checks(nodes: Iterable[Node]) -> None:
    """Keep the checks of these nodes few."""
    fewer: dict[frozenset[Check], frozenset[Check]] = {}
    for node in nodes:
        if (checks := node.checks) not in fewer:
            fewer[checks] = fewest(checks)
        node.checks = fewer[checks]


def fewest(checks: frozenset[Check]) -> frozenset[Check]:
    """Checks that say the same."""
    kept, is_traced = open_checks(checks), recorder.get() is not None
    is_many = len(kept) > (MOST_TRACED_CHECKS if is_traced else MOST_CHECKS)
    if is_many and len(merged := merged_by_site(kept, fuses=is_traced)) <= len(kept) // 2:
        kept = merged
        evaluate(verdicts(merged))
    kept += (check for check in checks if check.failure)
    return checks if len(kept) == len(checks) else frozenset(kept)


def _find_plan(
    device: Device, nodes: Sequence[Node], structure: Structure
) -> tuple[Plan, tuple[Any, ...]]:
    plans = _plans_for(device, structure)
    for plan in plans:
        if (numbers := plan.numbers(nodes)) is not None:
            return plan, numbers
    made = outline(nodes, structure, device.info, _probe)
    plans[:] = [plan := Plan(device, made), *plans[: _PLANS_FOR_A_STRUCTURE - 1]]
    return plan, made.first_numbers


@functools.lru_cache(maxsize=_CACHED_STRUCTURES)
def _plans_for(device: Device, structure: Structure) -> list[Plan]:
    """They differ in what they need of the nodes' values. The newest comes first."""
    return []


def forget_plans() -> None:
    _plans_for.cache_clear()
    _shortcuts.clear()


def pending_draws(targets: Iterable[Node]) -> list[Draw]:
    """The draws that evaluating the targets would make now."""
    nodes, structure = describe(_unstored(targets))
    made = outline(nodes, structure, get_device().info, _probe)
    missing = [each for each in made.repackings if each.key not in (nodes[each.leaf].derived or ())]
    steps = [step for each in missing for step in each.steps] + made.steps
    return [step.draw for step in steps]


def _probe(program: ProgramSpec) -> HostArray:
    device, dtype = get_device(), program.outputs[0][1]
    draw = plan_draw((Kernel(program, (), program.shape, dtype, DEFAULT_SETTINGS),), device.info)
    result = object()
    (buffer,) = Routine(device, [Step(draw, (result,), (), ())], [], [result]).run([], [])
    return device.download((buffer, math.prod(program.shape), dtype))[0]


def compile_on_stand_ins(inputs: Sequence[Node], build: Callable[..., list[Node]]) -> None:
    """Compile what `build(*inputs)` would run if its inputs were stored, to raise errors now."""
    device, limit = get_device(), current_settings().WEBGL_MAX_TEXTURE_SIZE
    stand_ins = []
    for node in inputs:
        layout = choose_layout(max(node.size, 1), node.dtype, device.info, limit)
        stand_ins.append(holding(SimpleNamespace(layout=layout), node.shape, node.dtype))
    _find_plan(device, *describe(build(*stand_ins)))
