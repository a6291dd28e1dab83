"""Branches and loops. Python runs them, so a condition from the GPU is read back."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

import pykernels as pk

from ...ops.checks import to_axis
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


@operator("Scan", folds=Folding.ANYWHERE, varies=True)
def scan(
    *inputs: Value,
    opset: int,
    body: Body,
    num_scan_inputs: int,
    directions: Sequence[int] = (),
    scan_input_axes: Sequence[int] = (),
    scan_input_directions: Sequence[int] = (),
    scan_output_axes: Sequence[int] = (),
    scan_output_directions: Sequence[int] = (),
) -> list[Value]:
    if opset < 9:
        return _scan_batch(body, num_scan_inputs, directions, *inputs)
    if not 0 < num_scan_inputs <= len(inputs):
        raise ValueError(f"Scan cannot go through {num_scan_inputs} of its {len(inputs)} inputs")
    state = list(inputs[:-num_scan_inputs])
    scanned = [
        pk.moveaxis(on_gpu(x), to_axis("Scan", axis, x.ndim), 0)[::step]
        for x, axis, step in _ways(inputs[len(state) :], scan_input_axes, scan_input_directions)
    ]
    if len(lengths := {len(x) for x in scanned}) > 1:
        raise ValueError(f"Scan: the lengths of its inputs differ: {sorted(lengths)}")
    rows = []
    for time in range(count := lengths.pop()):
        results = body.run(*state, *(x[time] for x in scanned))
        pk.eval([x for x in results if isinstance(x, pk.Array)])  # all steps share one schedule
        state = results[: len(state)]
        rows.append(results[len(state) :])
    if not count:  # only a step can tell the shapes of the results
        blanks = (pk.zeros(x.shape[1:], x.dtype) for x in scanned)
        rows.append(body.run(*state, *blanks)[len(state) :])
    stacks = [pk.stack(list(map(on_gpu, column)))[:count] for column in zip(*rows, strict=True)]
    ways = _ways(stacks, scan_output_axes, scan_output_directions)
    return [*state, *(pk.moveaxis(x[::step], 0, axis) for x, axis, step in ways)]


def _scan_batch(
    body: Body, count: int, directions: Sequence[int], lengths: Value, *inputs: Value
) -> list[Value]:
    """In opset 8, everything has a batch axis first, and each row may have its own length."""
    states, longest, rows = len(inputs) - count, inputs[-1].shape[1], []
    ends = [longest] * len(inputs[-1]) if lengths is None else lengths.tolist()
    if len(ends) != len(inputs[-1]) or not all(0 <= end <= longest for end in ends):
        raise ValueError(f"Scan: the lengths {ends} do not suit the shape {inputs[-1].shape}")
    for row, end in enumerate(ends):
        given = [*(x[row, ...] for x in inputs[:states]), *(x[row, :end] for x in inputs[states:])]
        results = scan(
            *given, opset=9, body=body, num_scan_inputs=count, scan_input_directions=directions
        )
        padded = [
            pk.pad(x, [(0, longest - end), *[(0, 0)] * (x.ndim - 1)]) for x in results[states:]
        ]
        rows.append([*map(on_gpu, results[:states]), *padded])
    return [pk.stack(column) for column in zip(*rows, strict=True)]


def _ways(
    values: Sequence[Value], axes: Sequence[int], directions: Sequence[int]
) -> list[tuple[Value, int, int]]:
    """Each value, with the axis of its time and the step along that."""
    if any(len(given) not in (0, len(values)) for given in (axes, directions)):
        raise ValueError(f"Scan has {len(values)} values for {axes} and {directions}")
    steps = [-1 if backwards else 1 for backwards in directions or [0] * len(values)]
    return list(zip(values, axes or [0] * len(values), steps, strict=True))
