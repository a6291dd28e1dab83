"""What an array of integers can hold, as far as its pending operations show without any data."""

from collections.abc import Callable
from typing import Any, TypeAlias

from ..dtypes import BOOL, INTEGER_RANGES
from ..graph.node import CONSTANT, Node
from . import (
    binary,
    comparison,
    concat,
    core,
    faults,
    gather,
    random,
    reduction,
    search,
    sequences,
    sort,
    unary,
    views,
)
from .core import primitive_of

Bounds: TypeAlias = tuple[int, int]  # the least and the greatest
_Rule: TypeAlias = Callable[[Node, Callable[[Node], Bounds]], Bounds | None]

_DEEPEST = 8


def bounds_of(x: Node, depth: int = _DEEPEST) -> Bounds:
    """Of integers or booleans. At worst they are those of the dtype."""
    whole = range(2) if x.dtype == BOOL else INTEGER_RANGES[x.dtype]
    found = None
    if x.operation is CONSTANT or x.operation is primitive_of(sequences.integer_sequence):
        found = _of_sequence(x)
    elif x.inputs and depth and (rule := _RULES.get(x.operation)):
        found = rule(x, lambda source: bounds_of(source, depth - 1))
    # Past the dtype's ends, values wrap.
    return found if found and found[0] in whole and found[1] in whole else (whole[0], whole[-1])


def _of_sequence(x: Node) -> Bounds | None:
    if type(x.values) is not tuple:  # it is traced
        return None
    first, step = (*x.values, 0)[:2]
    return _spanning(first, first + step * (x.size - 1))


def _spanning(*values: int) -> Bounds:
    return min(values), max(values)


def _at_corners(function: Callable[..., int]) -> _Rule:
    """For a function that never turns back as one operand grows."""

    def rule(x: Node, of: Callable[[Node], Bounds]) -> Bounds:
        a, b = map(of, x.inputs)
        return _spanning(*(function(each, other) for each in a for other in b))

    return rule


def _among(sources: slice) -> _Rule:
    """For an operation that only picks among the elements of these inputs."""
    return lambda x, of: _spanning(*(end for each in x.inputs[sources] for end in of(each)))


def _of_cast(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    return of(x.inputs[0]) if x.inputs[0].dtype.kind in "biu" else None


def _of_quotient(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    return _at_corners(int.__floordiv__)(x, of) if of(x.inputs[1])[0] > 0 else None


def _of_remainder(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    least, most = of(x.inputs[1])
    return (0, most - 1) if least > 0 else None


def _of_mask(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    masks = [most for least, most in map(of, x.inputs) if least >= 0]
    return (0, min(masks)) if masks else None


def _of_clip(x: Node, of: Callable[[Node], Bounds]) -> Bounds:
    value, low, high = map(of, x.inputs)
    return min(max(value[0], low[0]), high[0]), min(max(value[1], low[1]), high[1])


def _of_gather(x: Node, of: Callable[[Node], Bounds]) -> Bounds:
    found = of(x.inputs[0])
    return _spanning(0, *found) if dict(x.attributes)["fills"] else found


def _of_reduction(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    is_place = dict(x.attributes)["reducer"] in (reduction.ARGMAX, reduction.ARGMIN)
    return (0, x.inputs[0].size // x.size - 1) if is_place else None


def _of_part(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    (whole,) = x.inputs
    is_order = whole.operation is primitive_of(sort.sort_keys) and dict(x.attributes)["index"]
    return (0, whole.inputs[0].shape[-1] - 1) if is_order else None


_MOVES = (core.copy, faults.checked, views.reshape, views.broadcast, views.strided_read)
_RULES: dict[Any, _Rule] = {
    primitive_of(operation): rule
    for operation, rule in [
        *((each, _among(slice(None))) for each in (*_MOVES, concat.concatenate)),
        *((unary.CASTS[dtype], _of_cast) for dtype in INTEGER_RANGES),
        (comparison.select, _among(slice(1, None))),
        (comparison.clip, _of_clip),
        (binary.add, _at_corners(int.__add__)),
        (binary.subtract, _at_corners(int.__sub__)),
        (binary.multiply, _at_corners(int.__mul__)),
        (binary.maximum, _at_corners(max)),
        (binary.minimum, _at_corners(min)),
        (binary.floor_divide, _of_quotient),
        (binary.remainder, _of_remainder),
        (binary.bitwise_and, _of_mask),
        (gather.take_along_axis, _of_gather),
        (reduction.REDUCE, _of_reduction),
        (core.part, _of_part),
        (search.searchsorted, lambda x, of: (0, x.inputs[0].shape[-1])),
        (random.integers_up_to, lambda x, of: (0, of(x.inputs[-1])[1])),
        (random.shuffled_place, lambda x, of: (0, of(x.inputs[-1])[1] - 1)),
    ]
}
