"""Runs a flow or its gradient, and chooses the cheapest way to add up each array's deposits."""

import functools
from collections.abc import Sequence

from ...dtypes import Shape
from ...glsl.source import function
from ...graph.node import Node
from ...primitives.binary import add
from ...primitives.core import constant
from ..kernel import DEFAULT_MAX_ITERATIONS
from ..translator.number_types import dtype_of
from . import atomics, boxes, lists
from .flow import Deposit, Flow, walk
from .launch import Call, Launch, make_program
from .modes import gradient_of
from .reach import Survey
from .writing import element_function, with_definitions

_SCATTER_COST = 300  # of one deposit, in a kernel's operations
# An open loop's reads have no useful bound. A box this small takes any number of them; otherwise
# the lists get a fixed room.
_BOX_FOR_OPEN_LOOP = 4096
_OPEN_LISTS, _SHORTEST_OPEN_LIST = 2**20, 64


def results_of(flow: Flow, call: Call, inputs: Sequence[Node]) -> list[Node]:
    named = dict(zip(flow.inputs, inputs, strict=True))
    launch = Launch(flow, call, named, _survey(flow, call, named).passes)
    outputs = {f"Result{k}": dtype_of(flow.type(x)) for k, x in enumerate(flow.results)}
    return launch.run(make_program(_computing(flow), call.grid, outputs, launch.passes), {})


@functools.lru_cache(maxsize=256)
def _computing(flow: Flow) -> str:
    writes = (f"setResult{k}(pk_value{k});" for k in range(len(flow.results)))
    main = function("void main()", "pk_run(getOutputIndex());", *writes)
    return with_definitions(f"{element_function(flow)}\n\n{main}", flow)


def gradients_of(
    flow: Flow, call: Call, inputs: Sequence[Node], arrays: tuple[str, ...]
) -> list[Node]:
    """The inputs end with the gradient of each result."""
    gradient = gradient_of(flow, arrays)
    named = dict(zip(gradient.inputs, inputs, strict=True))
    survey = _survey(flow, call, named)
    launch = Launch(gradient, call, named, 4 * survey.passes)
    totals: dict[str, Node] = {}

    def accumulate(array: str, term: Node) -> None:
        totals[array] = add(totals[array], term) if array in totals else term

    together: dict[tuple[Shape, str], list[boxes.Box]] = {}
    for array, sites in _sites(gradient).items():
        reads, like = {site: survey.reads[site] for site in sites}, named[array]
        for box in boxes.boxes_of(array, like.shape, call.grid, reads):
            if (term := _without_box(launch, survey, box)) is None:
                together.setdefault((box.axes, flow.inputs[array]), []).append(box)
            else:
                accumulate(array, term)
    for group in together.values():
        for array, term in boxes.gather(launch, group):
            accumulate(array, term)
    return [totals.get(x) or constant(0, named[x].shape, named[x].dtype) for x in arrays]


def _without_box(launch: Launch, survey: Survey, box: boxes.Box) -> Node | None:
    """The gradient from a box's reads, if another way is cheaper than summing its slots."""
    runs = -(-box.slots // boxes.widest_window())
    if runs == 1:
        return None
    reads = [survey.reads[site] for site in box.sites]
    times = sum(read.times for read in reads)
    if atomics.can_add(launch.inputs[box.array]):
        return atomics.added(launch, box.array, box.sites, max(times, 1))
    open_loop = next((read.open_loop for read in reads if read.open_loop), None)
    if open_loop and launch.call.max_iterations >= DEFAULT_MAX_ITERATIONS:
        if box.slots <= _BOX_FOR_OPEN_LOOP:
            return None
        room = max(_OPEN_LISTS // launch.elements, _SHORTEST_OPEN_LIST)
        return lists.scattered(
            launch, box.array, box.sites, int(min(times, room, _BOX_FOR_OPEN_LOOP)), open_loop
        )
    listing = -(-times // lists.longest_window()) * survey.operations + times * _SCATTER_COST
    if runs * survey.operations <= listing:
        return None
    return lists.scattered(launch, box.array, box.sites, int(max(times, 1)), None)


@functools.lru_cache(maxsize=256)
def _sites(gradient: Flow) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for step in walk(gradient.body):
        if isinstance(step, Deposit):
            found.setdefault(step.array, []).append(step.site)
    return found


def _survey(flow: Flow, call: Call, inputs: dict[str, Node]) -> Survey:
    shapes = (("", call.grid), *((name, node.shape) for name, node in inputs.items()))
    numbers = tuple((name, call.uniforms[name]) for name, type in call.types if type == "int")
    return _cached_survey(flow, shapes, numbers, call.max_iterations)


@functools.lru_cache(maxsize=256)
def _cached_survey(
    flow: Flow,
    shapes: tuple[tuple[str, Shape], ...],
    numbers: tuple[tuple[str, int], ...],
    max_iterations: int,
) -> Survey:
    return Survey(flow, dict(shapes), dict(numbers), max_iterations)
