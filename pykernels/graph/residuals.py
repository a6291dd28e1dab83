"""Finds the values that a tape's gradient rules will read.

When a long graph is evaluated early these are stored too, or each step back would compute its
whole stretch of the graph again. A rule is rehearsed on stand-ins to see what it reads.
"""

from collections.abc import Iterator

from ..glsl.group import RESHAPE
from ..glsl.movement import MovementSpec
from . import tape
from .node import Node
from .tape import Record, Tape

is_rehearsing = False  # while it is, nothing may be evaluated


def pending_residuals() -> list[Node]:
    global is_rehearsing
    found: list[Node] = []
    is_rehearsing = True
    try:
        with tape.listening(()):
            for each in tape.unfinished:
                records, each.examined = each.records[each.examined :], len(each.records)
                found += (node for record in records for node in _read_by(record, each))
    finally:
        is_rehearsing = False
    return found


def _read_by(record: Record, owner: Tape) -> Iterator[Node]:
    is_pending = any(node.inputs for node in (*record.inputs, *record.outputs))
    if not (is_pending and record.is_pure and record.pullback):
        return
    stand_ins = [Node(RESHAPE, (), node.shape, node.dtype) for node in record.outputs]
    try:
        seen = set(filter(None, record.pullback(stand_ins, owner.positions_tracked(record))))
    except NotImplementedError:  # which matters only if a gradient gets this far
        return
    unvisited = list(seen)
    while unvisited:
        node = unvisited.pop()
        if node.serial >= stand_ins[0].serial:
            unvisited += set(node.inputs) - seen
            seen.update(node.inputs)
            continue
        while node.inputs and _is_view(node):
            node.depth, node = 1, node.inputs[0]
        if node.inputs:
            yield node


def _is_view(node: Node) -> bool:
    operation = node.operation
    return operation is RESHAPE or (isinstance(operation, MovementSpec) and operation.is_view)
