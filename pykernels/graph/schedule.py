"""Turns a graph's structure into an ordered list of shaders to draw. It needs no GPU."""

import math
from typing import NamedTuple

from ..dtypes import DType, Shape
from ..glsl.compiler import CompiledGroup, compile_group
from ..glsl.group import CONSTANT, RESHAPE, Alias, Snippet, Term
from ..glsl.movement import MovementSpec
from ..glsl.program import ProgramSpec
from ..webgl.capabilities import DeviceInfo
from ..webgl.layout import Layout, choose_layout
from .fusion import choose_stored
from .structure import Entry, Structure
from .work import estimate_work


class Draw(NamedTuple):
    """One shader. Numbers are positions in the structure."""

    node: int
    members: tuple[int, ...]
    operations: tuple[str, ...]
    inputs: tuple[tuple[Shape, DType], ...]
    shape: Shape
    dtypes: tuple[DType, ...]  # one for each output
    layout: Layout
    tiles: int
    compiled: CompiledGroup
    is_debugged: bool
    work: float


class Share(NamedTuple):
    """A node that takes one of another's textures as it is."""

    node: int
    members: tuple[int, ...]
    source: int
    output: int


def schedule(structure: Structure, device: DeviceInfo) -> list[Draw | Share]:
    entries = [Entry._make(fields) for fields in structure[0]]
    stored = choose_stored(entries, structure[1], device)
    layouts: dict[int, Layout] = {}
    steps: list[Draw | Share] = []
    for index in sorted(stored):
        operation = entries[index].operation
        if isinstance(operation, Layout):
            layouts[index] = operation
        elif operation is RESHAPE or isinstance(operation, Alias):
            (source,) = entries[index].inputs
            output = operation.output if isinstance(operation, Alias) else 0
            steps.append(Share(index, (source, index), source, output))
            layouts[index] = layouts[source]
        else:
            steps.append(draw := _plan_draw(entries, index, layouts, device))
            layouts[index] = draw.layout
    return steps


def fused_computations(structure: Structure, steps: list[Draw | Share]) -> tuple[int, ...]:
    """The positions of the values that are worth storing if they are asked for again."""
    inner = {index for step in steps for index in step.members} - {step.node for step in steps}
    operations = ((index, structure[0][index][0]) for index in inner)
    return tuple(
        index
        for index, operation in operations
        if isinstance(operation, Snippet | ProgramSpec)
        or (isinstance(operation, MovementSpec) and not operation.is_view)
    )


def _plan_draw(
    entries: list[Entry], root: int, layouts: dict[int, Layout], device: DeviceInfo
) -> Draw:
    members, pending = {root}, [root]
    while pending:
        for source in entries[pending.pop()].inputs:
            if source not in members:
                members.add(source)
                if source not in layouts:
                    pending.append(source)

    terms: dict[int, Term] = {}
    program, operations = None, []
    for index in sorted(members):
        operation, inputs, shape, dtype, settings, _ = entries[index]
        if index in layouts:
            terms[index] = Term(index, layouts[index], (), shape, dtype, settings)
            continue
        terms[index] = Term(
            index, operation, tuple(terms[i] for i in inputs), shape, dtype, settings
        )
        if isinstance(operation, ProgramSpec):
            program = terms[index]
        if isinstance(operation, Snippet | MovementSpec | ProgramSpec):
            operations.append(operation.name)

    entry = entries[root]
    dtypes: tuple[DType, ...] = (entry.dtype,)
    tiles, row_lanes = 1, 0
    if program is not None and isinstance(spec := program.operation, ProgramSpec):
        tiles, row_lanes = spec.tiles, spec.row_lanes
        if program.key == root:
            dtypes = tuple(dtype for _, dtype in spec.outputs)
    limit = entry.settings.WEBGL_MAX_TEXTURE_SIZE
    layout = choose_layout(math.prod(entry.shape), entry.dtype, device, limit, tiles, row_lanes)
    return Draw(
        node=root,
        members=tuple(terms),
        operations=tuple(operations) or (CONSTANT.name,),
        inputs=tuple((term.shape, term.dtype) for key, term in terms.items() if key in layouts),
        shape=entry.shape,
        dtypes=dtypes,
        layout=layout,
        tiles=tiles,
        compiled=compile_group(terms[root], program, layout),
        is_debugged=entry.settings.DEBUG,
        work=estimate_work(terms.values()),
    )
