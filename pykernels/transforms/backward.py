"""Plays a tape backwards."""

from collections.abc import Sequence

from ..graph.node import MAX_DEPTH, Node
from ..primitives import tape
from ..primitives.binary import add
from ..primitives.core import constant, copy
from ..primitives.tape import Tape
from ..schedule.backlog import catch_up


def fork(node: Node, hidden_from: Sequence[Tape] = ()) -> Node:
    """The same value as a new node, through which gradients flow on every other tape."""
    with tape.listening(each for each in tape.active() if each not in hidden_from):
        return copy(node)


def pull_back(
    recorded: Tape, seeds: Sequence[tuple[Node, Node]], sources: Sequence[Node], *, keep: bool
) -> list[Node]:
    """The gradients of `sources`, from those of some results.

    Unless the tape is kept, it is emptied on the way, which frees each value after its last use.
    """
    gradients: dict[Node, Node] = {}

    def accumulate(node: Node, gradient: Node) -> None:
        gradients[node] = add(gradients[node], gradient) if node in gradients else gradient
        if gradients[node].depth > MAX_DEPTH:
            catch_up(gradients[node])

    def gradient_of(node: Node) -> Node:
        return gradients.get(node) or constant(0, node.shape, node.dtype)

    for node, seed in seeds:
        if node in recorded.tracked:
            accumulate(node, seed)
    records = recorded.records.copy() if keep else recorded.records
    while records:
        record = records.pop()
        if any(node in gradients for node in record.outputs):
            if record.pullback is None:
                raise NotImplementedError(
                    f"{record.name} has no gradient rule; give it one with pk.custom_vjp, or "
                    "pass its inputs through pk.stop_gradient"
                )
            positions = recorded.positions_tracked(record)
            found = record.pullback([gradient_of(node) for node in record.outputs], positions)
            for position, gradient in zip(positions, found, strict=True):
                if gradient is not None:
                    _check_gradient(record.name, record.inputs[position], gradient)
                    accumulate(record.inputs[position], gradient)
        for node in record.outputs:
            gradients.pop(node, None)
        if not keep:
            recorded.tracked.difference_update(record.outputs)
    return [gradient_of(node) for node in sources]


def _check_gradient(name: str, node: Node, gradient: Node) -> None:
    if (gradient.shape, gradient.dtype) != (node.shape, node.dtype):
        raise ValueError(
            f"the gradient rule of {name} gave {gradient.dtype} of shape {gradient.shape} for an "
            f"input that is {node.dtype} of shape {node.shape}"
        )
