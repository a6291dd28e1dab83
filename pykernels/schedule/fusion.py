"""Decides which values are stored. Every other value is computed inside the shaders that use it."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..backends.info import DeviceInfo
from ..backends.layout import Layout, lanes_of
from ..dtypes import COMPLEX128, FLOAT64, DType, Shape
from ..flags import Settings
from ..glsl.group import RESHAPE, Alias, Operation, Snippet
from ..glsl.movement import MovementSpec
from ..glsl.program import ProgramSpec
from ..glsl.types import describe_uniform
from ..graph.node import CONSTANT
from ..symbols.sizes import largest

# Arithmetic per element that is cheaper to repeat than to write to a texture and read back.
_RECOMPUTE_BUDGET = 32
# Repeating a broadcast value costs its consumer the same however far it is stretched.
_MAX_COUNTED_STRETCH = 4
_MAX_NESTED_MOVEMENTS = 5
_MAX_VIEW_SITES = 9
_MAX_GROUP_SIZE = 256  # bounds the time that a shader takes to compile
_SIZE_IN_DOUBLES = 16  # their arithmetic is written out in integers, and inlined at each use


class Kernel(NamedTuple):
    """A lowered node. Its inputs are positions in a list of them."""

    operation: Operation
    inputs: tuple[int, ...]
    shape: Shape
    dtype: DType
    settings: Settings
    was_fused: bool = False


class Site(NamedTuple):
    """A place where a value is needed: in which shader, and through which index maps."""

    group: int
    path: tuple[tuple[int, int], ...]
    reads: float  # how often each element is computed there


def choose_stored(
    entries: Sequence[Kernel], targets: Iterable[int], device: DeviceInfo
) -> set[int]:
    """The positions of the entries that get memory; each roots one group."""
    stored = _store_where_fusion_costs(entries, set(targets))
    _split_at_limits(entries, stored, device)
    return stored


def _store_where_fusion_costs(entries: Sequence[Kernel], stored: set[int]) -> set[int]:
    work, ends_program = _fused_work(entries)
    sites: list[set[Site]] = [set() for _ in entries]
    is_revisited = [False] * len(entries)
    groups_with_program: set[int] = set()
    for index in reversed(range(len(entries))):
        entry, needed_at = entries[index], sites[index]
        operation = entry.operation
        if index in stored or isinstance(operation, Layout | Alias):
            must_store = True
        elif operation is CONSTANT or operation is RESHAPE:
            must_store = False
        elif isinstance(operation, MovementSpec) and operation.is_view:
            must_store = len(needed_at) > _MAX_VIEW_SITES or _is_costly(operation.cost, needed_at)
        elif not entry.settings.FUSION or (entry.was_fused and is_revisited[index]):
            must_store = True
        elif isinstance(operation, ProgramSpec):
            must_store = not _can_take_epilogue(entries, index, needed_at, groups_with_program)
        elif _is_in_doubles(entries, entry) and _feeds_program(entries, needed_at):
            must_store = True  # a program's every read would hold a copy of the code
        else:
            is_shared = len(needed_at) > 1
            must_store = (
                len({site.group for site in needed_at}) < len(needed_at)
                or (is_shared and ends_program[index])
                or _is_costly(
                    work[index] if isinstance(operation, Snippet) else _cost(entry), needed_at
                )
            )
        if must_store:
            stored.add(index)
            needed_at = {Site(index, (), 1)}
            if operation is RESHAPE or isinstance(operation, Alias):
                stored.add(entry.inputs[0])  # they share its memory
        if isinstance(operation, ProgramSpec):
            groups_with_program.update(site.group for site in needed_at)
            if operation.threads:
                stored.update(entry.inputs)
        for slot, source in enumerate(entry.inputs):
            sites[source].update(_sites_of_input(entries, index, slot, needed_at))
            is_revisited[source] |= not entry.was_fused
    return stored


def _cost(entry: Kernel) -> int:
    operation = entry.operation
    return operation.cost if isinstance(operation, Snippet | MovementSpec) else 0


def _is_in_doubles(entries: Sequence[Kernel], entry: Kernel) -> bool:
    operands = (entries[index] for index in entry.inputs)
    return isinstance(entry.operation, Snippet) and any(
        each.shape and each.dtype in (FLOAT64, COMPLEX128) for each in operands
    )


def _feeds_program(entries: Sequence[Kernel], sites: set[Site]) -> bool:
    readers = (entries[index] for site in sites for index, _ in site.path)
    return any(isinstance(reader.operation, ProgramSpec) for reader in readers)


def _fused_work(entries: Sequence[Kernel]) -> tuple[list[int], list[bool]]:
    """For each entry, its arithmetic with all that could fuse into it, and whether it could be
    the last step of a program's shader, where it is computed for free."""
    uses = [0] * len(entries)
    for entry in entries:
        for source in set(entry.inputs):
            uses[source] += 1
    work: list[int] = []
    ends_program: list[bool] = []
    for entry in entries:
        operation = entry.operation
        is_program = isinstance(operation, ProgramSpec)
        is_opaque = is_program or isinstance(operation, Alias)
        total = 0 if is_opaque else _cost(entry) + sum(work[i] for i in set(entry.inputs))
        work.append(min(total, _RECOMPUTE_BUDGET + 1))
        keeps_index = operation is RESHAPE or isinstance(operation, Snippet)
        follows = keeps_index and any(ends_program[i] and uses[i] == 1 for i in entry.inputs)
        ends_program.append(is_program or follows)
    return work, ends_program


def _is_costly(work: int, sites: set[Site]) -> bool:
    repeats = sum(site.reads for site in sites) - 1
    return work * repeats > _RECOMPUTE_BUDGET or any(
        len(site.path) > _MAX_NESTED_MOVEMENTS for site in sites
    )


def _can_take_epilogue(
    entries: Sequence[Kernel], index: int, sites: set[Site], groups_with_program: set[int]
) -> bool:
    """A shader runs one program, at its own output's index, and with its number of lanes."""
    (site, *others) = sites
    program, root = entries[index].operation, entries[site.group].dtype
    assert isinstance(program, ProgramSpec)
    would_repeat = program.packed_output and lanes_of(root) < lanes_of(entries[index].dtype)
    if others or site.path or site.group in groups_with_program or would_repeat:
        return False
    if program.workgroups:  # it writes to one buffer, and only a whole word can be written alone
        fits = root.itemsize <= 4 if program.packed_output else root.itemsize == 4
        if program.is_atomic or not fits:
            return False
    return all(entry.dtype.kind != "c" for entry in entries[index : site.group + 1])


def _sites_of_input(
    entries: Sequence[Kernel], index: int, slot: int, sites: set[Site]
) -> set[Site]:
    entry = entries[index]
    operation = entry.operation
    if isinstance(operation, ProgramSpec):
        is_last = slot == len(entry.inputs) - 1
        reads = (is_last and operation.reads_of_last_input) or operation.reads_per_element
    elif isinstance(operation, MovementSpec):
        source_size = max(largest(math.prod(entries[entry.inputs[slot]].shape)), 1)
        stretch = min(max(largest(math.prod(entry.shape)) // source_size, 1), _MAX_COUNTED_STRETCH)
        reads = max(operation.overlap, stretch)
    else:
        return sites
    return {Site(site.group, (*site.path, (index, slot)), site.reads * reads) for site in sites}


def _split_at_limits(entries: Sequence[Kernel], stored: set[int], device: DeviceInfo) -> None:
    """Store the largest operands of any entry whose shader would not fit the device."""
    vectors = [_uniform_vectors(entries, entry) for entry in entries]
    bindings = [_bindings(entry, device) for entry in entries]
    in_doubles = {index for index, entry in enumerate(entries) if _is_in_doubles(entries, entry)}
    members: list[set[int]] = []

    def underlying(index: int) -> int:
        while entries[index].operation is RESHAPE:
            index = entries[index].inputs[0]
        return index

    def fits(group: set[int]) -> bool:
        samplers = sum(bindings[i] for i in group & stored)
        size = len(group) + _SIZE_IN_DOUBLES * len((group & in_doubles) - stored)
        return (
            samplers <= device.max_samplers
            and size <= _MAX_GROUP_SIZE
            and samplers + sum(vectors[i] for i in group - stored) < device.max_uniform_vectors
        )

    for index, entry in enumerate(entries):
        operands = sorted({underlying(i) for i in entry.inputs}, key=lambda i: len(members[i]))
        fused = [i for i in operands if i not in stored and not _is_free(entries[i])]
        is_root = index in stored
        stored.discard(index)  # within its own shader it is computed, not sampled
        while True:
            group = {index}.union(*({i} if i in stored else members[i] for i in operands))
            if not fused or fits(group):
                break
            stored.add(fused.pop())
        if is_root:
            stored.add(index)
        members.append(group)


def _bindings(entry: Kernel, device: DeviceInfo) -> int:
    """A texture's layers share a sampler, but each of WebGPU's is a buffer."""
    nbytes, most = math.prod(entry.shape) * entry.dtype.itemsize, device.max_buffer_bytes
    return 1 if most is None or nbytes <= most else -(-nbytes // most)


def _is_free(entry: Kernel) -> bool:
    operation = entry.operation
    return operation is CONSTANT or (isinstance(operation, MovementSpec) and operation.cost == 0)


def _uniform_vectors(entries: Sequence[Kernel], entry: Kernel) -> int:
    """An upper bound: it counts a whole vector for each number."""
    operation = entry.operation
    if not isinstance(operation, MovementSpec | ProgramSpec):
        return int(operation is CONSTANT)
    declared = sum(describe_uniform(*uniform).numbers for uniform in operation.uniforms)
    if isinstance(operation, MovementSpec):
        shapes = [value for _, value in operation.shape_uniforms]
        return declared + sum(1 if isinstance(s, int) or len(s) <= 4 else len(s) for s in shapes)
    return declared + sum(1 + 3 * len(entries[i].shape) for i in entry.inputs) + len(entry.shape)
