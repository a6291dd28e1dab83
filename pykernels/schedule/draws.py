"""Turns lowered nodes into an ordered list of shaders to draw. It needs no GPU."""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from ..backends.info import DeviceInfo
from ..backends.layout import Layout, choose_layout
from ..backends.source import Launch, ShaderSource
from ..dtypes import UINT32, DType, Shape
from ..glsl.compiler import CompiledGroup, compile_group
from ..glsl.group import RESHAPE, Alias, Snippet, Term
from ..glsl.movement import MovementSpec
from ..glsl.program import ProgramSpec
from ..graph.node import CONSTANT, Node
from ..symbols.sizes import typical, varies
from .fusion import Kernel, choose_stored
from .work import estimate_work


@dataclass(frozen=True, eq=False)
class Draw:
    """One shader, and what it is launched over."""

    operations: tuple[str, ...]
    inputs: tuple[tuple[Shape, DType], ...]
    shape: Shape
    dtypes: tuple[DType, ...]  # one for each output
    launch: Launch
    compiled: CompiledGroup
    is_debugged: bool
    group: tuple[Kernel, ...]
    sizes: tuple[int, ...]  # those that a replay may change, which follow a step's own numbers

    draw_count = 1  # a Loop, which may take its place in a step, makes more

    @property
    def layouts(self) -> tuple[Layout, ...]:
        updated = self.launch.updated
        return updated + (self.launch.layout,) * (len(self.dtypes) - len(updated))

    @property
    def has_program(self) -> bool:
        return any(isinstance(kernel.operation, ProgramSpec) for kernel in self.group)


def describe_work(operations: tuple[str, ...], emulated: str | None) -> str:
    return ", ".join(operations) + (f" [{emulated} in software]" if emulated else "")


Value: TypeAlias = object  # stands for the contents of one buffer


class Step(NamedTuple):
    draw: Draw
    outputs: tuple[Value, ...]
    inputs: tuple[Value, ...]
    numbers: tuple[Any, ...]

    def updates(self) -> dict[Value, Value]:
        """For each input that only starts an output off, that output. They may share memory."""
        if type(self.draw) is not Draw or not (count := len(self.draw.launch.updated)):
            return {}
        pairs = zip(self.inputs[-count:], self.outputs, strict=False)
        return {old: new for old, new in pairs if self.inputs.count(old) == 1}


def schedule(
    nodes: Sequence[Node], targets: Iterable[Node], device: DeviceInfo
) -> tuple[list[Step], dict[Node, Value]]:
    """The steps, and the value of each node that is stored. A leaf is its own value."""
    position = {node: index for index, node in enumerate(nodes)}
    entries = [
        Kernel(n.operation, tuple(map(position.__getitem__, n.inputs)), *_described(n), n.was_fused)
        for n in nodes
    ]
    layouts: dict[int, Layout] = {}
    values: dict[int, tuple[Value, ...]] = {}
    draws: dict[int, Draw] = {}
    steps = []
    for index in sorted(choose_stored(entries, map(position.__getitem__, targets), device)):
        operation = entries[index].operation
        if isinstance(operation, Layout):
            layouts[index], values[index] = operation, (nodes[index],)
        elif operation is RESHAPE or isinstance(operation, Alias):
            (source,) = entries[index].inputs
            output = operation.output if isinstance(operation, Alias) else 0
            layout = draws[source].layouts[output] if source in draws else layouts[source]
            layouts[index], values[index] = layout, (values[source][output],)
        else:
            members = _members(entries, index, layouts)
            draw = plan_draw(_renumbered(entries, members, layouts), device)
            layouts[index], values[index] = draw.layouts[0], tuple(object() for _ in draw.dtypes)
            draws[index] = draw
            inputs = tuple(values[members[key]][0] for key in draw.compiled.input_keys)
            numbers = (n for key in draw.compiled.value_keys for n in nodes[members[key]].values)
            steps.append(Step(draw, values[index], inputs, tuple(numbers)))
    return steps, {nodes[index]: own[0] for index, own in values.items()}


def _described(node: Node) -> tuple[Shape, DType, Any]:
    return node.shape, node.dtype, node.settings


def _members(entries: Sequence[Kernel], root: int, layouts: dict[int, Layout]) -> list[int]:
    members, pending = {root}, [root]
    while pending:
        for source in entries[pending.pop()].inputs:
            if source not in members:
                members.add(source)
                if source not in layouts:
                    pending.append(source)
    return sorted(members)


def _renumbered(
    entries: Sequence[Kernel], members: Sequence[int], layouts: dict[int, Layout]
) -> tuple[Kernel, ...]:
    """A group apart from its place in the graph, so that one that recurs is written once."""
    place = {index: key for key, index in enumerate(members)}
    group = []
    for index in members:
        operation, inputs, shape, dtype, settings, _ = entries[index]
        if index in layouts:
            operation, inputs = layouts[index], ()
        group.append(Kernel(operation, tuple(place[i] for i in inputs), shape, dtype, settings))
    return tuple(group)


@functools.lru_cache(maxsize=1024)
def plan_draw(group: tuple[Kernel, ...], device: DeviceInfo) -> Draw:
    """The last of the group is what it writes."""
    terms: list[Term] = []
    for key, (operation, inputs, shape, dtype, settings, _) in enumerate(group):
        terms.append(Term(key, operation, tuple(terms[i] for i in inputs), shape, dtype, settings))
    root = terms[-1]
    program = next((term for term in terms if isinstance(term.operation, ProgramSpec)), None)
    if isinstance(root.operation, ProgramSpec) and root.operation.threads:
        return _draw_of_threads(group, root, root.operation, device)
    dtypes: tuple[DType, ...] = (root.dtype,)
    tiles, row_lanes, is_atomic = 1, 0, False
    if program is not None and isinstance(spec := program.operation, ProgramSpec):
        tiles, row_lanes, is_atomic = spec.tiles, spec.row_lanes, spec.is_atomic
        if program is root:
            dtypes = tuple(dtype for _, dtype in spec.outputs)
    limit = root.settings.WEBGL_MAX_TEXTURE_SIZE
    widest = max(dtypes, key=lambda dtype: dtype.itemsize)
    layout = choose_layout(math.prod(root.shape), widest, device, limit, tiles, row_lanes)
    compiled = compile_group(root, program, layout)
    source, sizes = _with_free_sizes(compiled.source)
    launch = Launch(layout, len(dtypes), tiles, estimate_work(terms), compiled.groups, is_atomic)
    named = (t.operation for t in terms)
    names = tuple(op.name for op in named if isinstance(op, Snippet | MovementSpec | ProgramSpec))
    return Draw(
        operations=names or (CONSTANT.name,),
        inputs=tuple((t.shape, t.dtype) for t in terms if isinstance(t.operation, Layout)),
        shape=root.shape,
        dtypes=dtypes,
        launch=launch,
        compiled=compiled._replace(source=source),
        is_debugged=root.settings.DEBUG,
        group=group,
        sizes=(*sizes, *launch.free_extent),
    )


def _with_free_sizes(source: ShaderSource) -> tuple[ShaderSource, list[int]]:
    """The uniforms that hold a trace's free sizes are given at each draw. It gives their values."""
    free = {uniform: values for uniform, values in source.fixed if varies(*values)}
    fixed = [(u, tuple(map(typical, values))) for u, values in source.fixed if u not in free]
    source = source._replace(fixed=tuple(fixed), varying=(*source.varying, *free))
    return source, [size for values in free.values() for size in values]


def _draw_of_threads(
    group: tuple[Kernel, ...], root: Term, spec: ProgramSpec, device: DeviceInfo
) -> Draw:
    assert spec.threads and spec.workgroups
    (groups, threads), count = spec.workgroups, spec.threads.updated
    keys = tuple(term.key for term in root.inputs[count:] + root.inputs[:count])
    updated = tuple(t.operation for t in root.inputs[:count] if isinstance(t.operation, Layout))
    outputs, work = len(spec.outputs), groups * threads * int(spec.steps_per_element or 1)
    word = choose_layout(1, UINT32, device, None)
    return Draw(
        operations=(spec.name,),
        inputs=tuple((term.shape, term.dtype) for term in root.inputs),
        shape=root.shape,
        dtypes=tuple(dtype for _, dtype in spec.outputs),
        launch=Launch(word, outputs, 1, work, groups, outputs > count, updated),
        compiled=CompiledGroup(spec.threads.source, keys, (root.key,), groups),
        is_debugged=root.settings.DEBUG,
        group=group,
        sizes=(),
    )
