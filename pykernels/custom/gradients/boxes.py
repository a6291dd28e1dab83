"""Gathers a gradient where an element's reads fall in a box: a small array, or a stencil's window.

Each place in a box is a slot. A fragment runs some elements backwards, and adds up a window of
their slots: as many as it can write. Then each element of the gradient gathers the slots that
stand for it.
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
from .flow import Deposit, Flow
from .launch import LARGEST_SCRATCH, Launch, four, make_program, types_of
from .modes import with_deposits
from .reach import Reach, Span
from .writing import element_function, with_definitions

_ENOUGH_FRAGMENTS = 2**17  # to keep a GPU busy; past that, each takes several elements
_SPARSEST = 4  # slots in a box, for each in the two that it replaces


class Side(NamedTuple):
    """`extent` indices from `low` on, counted from the coordinate along `axis` if there is one."""

    low: int
    extent: int
    axis: int | None = None
    period: int = 0


class Box(NamedTuple):
    array: str
    sides: tuple[Side, ...]
    sites: frozenset[int]  # the reads that fall in it

    @property
    def slots(self) -> int:
        return math.prod(side.extent for side in self.sides)

    @property
    def axes(self) -> Shape:
        """Elements that differ only along the grid's other axes share their slots."""
        return tuple(sorted(side.axis for side in self.sides if side.axis is not None))


class _Form(NamedTuple):
    """As much of a box as a shader depends on."""

    sites: frozenset[int]
    sides: tuple[tuple[int, int | None, bool], ...]  # those with a choice: position, axis, wrapping


def boxes_of(array: str, shape: Shape, grid: Shape, reads: dict[int, Reach]) -> list[Box]:
    """Reads that follow the same coordinates share a box, unless it would be mostly empty."""
    boxes: list[Box] = []
    for site, reach in reads.items():
        sides: list[Side] = []
        for span, size in zip(reach.spans, shape, strict=True):
            sides.append(_side(span, size, grid, [side.axis for side in sides]))
        own = Box(array, tuple(sides), frozenset([site]))
        for k, other in enumerate(boxes):
            if all(a.axis == b.axis for a, b in zip(sides, other.sides, strict=True)):
                both = Box(array, tuple(map(_hull, sides, other.sides)), own.sites | other.sites)
                if both.slots <= _SPARSEST * (own.slots + other.slots):
                    boxes[k] = both
                    break
        else:
            boxes.append(own)
    return boxes


def _side(span: Span, size: int, grid: Shape, taken: list[int | None]) -> Side:
    low = min(max(span.low, 0), size - 1)
    fixed = Side(low, min(max(span.high, low), size - 1) - low + 1)
    if span.offsets is None or span.offsets.axis in taken:
        return fixed
    axis, low, high, period = span.offsets
    is_sound = not period or period == size >= grid[axis]
    return (
        Side(low, max(high - low + 1, 1), axis, period)
        if is_sound and high - low + 1 < fixed.extent
        else fixed
    )


def _hull(*sides: Side) -> Side:
    low, period = min(side.low for side in sides), max(side.period for side in sides)
    extent = max(side.low + side.extent for side in sides) - low
    return Side(low, min(extent, period or extent), sides[0].axis, period)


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
    code = _summing(launch.flow, tuple(forms), boxes[0].axes, type, width, lanes, is_plain)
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
def _summing(
    flow: Flow,
    forms: tuple[_Form, ...],
    axes: Shape,
    type: str,
    width: int,
    lanes: int,
    is_plain: bool,
) -> str:
    """It is plain if each box has one slot and all fit in a window, which stays in registers."""

    def deposit(step: Deposit, indices: list[str], amount: str) -> str:
        number = next(k for k, form in enumerate(forms) if step.site in form.sites)
        if is_plain:
            return f"pk_sums[{number}] += {amount};"
        at = start = sum(1 + 3 * len(form.sides) for form in forms[:number])
        slot = ""
        for position, axis, wraps in forms[number].sides:
            offset = f"{indices[position]}{f' - c{axis}' * (axis is not None)} - pk_box[{at + 1}]"
            offset = f"pk_wrap({offset}, pk_box[{at + 3}])" if wraps else offset
            slot = f"({slot}) * pk_box[{at + 2}] + {offset}" if slot else offset
            at += 3
        return f"pk_deposit(pk_box[{start}] + {slot or 0}, {amount});"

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
    sections = declared, add * (not is_plain), element_function(flow, deposit), main
    return with_definitions("\n\n".join(filter(None, sections)), flow)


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
