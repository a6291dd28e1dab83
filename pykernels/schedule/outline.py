"""Lowers a graph for one device, and decides what its run leaves behind. It needs no GPU."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from ..backends.info import DeviceInfo
from ..backends.layout import Layout
from ..dtypes import HostArray
from ..flags import DEFAULT_SETTINGS, fixed_at, overrides
from ..glsl.group import Snippet, beneath_reshapes
from ..glsl.movement import MovementSpec
from ..glsl.program import ProgramSpec
from ..graph.node import BUNDLE, CONSTANT, Node
from ..kernels.build import Lowering, emit
from ..kernels.tiling import UPLOADED
from ..kernels.varying import Script, Varying
from ..primitives.compact import is_compact, only_widens
from ..primitives.core import listener, primitive_of
from ..primitives.threads import cuda_launch
from ..scopes import setting
from .draws import Step, Value, schedule
from .routine import Place
from .structure import Entry, Structure, count_uses

_LAUNCH = primitive_of(cuda_launch)


class Repacking(NamedTuple):
    """Steps that rearrange one leaf. Their result is kept with it, under the key."""

    leaf: int
    key: Hashable
    steps: list[Step]
    result: Value


class Outline(NamedTuple):
    """Ints are positions in the structure."""

    leaves: dict[int, Value]
    repackings: list[Repacking]
    steps: list[Step]
    stores: dict[int, Value]
    bundles: dict[int, list[tuple[Value, Any]]]  # each result's value, and its shape and dtype
    fused: list[int]  # computed and not stored, so worth storing if they are asked for again
    numbers: Callable[[Sequence[Node]], tuple[Any, ...] | None]  # None if it does not suit them
    first_numbers: tuple[Any, ...]
    launched: frozenset[int]  # the inputs of launches of threads, which are never run twice


def outline(
    nodes: Sequence[Node],
    structure: Structure,
    device: DeviceInfo,
    probe: Callable[[ProgramSpec], HostArray],
) -> Outline:
    lowering = Lowering(device, probe)
    try:
        with setting(listener, lowering), setting(overrides, overrides.get()):
            return _Outliner(lowering, nodes, structure).finish()
    finally:
        for node in lowering.nodes:  # freeing a long chain would recurse
            node.inputs = ()


class _Outliner:
    def __init__(self, lowering: Lowering, nodes: Sequence[Node], structure: Structure) -> None:
        self._lowering = lowering
        self._entries = [Entry._make(fields) for fields in structure[:-1]]
        self._targets: tuple[int, ...] = structure[-1]
        self._script = Script()
        self._left_pending = {
            position
            for position, (entry, node) in enumerate(zip(self._entries, nodes, strict=True))
            if is_compact(node) or (not entry.is_held and only_widens(node))
        } - {*self._targets}
        self._lowered: list[Node] = []
        self._computes: list[bool] = []
        self._wanted: list[Node] = []
        for position, (entry, node) in enumerate(zip(self._entries, nodes, strict=True)):
            self._lower(position, entry, node.values)
        self._wanted += [self._lowered[position] for position in self._targets]

    def _lower(self, position: int, entry: Entry, values: Sequence[Any]) -> None:
        lowering, operation = self._lowering, entry.operation
        first = len(lowering.nodes)
        overrides.set(fixed_at(entry.settings or DEFAULT_SETTINGS))
        inputs = tuple(self._lowered[source] for source in entry.inputs)
        if isinstance(operation, Layout):
            result = emit(operation, (), entry.shape, entry.dtype)
            result.attributes = UPLOADED if entry.attributes else ()
        else:
            varying = tuple(
                self._script.read(f"nodes[{position}].values[{k}]", values[k])
                for k in range(len(values))
            )
            result = Node(operation, inputs, entry.shape, entry.dtype, varying, entry.attributes)  # type: ignore[arg-type]
            if operation is not CONSTANT and operation is not BUNDLE:
                result = lowering(result)
        made = [node for node in lowering.nodes[first:] if _is_computation(node)]
        for node in made:
            node.was_fused = entry.was_fused
        self._lowered.append(result)
        self._computes.append(bool(made))
        if entry.is_held and _would_waste_a_program(result, made):
            self._wanted += _members(result)

    def finish(self) -> Outline:
        kept = self._lowering.kept
        nodes = sorted(count_uses(self._wanted), key=lambda node: node.serial)
        steps, stored = schedule(nodes, self._wanted, self._lowering.device)
        leaves = {at: leaf for at, leaf in enumerate(self._lowered) if self._is_leaf(at)}

        varying: dict[int, tuple[Place, Varying]] = {}

        def placed(number: Any) -> Any:
            if type(number) is not Varying:
                return number
            return varying.setdefault(number.line, (Place(len(varying)), number))[0]

        steps = [step._replace(numbers=tuple(map(placed, step.numbers))) for step in steps]
        positions, repackings = {leaf: at for at, leaf in leaves.items()}, []
        for (leaf, key), repacked in kept.items():
            if repacked in stored:
                parts = {stored.get(node) for node in count_uses([repacked])}
                own = [step for step in steps if step.outputs[0] in parts]
                steps = [step for step in steps if step.outputs[0] not in parts]
                repackings.append(Repacking(positions[leaf], key, own, stored[repacked]))
        numbers = [number for _, number in varying.values()]
        script, now = self._script.finish(numbers), tuple(number.value for number in numbers)
        launched = frozenset(k for e in self._entries if e.operation is _LAUNCH for k in e.inputs)
        survivors = self._survivors(stored)
        return Outline(dict(leaves), repackings, steps, *survivors, script, now, launched)

    def _survivors(
        self, stored: dict[Node, Value]
    ) -> tuple[dict[int, Value], dict[int, list[tuple[Value, Any]]], list[int]]:
        """What becomes of each node that can still be reached after the run."""
        stores, bundles, fused = {}, {}, []
        alive = set(self._targets)
        for position, entry in reversed(list(enumerate(self._entries))):
            if not (entry.is_held or position in alive) or self._is_leaf(position):
                continue
            if position in self._left_pending:
                alive.update(entry.inputs)
                continue
            result = self._lowered[position]
            members = _members(result)
            values = [stored.get(beneath_reshapes(member, stored)) for member in members]
            is_stored = None not in values and entry.operation is not BUNDLE
            if is_stored and result.operation is BUNDLE:
                bundles[position] = [
                    (v, (m.shape, m.dtype)) for v, m in zip(values, members, strict=True)
                ]
            elif is_stored and (position in self._targets or not isinstance(values[0], Node)):
                stores[position] = values[0]
            else:
                alive.update(entry.inputs)
                if self._computes[position]:
                    fused.append(position)
        return stores, bundles, fused

    def _is_leaf(self, position: int) -> bool:
        return isinstance(self._entries[position].operation, Layout)


def _members(result: Node) -> Sequence[Node]:
    return result.inputs if result.operation is BUNDLE else [result]


def _is_computation(node: Node) -> bool:
    operation = node.operation
    if isinstance(operation, MovementSpec):
        return not operation.is_view
    return isinstance(operation, Snippet | ProgramSpec)


def _would_waste_a_program(result: Node, made: Sequence[Node]) -> bool:
    """Whether a program's draw would be repeated for the sake of fusing what follows it."""
    last = beneath_reshapes(_members(result)[0])
    has_program = any(isinstance(node.operation, ProgramSpec) for node in made)
    return has_program and not isinstance(last.operation, ProgramSpec)
