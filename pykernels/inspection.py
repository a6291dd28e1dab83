"""Controlling when work runs, and seeing what runs."""

from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from .backends.current import get_device
from .backends.info import DeviceInfo
from .backends.stats import Stats
from .dtypes import Shape
from .graph.faults import Check
from .graph.node import Node
from .ops.array import Array
from .primitives.compact import is_compact
from .primitives.elementwise import Elementwise
from .schedule.draws import Draw, describe_work
from .schedule.evaluate import evaluate, evaluate_one, pending_draws

# A host that reports the faults which nobody reads is given the checks behind what `eval` computes.
on_unread: ContextVar[Callable[[frozenset[Check]], None] | None] = ContextVar(
    "on_unread", default=None
)


@dataclass(frozen=True)
class ExplainedDraw:
    """One shader: the operations fused into it, the shape that it writes, and its source.

    `emulated` names the 64-bit dtype that it works on in software, if any. The source then has
    types such as `double`, which become 32-bit words before a driver sees them.
    """

    operations: tuple[str, ...]
    shape: Shape
    glsl: str
    emulated: str | None


@dataclass(frozen=True, repr=False)
class Explanation:
    """The draws that would compute some arrays. Printing it shows their GLSL."""

    draws: tuple[ExplainedDraw, ...]

    def __repr__(self) -> str:
        sections = [
            f"// Draw {number} of {len(self.draws)}, shape {draw.shape}: "
            f"{describe_work(draw.operations, draw.emulated)}\n{draw.glsl}"
            for number, draw in enumerate(self.draws, 1)
        ]
        return "\n".join(sections) or "// Nothing to draw: the value is already on the GPU."


def eval(*arrays: Any) -> None:
    """Submit the work that arrays are waiting for, without waiting for it or reading anything.

    The arrays may be inside lists, tuples and dicts.
    """
    if len(arrays) == 1 and type(arrays[0]) is Array:
        node = arrays[0]._node
        if type(node.operation) is Elementwise or not is_compact(node):  # the first is quicker
            evaluate_one(node)
        if node.checks:
            _leave_unread([node])
    else:
        evaluate(nodes := list(_nodes_in("eval", arrays)))
        _leave_unread(nodes)


def explain(*arrays: Any) -> Explanation:
    """The draws that `pk.eval(*arrays)` would make now. It runs and compiles nothing."""
    draws = pending_draws(_nodes_in("explain", arrays))
    return Explanation(tuple(map(_explained, draws)))


def stats() -> Stats:
    """A snapshot of the counts of draws, compilations, transfers and textures."""
    return get_device().snapshot()


def device_info() -> DeviceInfo:
    """The GPU's name and limits."""
    return get_device().info


def _leave_unread(nodes: list[Node]) -> None:
    if note := on_unread.get():
        for node in nodes:
            note(node.checks)


def _explained(draw: Draw) -> ExplainedDraw:
    source = draw.compiled.source
    return ExplainedDraw(draw.operations, draw.shape, source.readable_text, source.emulated)


def _nodes_in(operation: str, items: Any) -> Iterator[Node]:
    for item in items:
        if isinstance(item, Array):
            if not is_compact(node := item._node):
                yield node
        elif isinstance(item, list | tuple | Mapping):
            yield from _nodes_in(operation, item.values() if isinstance(item, Mapping) else item)
        else:
            raise TypeError(f"{operation} takes Arrays, or containers of them, not {type(item)}")
