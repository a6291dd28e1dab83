"""The steps of a trace that depend on no stand-in. Their results last as long as it does."""

import hashlib
import math
from collections.abc import Hashable, Mapping, Sequence
from weakref import WeakValueDictionary

from ..backends.device import Device
from ..backends.pool import Buffer
from ..primitives.compact import is_wider
from .draws import Draw, Step, Value
from .routine import Routine

_LEAST_EXPANSION = 2**12  # elements

# By how each was made. Only traces hold these, so no write can reach them.
_shared: WeakValueDictionary[Hashable, Buffer] = WeakValueDictionary()


def without_expansions(
    steps: Sequence[Step], results: Sequence[Value]
) -> tuple[list[Step], list[Step]]:
    """The steps to draw once, and those to repeat, since they only widen narrow weights."""
    expanded: set[Value] = set()
    for step in steps:
        follows = not expanded.isdisjoint(step.inputs)
        if not step.draw.has_program and (follows or _is_expansion(step.draw)):
            expanded.update(step.outputs)
    needed, once, repeated = set(results), [], []
    for step in reversed(steps):
        if expanded.issuperset(step.outputs) and needed.isdisjoint(step.outputs):
            repeated.append(step)
        else:
            once.append(step)
            needed.update(step.inputs)
    return once[::-1], repeated


def _is_expansion(draw: Draw) -> bool:
    is_large = math.prod(draw.shape) >= _LEAST_EXPANSION
    return is_large and any(is_wider(draw.shape, draw.dtypes[0], *each) for each in draw.inputs)


def draw_constants(
    device: Device,
    steps: Sequence[Step],
    given: Mapping[Value, Buffer],
    read: Sequence[Value],
    results: Sequence[Value],
) -> dict[Value, Buffer]:
    """Those of `read` and `results` that the steps make. Traces share what they only read."""
    recipes = _recipes(device, steps, given)
    made = recipes.keys() - given.keys()
    shareable = made.intersection(read).difference(results)
    known = {value: each for value in shareable if (each := _shared.get(recipes[value]))}
    wanted = [v for v in dict.fromkeys([*results, *read]) if v in made and v not in known]
    needed, kept = set(wanted), []
    for step in reversed(steps):
        if not needed.isdisjoint(step.outputs):
            needed.update(step.inputs)
            kept.append(step)
    if wanted:
        buffers = Routine(device, kept[::-1], [], wanted, given).run([], [])
        known.update(zip(wanted, buffers, strict=True))
    _shared.update({recipes[value]: known[value] for value in shareable})
    return known


def _recipes(
    device: Device, steps: Sequence[Step], given: Mapping[Value, Buffer]
) -> dict[Value, tuple[str, frozenset[object]]]:
    """A digest of how each value is made, and the objects whose ids went into that."""
    recipes = {value: (str(id(each)), frozenset[object]([each])) for value, each in given.items()}
    for draw, outputs, inputs, numbers in steps:
        text = repr((id(draw), [recipes[value][0] for value in inputs], numbers))
        digest = hashlib.sha256(text.encode()).hexdigest()
        held = frozenset[object]([device.pool, draw]).union(*(recipes[v][1] for v in inputs))
        recipes |= {value: (f"{digest}.{k}", held) for k, value in enumerate(outputs)}
    return recipes
