"""Records one pass of a loop on stand-ins, and folds the steps that vary into one Loop.

Steps that are the same in every pass stay outside it. Under pk.jit, or within another loop, it is
part of that recording; otherwise it is run at once.
"""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from ..backends.current import get_device, get_live_device
from ..backends.layout import Layout, choose_layout, count_texels, lanes_of
from ..dtypes import INT32, DType
from ..flags import current_settings
from ..graph.node import Node, holding
from ..primitives.compact import is_compact
from ..primitives.comparison import equal, select
from ..primitives.core import check_size
from ..primitives.staging import split_off
from ..primitives.unary import beneath_widening, cast, identity
from ..primitives.views import broadcast, narrow, reshape
from ..scopes import setting
from .draws import Step
from .evaluate import evaluate
from .loop import Loop, Stack
from .recording import Recorder, Slot, recorder
from .routine import Place, Routine

# From the pass's index and the carried values, to the next ones and a row for each stack.
OnePass = Callable[[Node, list[Node]], tuple[list[Node], list[Node]]]


def repeat(one_pass: OnePass, init: Sequence[Node], indices: range | None) -> list[Node]:
    """The last carried values, and then the stacks. No array is empty, and nor is `indices`.

    Without `indices`, it goes on until the last carried value, a bool, is false.
    """
    device = get_live_device()
    starts = _stored_plainly(init, lambda x: Node(identity, (x,), x.shape, x.dtype))
    if tracing := recorder.get():
        return _record(tracing, one_pass, starts, indices)[0]
    with contextlib.closing(tracing := Recorder(device)), setting(recorder, tracing):
        results, stored = _record(tracing, one_pass, starts, indices)
    buffers = tracing.finish([x.buffer for x in stored]).run([], [])
    for x, buffer in zip(stored, buffers, strict=True):
        x.store(buffer)
    return results


def _record(
    tracing: Recorder, one_pass: OnePass, starts: list[Node], indices: range | None
) -> tuple[list[Node], list[Node]]:
    """The results, and the nodes behind them that hold stand-ins for memory."""
    for x in starts:
        if not tracing.owns(x.buffer):
            x.buffer.check_usable(get_device().pool)
    (index,) = tracing.scalars_from(lambda: [0], 1, INT32)
    if indices:
        index.bounds = 0, len(indices) - 1
    own_number, first = index.values[0], len(tracing.steps)
    slots = [Slot(tracing, x.buffer.layout) for x in starts]
    given = [holding(slot, x.shape, x.dtype) for slot, x in zip(slots, starts, strict=True)]
    carried, rows = one_pass(index, given)

    def varying(steps: list[Step]) -> list[Step]:
        return split_off(steps, first, [*slots, own_number], lambda s: (*s.inputs, *_places(s)))

    def are_fresh(nodes: list[Node]) -> list[bool]:
        """A carried value needs memory of its own, which each pass writes."""
        written = {value for step in varying([*tracing.steps]) for value in step.outputs}
        buffers = [x.buffer for x in nodes]
        return [
            each in written and each not in buffers[:k]
            if k < len(slots)
            else each in {*written, *slots}
            for k, each in enumerate(buffers)
        ]

    def renewed(x: Node) -> Node:
        return Node(select, (broadcast(equal(index, index), shape=x.shape), x, x), x.shape, x.dtype)

    results = _stored_plainly([*carried, *map(beneath_widening, rows)], renewed, are_fresh)
    stacks = [_stack_for(x, len(indices or ())) for x in results[len(slots) :]]
    steps = varying(tracing.steps)
    made = {*slots, *(value for step in steps for value in step.outputs)}
    shared = list(dict.fromkeys(x for step in steps for x in step.inputs if x not in made))
    numbers = [*{n for step in steps for n in _places(step)} - {own_number}, own_number]
    steps = [_renumbered(step, numbers) for step in steps]
    body = Routine(get_device(), steps, [*slots, *shared], [x.buffer for x in results])
    loop: Any = Loop(get_device(), body, stacks, len(numbers), indices)
    outputs = [Slot(tracing, layout) for layout in loop.layouts]
    inputs = (*(x.buffer for x in starts), *shared)
    tracing.add(Step(loop, tuple(outputs), inputs, (*numbers[:-1], 0)))

    finals = [
        holding(outputs[k], x.shape, x.dtype) for k, x in zip(loop.finals, starts, strict=True)
    ]
    padded = [
        holding(slot, (len(indices or ()), stack.pitch * lanes_of(stack.dtype)), stack.dtype)
        for slot, stack in zip(outputs[len(outputs) - len(stacks) :], stacks, strict=True)
    ]
    return finals + list(map(_trimmed, padded, rows)), finals + padded


def _places(step: Step) -> list[Place]:
    return [number for number in step.numbers if type(number) is Place]


def _renumbered(step: Step, numbers: list[Place]) -> Step:
    own = (Place(numbers.index(n)) if type(n) is Place else n for n in step.numbers)
    return step._replace(numbers=tuple(own))


def _plain_layout(size: int, dtype: DType) -> Layout:
    return choose_layout(size, dtype, get_device().info, current_settings().WEBGL_MAX_TEXTURE_SIZE)


def _stored_plainly(
    nodes: Sequence[Node],
    copy: Callable[[Node], Node],
    are_usable: Callable[[list[Node]], list[bool]] = lambda nodes: [True] * len(nodes),
) -> list[Node]:
    """Each at its own width and in the usual layout, so that one pass can read another's."""
    nodes = [copy(x) if beneath_widening(x) is not x or is_compact(x) else x for x in nodes]
    evaluate(nodes)
    nodes = [
        x if is_usable and x.buffer.layout == _plain_layout(x.size, x.dtype) else copy(x)
        for x, is_usable in zip(nodes, are_usable(nodes), strict=True)
    ]
    evaluate(nodes)
    return nodes


def _stack_for(row: Node, count: int) -> Stack:
    """Rows are whole texels. A long one starts a row of the texture, so it is copied at once."""
    layout, pitch = row.buffer.layout, count_texels(int(row.size), row.dtype)
    if 0 < layout.width < pitch:
        pitch += -pitch % layout.width
    check_size((count, pitch * lanes_of(row.dtype)))
    return Stack(
        layout, _plain_layout(count * pitch * lanes_of(row.dtype), row.dtype), row.dtype, pitch
    )


def _trimmed(padded: Node, row: Node) -> Node:
    rows = reshape(narrow(padded, 1, 0, row.size), shape=(padded.shape[0], *row.shape))
    return cast(rows, row.dtype)
