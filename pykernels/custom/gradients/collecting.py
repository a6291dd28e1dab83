"""Runs a flow or its gradient, and chooses the cheapest way to add up each array's deposits."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...dtypes import Shape
from ...glsl.source import function
from ...graph.node import Node
from ...primitives.core import constant
from ..arguments import DEFAULT_MAX_ITERATIONS
from ..translator.number_types import dtype_of
from . import atomics, boxes, lists, slots
from .blocks import FIRST_PASS, PASSES, Cut, cut_at
from .flow import REALS, Deposit, Flow, Loop, walk
from .launch import LARGEST_SCRATCH, Call, Launch, added, make_program, shallow
from .modes import gradient_of, with_deposits
from .reach import Survey
from .writing import element_function, split_pass, with_definitions

# Costs are in a kernel's operations.
_SCATTER_COST = 300  # of one deposit
_BLOCK_COST = 10**7  # of the draws for one block of passes
_FEW_RUNS, _MOST_BLOCKS, _LARGEST_STATE = 4, 256, 32
# An open loop's reads have no useful bound. A box of so many slots takes any number of them. For a
# larger one, the elements share a fixed room for their lists.
_LONGEST_OPEN = 4096
_OPEN_ROOM, _SHORTEST_OPEN = 2**20, 64


class _Way(NamedTuple):
    """To add up the deposits in a box. Without `run`, it is by summing the slots."""

    box: boxes.Box
    runs: float  # of each element
    cost: float  # for each element
    run: Callable[[Launch], Node] | None = None


def results_of(flow: Flow, call: Call, inputs: Sequence[Node]) -> list[Node]:
    survey = _survey(flow, call, [x.shape for x in inputs])
    launch = Launch(flow, call, dict(zip(flow.inputs, inputs, strict=True)), survey.passes)
    outputs = {f"Result{k}": dtype_of(flow.type(x)) for k, x in enumerate(flow.results)}
    program = make_program(_computing(flow), call.grid, outputs, launch.passes)
    return list(map(shallow, launch.run(program, {})))


@functools.lru_cache(maxsize=256)
def _computing(flow: Flow) -> str:
    writes = (f"setResult{k}(pk_value{k});" for k in range(len(flow.results)))
    main = function("void main()", "pk_run(getOutputIndex());", *writes)
    return with_definitions(f"{element_function(flow)}\n\n{main}", flow)


def gradients_of(
    flow: Flow, call: Call, inputs: list[Node], seeds: list[Node], arrays: tuple[str, ...]
) -> list[Node]:
    """`seeds` are the gradients of the results that are floats."""
    shapes = [x.shape for x in inputs]
    ways = _ways(flow, call, shapes, arrays)
    if max([way.runs for way in ways], default=0) > _FEW_RUNS and (
        found := _cheaper_cut(flow, call, shapes, arrays, ways)
    ):
        return _in_blocks(*found, inputs, seeds, arrays)
    return _at_once(flow, call, inputs, seeds, arrays)


def _at_once(
    flow: Flow, call: Call, inputs: list[Node], seeds: list[Node], arrays: tuple[str, ...]
) -> list[Node]:
    gradient, shapes = gradient_of(flow, arrays), [x.shape for x in inputs]
    named = dict(zip(gradient.inputs, inputs + seeds, strict=True))
    launch = Launch(gradient, call, named, 4 * _survey(flow, call, shapes).passes)
    totals = {array: constant(0, named[array].shape, named[array].dtype) for array in arrays}
    together: dict[tuple[Shape, str, bool], list[boxes.Box]] = {}
    for box, runs, _, run in _ways(flow, call, shapes, arrays):
        if run:
            totals[box.array] = added(totals[box.array], run(launch))
        else:
            kind = box.axes, flow.inputs[box.array], runs > _FEW_RUNS
            together.setdefault(kind, []).append(box)
    for group in together.values():
        for array, term in slots.gather(launch, group):
            totals[array] = added(totals[array], term)
    return list(totals.values())


def _ways(flow: Flow, call: Call, shapes: list[Shape], arrays: tuple[str, ...]) -> list[_Way]:
    survey, named = _survey(flow, call, shapes), dict(zip(flow.inputs, shapes, strict=True))
    return [
        _cheapest(box, survey, call, atomics.can_add(flow.inputs[array], named[array]))
        for array, sites in _sites(gradient_of(flow, arrays)).items()
        for box in boxes.boxes_of(
            array, named[array], call.grid, {x: survey.reads[x] for x in sites}
        )
    ]


def _cheapest(box: boxes.Box, survey: Survey, call: Call, has_atomics: bool) -> _Way:
    runs = -(-box.slots // slots.widest_window())
    summing = _Way(box, runs, runs * survey.operations)
    reads = [survey.reads[site] for site in box.sites]
    times = max(sum(read.times for read in reads), 1)
    if runs <= 1 + has_atomics:
        return summing
    if has_atomics:
        run = functools.partial(atomics.added, box.array, box.sites, times)
        return _Way(box, 2, 2 * survey.operations, run)
    open_loop = next((read.open_loop for read in reads if read.open_loop), None)
    if open_loop and call.max_iterations >= DEFAULT_MAX_ITERATIONS:
        if box.slots <= _LONGEST_OPEN:
            return summing
        times = min(max(_OPEN_ROOM // math.prod(call.grid), _SHORTEST_OPEN), _LONGEST_OPEN)
    else:
        open_loop = None
    runs = -(-int(times) // lists.longest_window())
    run = functools.partial(lists.scattered, box.array, box.sites, int(times), open_loop)
    listing = _Way(box, runs, runs * survey.operations + times * _SCATTER_COST, run)
    return listing if open_loop or listing.cost < summing.cost else summing


def _cheaper_cut(
    flow: Flow, call: Call, shapes: list[Shape], arrays: tuple[str, ...], ways: list[_Way]
) -> tuple[Cut, Call, list[Call]] | None:
    """A way to run a loop in blocks, with the call of each, if that saves half of the work.

    One block will do if it spares each run a nest of loops, whose result is then stored instead.
    """
    elements, runs = math.prod(call.grid), max(way.runs for way in ways)
    for position, loop in enumerate(flow.body):
        if not isinstance(loop, Loop) or len(loop.carried) > _LARGEST_STATE:
            continue
        passes = _survey(flow, call, shapes).bounds.get(loop.carried[0], 0)
        room = 2 * LARGEST_SCRATCH // (elements * len(loop.carried))
        if not (count := min(math.ceil(runs / _FEW_RUNS), passes, room, _MOST_BLOCKS)):
            continue
        cut, with_state = cut_at(flow, position), shapes + [call.grid] * len(loop.carried)
        calls, whole = _blocks(call, passes, -(-passes // count)), _blocks(call, passes, passes)
        each = _cost(_ways(cut.block, calls[0], with_state, arrays)) + _BLOCK_COST / elements
        rest = _cost(_ways(cut.rest, call, with_state, arrays))
        if count > 1 and 2 * len(calls) * each < _cost(ways) - rest / 2:
            return cut, call, calls
        inside = _ways(cut.block, whole[0], with_state, arrays)
        is_worth = 2 * _cost(inside) > _cost(ways) > 2 * _BLOCK_COST / elements
        if is_worth and _repeats(flow, arrays, ways) and not _repeats(cut.block, arrays, inside):
            return cut, call, whole
    return None


def _blocks(call: Call, passes: int, length: int) -> list[Call]:
    return [call.with_ints({FIRST_PASS: k, PASSES: length}) for k in range(0, passes, length)]


def _repeats(flow: Flow, arrays: tuple[str, ...], ways: list[_Way]) -> bool:
    """Whether each run of the costliest way goes through a whole nest of loops."""
    box, _, _, run = max(ways, key=lambda way: way.cost)
    return run is not None or _needs_nest(gradient_of(flow, arrays), box.sites)


@functools.lru_cache(maxsize=256)
def _needs_nest(gradient: Flow, sites: frozenset[int]) -> bool:
    part = with_deposits(gradient, sites)
    passes = (split_pass(part, step)[0] for step in part.body if isinstance(step, Loop))
    return any(isinstance(step, Loop) for steps in passes for step in steps)


def _cost(ways: list[_Way]) -> float:
    return sum(way.cost for way in ways)


def _in_blocks(
    cut: Cut,
    call: Call,
    calls: list[Call],
    inputs: list[Node],
    seeds: list[Node],
    arrays: tuple[str, ...],
) -> list[Node]:
    states = [results_of(cut.start, call, inputs)]
    for each in calls:
        states.append(results_of(cut.block, each, inputs + states[-1]))
    state = list(cut.block.inputs.items())[len(inputs) :]
    wanted = (*arrays, *(name for name, type in state if type in REALS))
    found = gradients_of(cut.rest, call, inputs + states.pop(), seeds, wanted)
    totals = found[: len(arrays)]
    for each in reversed(calls):
        found = _at_once(cut.block, each, inputs + states.pop(), found[len(arrays) :], wanted)
        totals = list(map(added, totals, found))
    return list(map(added, totals, _at_once(cut.start, call, inputs, found[len(arrays) :], arrays)))


@functools.lru_cache(maxsize=256)
def _sites(gradient: Flow) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for step in walk(gradient.body):
        if isinstance(step, Deposit):
            found.setdefault(step.array, []).append(step.site)
    return found


def _survey(flow: Flow, call: Call, shapes: list[Shape]) -> Survey:
    numbers = tuple((name, call.uniforms[name]) for name, type in call.types if type == "int")
    return _cached_survey(flow, (call.grid, *shapes), numbers, call.max_iterations)


@functools.lru_cache(maxsize=1024)
def _cached_survey(
    flow: Flow, shapes: tuple[Shape, ...], numbers: tuple[tuple[str, int], ...], max_iterations: int
) -> Survey:
    named = dict(zip(("", *flow.inputs), shapes, strict=True))
    return Survey(flow, named, dict(numbers), max_iterations)
