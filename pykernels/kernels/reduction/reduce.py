"""Reduces any axes in a few passes, each with enough fragments to fill a GPU and a short loop."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from ...dtypes import Shape
from ...flags import current_settings
from ...glsl.program import Program, ProgramSpec
from ...graph.node import Node
from ...primitives.reduction import PROD, REDUCE, WIDE_PROD, Reducer, reduced_shape
from ...symbols.sizes import is_multiple, largest, typical
from ..build import launch_all, lowers, specialize
from ..tuned import reduction as teams
from .products import last_product
from .programs import ReduceColumns, ReduceElements, ReduceRows, ReduceUnalignedColumns
from .reducers import Combiner, combiner_for

# Loops are short for accuracy as well as for speed: a float sum's error grows with their length.
_MAX_STEPS = 256
_MAX_SCALAR_STEPS = 64
_MIN_STEPS = 16
_PARTIAL_RESULTS = 16384  # enough fragments to fill a GPU
_SHORT_ROW = 4


class _Fold(NamedTuple):
    """(outer, length, inner) becomes (outer, parts, inner)."""

    kind: type[Program]
    outer: int
    length: int
    inner: int
    parts: int


@lowers(REDUCE)
def _reduce(x: Node, *, reducer: Reducer, axes: Shape, keepdims: bool) -> Node:
    shape = reduced_shape(x.shape, axes, keepdims)
    if reducer is WIDE_PROD and x.dtype.kind == "c":
        return last_product(x, axes, shape) if x.size else reduce_in_passes(x, PROD, axes, shape)
    return reduce_in_passes(x, reducer, axes, shape)


def reduce_in_passes(x: Node, reducer: Reducer, axes: Shape, shape: Shape, *divisor: Node) -> Node:
    combiner, nodes = combiner_for(reducer, x.dtype), [x]
    may_pack = current_settings().WEBGL_PACK and x.dtype.itemsize <= 4
    runs = list(_runs(x.shape, axes))
    is_one_run = may_pack and len(runs) == 1
    passes = teams.passes_in_teams(combiner, runs[0], shape) if is_one_run else None
    passes = passes or _passes(combiner, runs, shape, may_pack)
    *earlier, (last, last_sizes) = passes
    for program, sizes in earlier:
        nodes = launch_all(program, nodes, sizes)
    return launch_all(last, [*nodes, *divisor], last_sizes)[0]


def _passes(
    combiner: Combiner, runs: list[tuple[int, int, int]], shape: Shape, is_packed: bool
) -> Iterator[tuple[ProgramSpec, dict[str, int]]]:
    folds = [fold for run in runs for fold in _folds(*run, is_packed)]
    for number, (kind, outer, length, inner, parts) in enumerate(folds, 1):
        is_last = number == len(folds)
        own = shape if is_last else (outer, parts, inner)
        program = specialize(kind, combiner, own, number == 1, is_last)
        yield program, {"count": length, "parts": parts, "inner": inner}


def _runs(shape: Shape, axes: Shape) -> Iterator[tuple[int, int, int]]:
    """(outer, length, inner) for each run of adjacent axes. The longest shrinks the array most."""
    marked = [(axis in axes, size) for axis, size in enumerate(shape) if size != 1]
    sizes: list[int] = []
    reduced = []
    for is_reduced, run in itertools.groupby(marked, key=lambda pair: pair[0]):
        if is_reduced:
            reduced.append(len(sizes))
        sizes.append(math.prod(size for _, size in run))
    if not reduced or 0 in shape:
        results = math.prod(reduced_shape(shape, axes, False))
        yield (results, 0, 1) if 0 in shape else (1, 1, results)
        return
    for place in sorted(reduced, key=lambda k: largest(sizes[k]), reverse=True):
        yield math.prod(sizes[:place]), sizes[place], math.prod(sizes[place + 1 :])
        sizes[place] = 1


def _folds(outer: int, length: int, inner: int, is_packed: bool) -> Iterator[_Fold]:
    last_kind, last_length = _last_pass(outer, inner, is_packed)
    while (longest := largest(length)) > last_length:
        wanted = min(_PARTIAL_RESULTS // typical(outer * inner), longest // _MIN_STEPS)
        needed = -(-longest // (_MAX_STEPS if is_packed else _MAX_SCALAR_STEPS))
        parts = max(needed, min(wanted, last_length) if needed <= last_length else wanted)
        while not is_multiple(parts * inner, 4):  # so that the outputs fill whole texels
            parts += 1
        is_aligned = inner == 1 or outer == 1 or is_multiple(length * inner, 4)
        kind = ReduceColumns if is_aligned else ReduceUnalignedColumns
        yield _Fold(kind if is_packed else ReduceElements, outer, length, inner, parts)
        length = parts
    is_short_row = inner == 1 and longest <= _SHORT_ROW
    yield _Fold(ReduceElements if is_short_row else last_kind, outer, length, inner, 1)


def _last_pass(outer: int, inner: int, is_packed: bool) -> tuple[type[Program], int]:
    """The program that can leave one result for each place, and the longest axis to give it."""
    if is_packed and inner == 1:
        return ReduceRows, 4 * _MAX_STEPS // min(
            max(largest(outer), 1), 4
        )  # a fragment takes four rows
    if is_packed and is_multiple(inner, 4):
        return ReduceColumns, _MAX_STEPS
    if is_packed and outer == 1:
        return ReduceUnalignedColumns, _MAX_STEPS // 2
    return ReduceElements, _MAX_SCALAR_STEPS
