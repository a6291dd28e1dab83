"""Branches and loops. Python runs them, so a condition from the GPU is read back."""

import itertools
from typing import Any

import numpy as np

import pykernels as pk

from ..tensors import held_dtype
from .registry import Body, Folding, Host, Value, on_gpu, one, operator


@operator("If", varies=True)
def branch(condition: Host, *, then_branch: Body, else_branch: Body) -> list[Value]:
    return (then_branch if one(condition) else else_branch).run()


@operator("Loop", folds=Folding.ANYWHERE, varies=True)
def loop(
    limit: Host = None, condition: Host = None, *state: Value, outputs: int, body: Body
) -> list[Value]:
    """Without a first condition, the body's own is ignored."""
    if limit is None and condition is None:
        raise ValueError("a Loop with neither a count nor a condition would never end")
    goes_on: Any = np.asarray(True if condition is None else condition)
    carried = list(state)
    histories: list[list[Value]] = [[] for _ in range(outputs - len(state))]
    for step in itertools.count() if limit is None else range(one(limit)):
        if condition is not None and not goes_on.item():
            break
        goes_on, *results = body.run(np.asarray(step, np.int64), goes_on, *carried)
        carried = results[: len(state)]
        for history, result in zip(histories, results[len(state) :], strict=False):
            history.append(on_gpu(result))
    stacks = (
        pk.stack(history) if history else pk.zeros(0, held_dtype(np.dtype(info.dtype)))
        for history, info in zip(histories, body.outputs[1 + len(state) :], strict=False)
    )
    return [*carried, *stacks]
