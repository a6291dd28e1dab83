"""Keeps the pending graph bounded, by evaluating it as it grows.

The values that a tape's gradient rules will read are then stored too, or each step back would
compute its whole stretch of the graph again. A rule is rehearsed on stand-ins to see what it reads.
"""

from collections.abc import Iterator
from contextvars import ContextVar

from ..graph.node import DATA, Node
from ..primitives import core, faults, roll, tape, views
from ..primitives.compact import is_compact, only_widens
from ..primitives.core import primitive_of
from ..primitives.tape import Record, Tape
from ..scopes import setting
from .evaluate import evaluate, shed_checks
from .recording import is_tracing

_ALIASES = (core.copy, faults.checked, views.reshape)
_VIEWS = set(map(primitive_of, (*_ALIASES, views.broadcast, views.strided_read, roll.roll)))
_is_rehearsing = ContextVar("is rehearsing", default=False)


def catch_up(node: Node) -> None:
    """Evaluate the inputs of a node whose pending work is overdue."""
    if _is_rehearsing.get():
        return
    # Storing a broadcast would waste memory, so the value beneath it is stored instead.
    sources = [
        n.inputs[0] if len(n.inputs) == 1 and n.inputs[0].size < n.size else n
        for n in _operands(node)
    ]
    evaluate([source for source in sources if _is_worth_storing(source)] + _pending_residuals())
    shed_checks([node])
    for each in (*node.inputs, node):
        if _is_worth_storing(each):
            each.count_as_fresh()


def settle(node: Node) -> None:
    """Evaluate the node itself."""
    if not _is_rehearsing.get():
        evaluate([node, *_pending_residuals()])


def _is_worth_storing(node: Node) -> bool:
    return bool(node.inputs) and not (is_compact(node) or (is_tracing() and only_widens(node)))


def _operands(node: Node) -> tuple[Node, ...]:
    return node.inputs[0].inputs if node.operation is primitive_of(core.part) else node.inputs


def _pending_residuals() -> list[Node]:
    found: list[Node] = []
    with setting(_is_rehearsing, True), tape.listening(()):
        for each in tape.unfinished.get():
            records, each.examined = each.records[each.examined :], len(each.records)
            found += (node for record in records for node in _read_by(record, each))
    return found


def _read_by(record: Record, owner: Tape) -> Iterator[Node]:
    is_pending = any(node.inputs for node in (*record.inputs, *record.outputs))
    if not (is_pending and record.is_pure and record.pullback):
        return
    stand_ins = [Node(DATA, (), node.shape, node.dtype) for node in record.outputs]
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
        while node.inputs and node.operation in _VIEWS:
            node.depth, node = 1, node.inputs[0]
        if _is_worth_storing(node):
            yield node
