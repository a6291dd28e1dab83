"""Runs a plan that keeps coming back several times faster than describing its graph again.

Its structure is written out as straight-line Python, which checks each node and then runs it.
"""

import functools
from collections.abc import Callable
from sys import getrefcount

from ..backends.current import get_live_device
from ..backends.layout import Layout
from ..backends.pool import Buffer
from ..graph.node import CONSTANT, DATA
from ..primitives.elementwise import Elementwise
from ..symbols.straight_line import Writer
from .plan import Plan
from .structure import Entry, Structure

_MOST_NODES = 64  # a longer graph costs more to write out than it is likely to save

# It is given the targets, and says whether they were the plan's, and so have been run.
Shortcut = Callable[..., bool | None]


@functools.lru_cache(maxsize=512)
def shortcut(structure: Structure, plan: Plan) -> Shortcut | None:
    """Nodes that were apart may later be one, which makes no difference to what is computed."""
    if len(structure) > _MOST_NODES or not plan.is_plain:
        return None
    if len(set(targets := structure[-1])) < len(targets):
        return None
    writer = _ShortcutWriter([Entry._make(fields) for fields in structure[:-1]], targets)
    writer.check_graph(plan)
    writer.run(plan)
    return writer.define(", ".join(f"n{position}" for position in targets), writer.statements)


def _unheld_references() -> int:
    """The count for a node that nothing but one tuple holds."""
    inputs = (object(),)
    return getrefcount(inputs[0])


class _ShortcutWriter(Writer):
    """The node at position k is called nk."""

    def __init__(self, entries: list[Entry], targets: tuple[int, ...]) -> None:
        super().__init__()
        self._entries, self._targets = entries, targets
        self.statements: list[str] = []

    def check_graph(self, plan: Plan) -> None:
        """Shapes and dtypes follow from those of the leaves."""
        found = set(self._targets)
        for position, entry in reversed(list(enumerate(self._entries))):
            node = f"n{position}"
            if isinstance(entry.operation, Layout):
                self._demand(
                    f"(b{position} := {node}.buffer) is not None",
                    f"b{position}.shelf.pool is {self.name(plan.pool)}",
                    f"b{position}.layout == {self.name(entry.operation)}",
                    f"({node}.operation is {self.name(DATA)}) is {entry.attributes}",
                )
            else:
                self._demand(f"{node}.operation is {self.name(entry.operation)}")
            if isinstance(entry.operation, Layout) or entry.operation is CONSTANT:
                shape, dtype = self.name(entry.shape), self.name(entry.dtype)
                self._demand(f"{node}.shape == {shape}", f"{node}.dtype is {dtype}")
            else:
                self._check_pending(node, entry, found)
            if entry.operation is CONSTANT and position in self._targets:
                self._demand(f"{node}.settings is {self.name(entry.settings)}")
        if not plan.leaves:  # then no buffer shows that the device is still there
            self._demand(f"{self.name(get_live_device)}().pool is {self.name(plan.pool)}")

    def _check_pending(self, node: str, entry: Entry, found: set[int]) -> None:
        self.statements.append(f"inputs = {node}.inputs")
        self._demand(
            f"{node}.buffer is None",
            f"{node}.settings is {self.name(entry.settings)}",
            f"{node}.was_fused is {entry.was_fused}",
        )
        if type(entry.operation) is not Elementwise:
            attributes = f"{node}.attributes == {self.name(entry.attributes)}"
            self._demand(attributes, f"len(inputs) == {len(entry.inputs)}")
        for slot, source in enumerate(entry.inputs):
            if source in found:
                self._demand(f"inputs[{slot}] is n{source}")
                continue
            if self._entries[source].inputs:
                uses = sum(each.inputs.count(source) for each in self._entries)
                count = f"{self.name(getrefcount)}(inputs[{slot}])"
                is_held = f"{count} > {_unheld_references() + uses - 1}"
                self._demand(f"({is_held}) is {self._entries[source].is_held}")
            self.statements.append(f"n{source} = inputs[{slot}]")
            found.add(source)

    def run(self, plan: Plan) -> None:
        """What `Plan.run` and its routine do, where nothing records or observes them."""
        routine = plan.routine
        nodes = "".join(f"n{position}, " for position in range(len(self._entries)))
        self._demand(f"(numbers := {self.name(plan.numbers)}(({nodes}))) is not None")
        memory = [f"b{position}" for position in plan.leaves]
        for k, (shelf, layout) in enumerate(routine.slots):
            self.statements.append(f"m{k} = " + self.fill("{}({}, {})", Buffer, shelf, layout))
            memory.append(f"m{k}")
        handles = "".join(f"{buffer}.handle, " for buffer in memory)
        self.statements += [
            f"{self.name(routine.in_javascript)}({handles}*numbers)",
            f"{self.name(routine.stats)}.draws += {len(routine.steps)}",
            *(f"n{at}.store({memory[routine.result_places[k]]})" for at, k in plan.stores),
            *(f"n{position}.was_fused = True" for position in plan.fused),
            "return True",
        ]

    def _demand(self, *tests: str) -> None:
        self.statements.append(f"if not ({' and '.join(tests)}): return")
