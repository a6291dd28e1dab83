"""A linear system with constant coefficients, run along the last axis as a parallel scan.

At each sample, `y = state @ C + x @ D` and then `state = state @ A + x @ B`. A sample is one
number, or the two `parts` of a complex one. The matrices arrive as a table of their products, with
a row for the system and one for its transpose, which run backwards gives the gradient.
"""

import functools
from typing import Any, NamedTuple

from ..graph.node import Node
from .batching import define_batching
from .core import Result, constant, define_gradient_by_position, primitive
from .views import flip, reshape


class TableLayout(NamedTuple):
    """Where each matrix starts in a row of the table. They are listed in the order of their places.

    A signal is cut into blocks. Blocks are gathered in groups, those in larger groups, and so on.
    """

    states: int  # a multiple of 4

    @property
    def block(self) -> int:
        return max(64, 4 * self.states)

    @property
    def group(self) -> int:
        return 16 if self.states <= 8 else 4

    @property
    def response(self) -> int:
        """(block, 4): from a block's inputs to its last four outputs."""
        return 0

    @property
    def release(self) -> int:
        """(block / 4, states, 4): from a block's state to its outputs, the last four first."""
        return 4 * self.block

    @property
    def intake(self) -> int:
        """(block, states): from a block's inputs to the state after it."""
        return self.release + self.block * self.states

    @property
    def leftover(self) -> int:
        """(states, states): across the samples that follow the last whole block."""
        return self.intake + self.block * self.states

    def powers(self, level: int) -> int:
        """(group + 1, states, states): across a group's members, from all of them down to none."""
        return self.leftover + (1 + level * (self.group + 1)) * self.states**2


@primitive()
def filtered(x: Node, start: Node, table: Node, *, parts: int, may_overflow: bool) -> Result:
    """The outputs. `start` has a state for each row of `x`."""
    return x.shape, x.dtype


@primitive()
def final_state(x: Node, start: Node, table: Node, *, parts: int, may_overflow: bool) -> Result:
    """The state after the last sample."""
    return start.shape, x.dtype


def _backwards(x: Node, parts: int) -> Node:
    samples = reshape(x, shape=(x.size // x.shape[-1], x.shape[-1] // parts, parts))
    return reshape(flip(samples, 1), shape=x.shape)


def _gradient(
    is_final: bool, position: int, dy: Node, y: Node, *inputs: Node, **system: Any
) -> Node:
    """The table is never differentiated, since it comes from the host."""
    signal, state = (constant(0, each.shape, each.dtype) for each in inputs[:2])
    signal, state = (signal, dy) if is_final else (_backwards(dy, system["parts"]), state)
    transposed = signal, state, flip(inputs[2], 0)
    if position == 1:
        return final_state(*transposed, **system)
    return _backwards(filtered(*transposed, **system), system["parts"])


define_gradient_by_position(filtered, functools.partial(_gradient, False))
define_gradient_by_position(final_state, functools.partial(_gradient, True))
define_batching(
    lambda call, x, start, table, **_: call.again(*call.stacked(x, start), table),
    filtered,
    final_state,
)
