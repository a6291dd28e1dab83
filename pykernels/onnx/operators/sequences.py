"""Sequences of tensors. Those that make one are never folded, so that a constant is a tensor."""

import numpy as np

import pykernels as pk

from ...ops.checks import to_axis
from . import shapes
from .registry import SMALL, Body, Folding, Host, Tensors, Value, on_gpu, one, operator


@operator("SequenceEmpty", varies=True)
def empty(*, dtype: int = 1) -> Tensors:
    """Each tensor that joins it brings its dtype."""
    return Tensors([])


@operator("SequenceConstruct", folds=Folding.ANYWHERE, varies=True)
def construct(first: Value, *others: Value) -> Tensors:
    return Tensors([first, *others])


@operator("SequenceLength", folds=Folding.ANYWHERE)
def length(sequence: Tensors) -> Value:
    return np.array(len(sequence.tensors), np.int64)


@operator("SequenceAt", folds=Folding.ANYWHERE)
def element(sequence: Tensors, position: Host) -> Value:
    return sequence.tensors[_place(sequence, position)]


@operator("SequenceInsert", folds=Folding.ANYWHERE)
def insert(sequence: Tensors, x: Value, position: Host = None) -> Tensors:
    tensors = sequence.tensors
    place = len(tensors) if position is None else _place(sequence, position, past_end=1)
    return Tensors([*tensors[:place], x, *tensors[place:]])


@operator("SequenceErase", folds=Folding.ANYWHERE)
def erase(sequence: Tensors, position: Host = None) -> Tensors:
    place = _place(sequence, -1 if position is None else position)
    return Tensors([*sequence.tensors[:place], *sequence.tensors[place + 1 :]])


def _place(sequence: Tensors, position: Host, past_end: int = 0) -> int:
    place, count = int(one(position)), len(sequence.tensors)
    if not -count <= place < count + past_end:
        raise IndexError(f"position {place} is out of bounds for a sequence of {count} tensors")
    return place + count if place < 0 else place


@operator("SplitToSequence", folds=Folding.ALWAYS, varies=True)
def split(x: Value, sizes: Host = None, *, axis: int = 0, keepdims: int = 1) -> Tensors:
    axis = to_axis("SplitToSequence", axis, x.ndim)
    if isinstance(sizes, list):
        return Tensors(shapes.split(x, sizes, outputs=max(len(sizes), 1), axis=axis)[: len(sizes)])
    if (step := 1 if sizes is None else sizes) < 1:
        raise ValueError(f"SplitToSequence: a part cannot have the size {step}")
    starts, keeps = range(0, x.shape[axis], step), keepdims or sizes is not None
    before = (slice(None),) * axis
    return Tensors([x[(*before, slice(n, n + step) if keeps else n, ...)] for n in starts])


@operator("ConcatFromSequence", folds=Folding.ANYWHERE)
def join(sequence: Tensors, *, axis: int, new_axis: int = 0) -> Value:
    if not (parts := list(sequence.tensors)):
        raise ValueError("ConcatFromSequence: the sequence is empty")
    stays = all(isinstance(part, np.ndarray) and part.size <= SMALL for part in parts)
    xp, parts = (np, parts) if stays else (pk, list(map(on_gpu, parts)))
    return xp.stack(parts, axis=axis) if new_axis else shapes.concatenate(*parts, xp=xp, axis=axis)


@operator("SequenceMap", folds=Folding.ANYWHERE, varies=True)
def map_over(first: Tensors, *others: Value, body: Body) -> list[Tensors]:
    """An input that is a tensor is given to every run."""
    count = len(first.tensors)
    columns = [x.tensors if isinstance(x, Tensors) else [x] * count for x in (first, *others)]
    if any(len(column) != count for column in columns):
        raise ValueError(f"SequenceMap: the lengths differ: {list(map(len, columns))}")
    runs = [body.run(*row) for row in zip(*columns, strict=True)]
    return [Tensors([run[k] for run in runs]) for k in range(len(body.outputs))]
