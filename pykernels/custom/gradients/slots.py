"""Gathers a gradient where an element's reads fall in a box, each place of which is a slot.

A fragment runs some elements backwards, and adds up a window of their slots: as many as it can
write. Then each element of the gradient gathers the slots that stand for it.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...backends.current import get_device
from ...dtypes import DType, Shape
from ...glsl import addressing
from ...glsl.program import freeze_program
from ...glsl.source import function, lines
from ...glsl.types import SCALAR_TYPE, TEXEL_TYPE
from ...graph.node import Node
from ...primitives.concat import concatenate
from ...primitives.reduction import SUM, reduce
from ...primitives.views import narrow, reshape
from ..launching import launch_program
from ..translator.number_types import dtype_of
from .boxes import Box, Side
from .flow import Deposit, Flow
from .launch import LARGEST_SCRATCH, Launch, four, make_program, types_of
from .modes import with_deposits
from .writing import element_function, with_definitions

_ENOUGH_FRAGMENTS = 2**17  # to keep a GPU busy; past that, each takes several elements


class _Form(NamedTuple):
    """As much of a box as a shader depends on."""

    sites: frozenset[int]
    sides: tuple[tuple[int, int | None, bool], ...]  # those with a choice: position, axis, wrapping


class _Window(NamedTuple):
    """The slots that one fragment sums."""

    type: str
    width: int
    lanes: int  # of each output
    is_plain: bool  # each box has one slot and all fit, so they stay in registers
    is_one_of_many: bool


def widest_window() -> int:
    return 4 * get_device().info.max_render_targets


def gather(launch: Launch, boxes: Sequence[Box]) -> Iterator[tuple[str, Node]]:
    """Terms of each array's gradient, from boxes with the same axes and type."""
    boxes = sorted(boxes, key=lambda box: box.slots > 1)
    rows = math.prod(launch.call.grid[axis] for axis in boxes[0].axes)
    slots = sum(box.slots for box in boxes)
    room = max(LARGEST_SCRATCH // rows // 4 * 4, 4)
    width = (
        slots if 4 * slots <= widest_window() else min(slots + -slots % 4, widest_window(), room)
    )
    batch = max(room // width, 1) * width
    for first in range(0, slots, batch):
        sums = _sums(launch, boxes, rows, width, first, -(-min(batch, slots - first) // width))
        base = -first
        for box in boxes:
            if base < batch and base + box.slots > 0:
                yield (
                    box.array,
                    _fold(sums, box, base, launch.inputs[box.array].shape, launch.call.grid),
                )
            base += box.slots


def _sums(
    launch: Launch, boxes: Sequence[Box], rows: int, width: int, first: int, windows: int
) -> Node:
    """Of shape (windows, rows, width), for the slots from `first` on."""
    shared, type = launch.elements // rows, launch.flow.inputs[boxes[0].array]
    turns = min(max(launch.elements * windows // _ENOUGH_FRAGMENTS, 1), shared)
    chunks, lanes = -(-shared // turns), 1 if 4 * width <= widest_window() else 4
    forms, numbers, base = [], [], -first
    for box in boxes:
        chosen = [(k, side) for k, side in _in_order(box) if side.extent > 1]
        forms.append(_Form(box.sites, tuple((k, x.axis, x.period > 0) for k, x in chosen)))
        numbers += [base, *(n for _, side in chosen for n in (side.low, side.extent, side.period))]
        base += box.slots
    is_plain = base + first == len(boxes) <= width
    window = _Window(type, width, lanes, is_plain, is_one_of_many=base + first > width)
    code = _summing(launch.flow, tuple(forms), boxes[0].axes, window)
    outputs = {f"Sums{k}": dtype_of(type) for k in range(width // lanes)}
    shape = (windows, chunks, rows, lanes)
    program = make_program(code, shape, outputs, launch.passes * turns / lanes)
    program.packed_output = lanes > 1
    parts = launch.run(program, {"pk_box": tuple(numbers), "pk_shared": shared})
    joined = concatenate(*parts, axis=3) if len(parts) > 1 else parts[0]
    if chunks > 1:
        joined = reduce(joined, reducer=SUM, axes=(1,))
    return reshape(joined, shape=(windows, rows, width))


def _in_order(box: Box) -> list[tuple[int, Side]]:
    """The sides that follow a coordinate change slowest from slot to slot."""
    return sorted(enumerate(box.sides), key=lambda pair: pair[1].axis is None)


@functools.lru_cache(maxsize=256)
def _summing(flow: Flow, forms: tuple[_Form, ...], axes: Shape, window: _Window) -> str:
    type, width, lanes, is_plain, is_one_of_many = window

    def number_of(step: Deposit) -> int:
        return next(k for k, form in enumerate(forms) if step.site in form.sites)

    def deposit(step: Deposit, indices: list[str], amount: str) -> str:
        if is_plain:
            return f"pk_sums[{number_of(step)}] += {amount};"
        slot, _ = _slots(forms, number_of(step), dict(enumerate(indices)))
        return f"pk_deposit({slot}, {amount});"

    def is_wanted(step: Deposit, indices: dict[int, str]) -> str:
        slot, count = _slots(forms, number_of(step), indices)
        return f"uint({slot} + {count} - 1 - pk_firstSlot) < uint({count} + {width - 1})"

    flow = with_deposits(flow, frozenset().union(*(form.sites for form in forms)))
    others = [axis for axis in range(flow.rank) if axis not in axes]
    run = lines(
        f"int kept = row, other = {'turn' if others else 0};",
        *(f"int c{axis} = splitOff(kept, pk_grid[{axis}]);" for axis in axes[:0:-1]),
        *(f"int c{axis} = splitOff(other, pk_grid[{axis}]);" for axis in others[:0:-1]),
        *(
            f"int c{group[0]} = {rest};"
            for group, rest in ((axes, "kept"), (others, "other"))
            if group
        ),
        f"pk_run({addressing.ravel([f'c{axis}' for axis in range(flow.rank)], 'pk_grid')});",
    )
    if others:
        run = function("for (int turn = chunk; turn < pk_shared; turn += outShape[1])", run)
    sums = [f"pk_sums[{slot}]" for slot in range(width)]
    fours = [four(TEXEL_TYPE[dtype_of(type)], "pk_sums", k) for k in range(0, width, 4)]
    main = function(
        "void main()",
        f"int window = getOutputIndex(){' >> 2' * (lanes > 1)};",
        "int row = splitOff(window, outShape[2]), chunk = splitOff(window, outShape[1]);",
        f"pk_firstSlot = window * {width};",
        *(f"{each} = {type}(0);" for each in sums),
        run,
        *(f"setSums{k}({value});" for k, value in enumerate(fours if lanes > 1 else sums)),
    )
    add = function(
        f"void pk_deposit(int slot, {type} amount)",
        f"slot -= pk_firstSlot;\nif (uint(slot) < {width}u) pk_sums[slot] += amount;",
    )
    declared = f"{type} pk_sums[{width}];\nint pk_firstSlot;"
    backward = element_function(flow, deposit, is_wanted if is_one_of_many else None)
    sections = declared, add * (not is_plain), backward, main
    return with_definitions("\n\n".join(filter(None, sections)), flow)


def _slots(forms: Sequence[_Form], number: int, indices: dict[int, str]) -> tuple[str, str]:
    """GLSL for the first slot of a box that a deposit with these indices can take, and how many."""
    start = sum(1 + 3 * len(form.sides) for form in forms[:number])
    slot = "0"
    unknown: list[str] = []  # the extents of the sides whose indices are not known
    for k, (position, axis, wraps) in enumerate(forms[number].sides):
        low, extent, period = (f"pk_box[{start + 3 * k + part}]" for part in (1, 2, 3))
        slot = f"({slot}) * {extent}" if k else slot
        if unknown or position not in indices:
            unknown.append(extent)
            continue
        offset = f"{indices[position]}{f' - c{axis}' * (axis is not None)} - {low}"
        slot = f"{slot} + " * bool(k) + (f"pk_wrap({offset}, {period})" if wraps else offset)
    return f"pk_box[{start}] + {slot}", " * ".join(unknown) or "1"


def _fold(sums: Node, box: Box, base: int, shape: Shape, grid: Shape) -> Node:
    """The gradient from the slots that `sums` has of a box, whose first would be slot `base`."""
    windows, _, width = sums.shape
    is_own = shape == tuple(grid[axis] for axis in box.axes) and box.sides == tuple(
        Side(0, 1, axis) for axis in box.axes
    )
    if is_own or not shape:
        window, slot = divmod(base, width)
        return reshape(narrow(narrow(sums, 0, window, 1), 2, slot, 1), shape=shape)
    inner = math.prod(side.extent for side in box.sides if side.axis is None)
    end = min(windows * width - base, box.slots)
    ints = {
        "slots": (base, inner, max(-base, 0) // inner, -(-end // inner)),
        "low": tuple(side.low for side in box.sides),
        "extent": tuple(side.extent for side in box.sides),
        "period": tuple(side.period for side in box.sides),
        "grid": grid or (1,),
    }
    code = _folding(tuple((side.axis, side.period > 0) for side in box.sides), sums.dtype)
    program = make_program(code, shape, {"Output": sums.dtype}, end / inner)
    program.variable_names, program.input_dtypes = ("Sums",), {"Sums": sums.dtype}
    program.uniforms, program.reads_per_element = types_of(ints), 1
    return launch_program(freeze_program(program)._replace(name="fold slots"), [sums], ints)[0]


@functools.lru_cache(maxsize=256)
def _folding(sides: tuple[tuple[int | None, bool], ...], dtype: DType) -> str:
    """`slots` has the box's first, how many share each offset, and the range of offsets."""
    fixed, moving = ["int inner = 0;\nbool isInside = true;"], []
    for k, (axis, wraps) in enumerate(sides):
        index = f"c{k} - low[{k}]"
        if axis is None:
            fixed.append(f"isInside = all(bvec2(isInside, uint({index}) < uint(extent[{k}])));")
            fixed.append(f"inner = inner * extent[{k}] + {index};")
        else:
            index += f" - splitOff(rest, extent[{k}])"
            moving.append(
                f"int from{axis} = {f'pk_wrap({index}, period[{k}])' if wraps else index};"
            )
    axes = sorted(axis for axis, _ in sides if axis is not None)
    row = functools.reduce(lambda outer, axis: f"({outer}) * grid[{axis}] + from{axis}", axes, "0")
    tests = "".join(f" && uint(from{axis}) < uint(grid[{axis}])" for axis in axes)
    take = function(
        f"if (isInside && uint(window) < uint(SumsShape[0] * SumsShape[2]){tests})",
        "int slot = splitOff(window, SumsShape[2]);",
        f"total += getSums(window, {row}, slot);",
    )
    main = function(
        "void main()",
        addressing.unravel("getOutputIndex()", "outShape", len(sides)),
        *fixed,
        f"{SCALAR_TYPE[dtype]} total = 0.0;",
        function(
            "for (int offset = slots[2]; offset < slots[3]; offset++)",
            "int rest = offset, window = slots[0] + offset * slots[1] + inner;",
            *reversed(moving),
            take,
        ),
        "setOutput(total);",
    )
    return with_definitions(main)
