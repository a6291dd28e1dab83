"""What an array of integers can hold, as far as its pending operations show without any data."""

from collections.abc import Callable
from typing import Any, TypeAlias

from ..dtypes import BOOL, INTEGER_RANGES
from ..graph.node import CONSTANT, Node
from ..symbols.sizes import open_traces, span_of
from . import (
    binary,
    comparison,
    concat,
    coordinates,
    core,
    correlation,
    counting,
    faults,
    gather,
    matmul,
    pad,
    random,
    reduction,
    roll,
    scatter,
    search,
    sequences,
    sort,
    stand_ins,
    unary,
    views,
)
from .core import primitive_of

Bounds: TypeAlias = tuple[int, int]  # the least and the greatest
_Rule: TypeAlias = Callable[[Node, Callable[[Node], Bounds]], Bounds | None]

_DEEPEST = 16


def bounds_of(x: Node, depth: int = _DEEPEST) -> Bounds:
    """Of integers or booleans. At worst they are those of the dtype."""
    if not hasattr(x, "bounds"):
        whole = range(2) if x.dtype == BOOL else INTEGER_RANGES[x.dtype]
        found = exact_bounds(x, depth)
        fits = found and found[0] in whole and found[1] in whole  # or values wrap
        x.bounds = found if found and fits else (whole[0], whole[-1])
    return x.bounds


def exact_bounds(x: Node, depth: int = _DEEPEST) -> Bounds | None:
    """Of what its operation would give if integers had no limit."""
    if x.operation is CONSTANT or x.operation is primitive_of(sequences.integer_sequence):
        found = _of_sequence(x)
    elif x.inputs and depth and x.dtype != BOOL and (rule := _RULES.get(x.operation)):
        found = rule(x, lambda source: bounds_of(source, depth - 1))
    else:
        return None
    return (span_of(found[0])[0], span_of(found[1])[1]) if found and open_traces else found


def _of_sequence(x: Node) -> Bounds | None:
    if type(x.values) is not tuple or not isinstance(x.values[0], int):  # it is traced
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
    if of(x.inputs[1])[0] > 0:
        return _at_corners(int.__floordiv__)(x, of)
    size = max(map(abs, of(x.inputs[0])))
    return -size, size


def _of_size(function: Callable[[int], int]) -> _Rule:
    """For a function of one operand that turns back only at 0."""

    def rule(x: Node, of: Callable[[Node], Bounds]) -> Bounds:
        low, high = of(x.inputs[0])
        return _spanning(*map(function, (low, high, min(max(low, 0), high))))

    return rule


def _of_power(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    size, (low, high) = max(map(abs, of(x.inputs[0]))), of(x.inputs[1])
    if not 0 <= low <= high <= 64:
        return None
    return -(size**high) if of(x.inputs[0])[0] < 0 else 0, max(size**high, 1)


def _of_shift(function: Callable[[int, int], int], most: int) -> _Rule:
    def rule(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
        low, high = of(x.inputs[1])
        return _at_corners(function)(x, of) if 0 <= low <= high <= most else None

    return rule


def _of_bits(x: Node, of: Callable[[Node], Bounds]) -> Bounds:
    ends = [end for each in x.inputs for end in of(each)]
    limit = 1 << max((~end if end < 0 else end).bit_length() for end in ends)
    return -limit if min(ends) < 0 else 0, limit - 1


def _of_remainder(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    least, most = of(x.inputs[1])
    return min(least + 1, 0), max(most - 1, 0)


def _of_mask(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    masks = [most for least, most in map(of, x.inputs) if least >= 0]
    return (0, min(masks)) if masks else _of_bits(x, of)


def _of_clip(x: Node, of: Callable[[Node], Bounds]) -> Bounds:
    value, low, high = map(of, x.inputs)
    return min(max(value[0], low[0]), high[0]), min(max(value[1], low[1]), high[1])


def _of_gather(x: Node, of: Callable[[Node], Bounds]) -> Bounds:
    found = of(x.inputs[0])
    return _spanning(0, *found) if dict(x.attributes)["fills"] else found


def _of_reduction(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    (source,), attributes = x.inputs, dict[str, Any](x.attributes)
    reducer, is_scan = attributes["reducer"], "axis" in attributes
    count = source.shape[attributes["axis"]] if is_scan else source.size // x.size
    if reducer in (reduction.ARGMAX, reduction.ARGMIN):
        return 0, count - 1
    if reducer is reduction.SUM:
        return _spanning(0, *(count * end for end in of(source)))
    return of(source) if reducer in (reduction.MAX, reduction.MIN) and count else None


def _of_scatter(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    (base, indices, updates), combine = x.inputs, dict(x.attributes)["combine"]
    if combine == "add":
        sums = _spanning(0, *(indices.size * end for end in of(updates)))
        return of(base)[0] + sums[0], of(base)[1] + sums[1]
    return None if combine == "multiply" else _spanning(*of(base), *of(updates))


def _of_product(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    depth = x.inputs[0].shape[-2 if dict(x.attributes)["transpose_a"] else -1]
    return _at_corners(lambda a, b: a * b * depth)(x, of)


def _of_correlation(x: Node, of: Callable[[Node], Bounds]) -> Bounds:
    overlap, (signal, taps) = min(each.shape[-1] for each in x.inputs), map(of, x.inputs)
    return _spanning(0, *(a * b * overlap for a in signal for b in taps))


def _of_part(x: Node, of: Callable[[Node], Bounds]) -> Bounds | None:
    (whole,) = x.inputs
    is_order = whole.operation is primitive_of(sort.sort_keys) and dict(x.attributes)["index"]
    return (0, whole.inputs[0].shape[-1] - 1) if is_order else None


_MOVES = (
    *(core.copy, faults.checked, concat.concatenate, roll.roll, sort.sort, stand_ins.EXAMPLE),
    *(views.reshape, views.broadcast, views.strided_read, views.strided_write),
    *(pad.pad_from_input, pad.pad_with_constant),
    *(unary.identity, unary.conjugate, unary.floor, unary.ceil, unary.trunc),
)
_RULES: dict[Any, _Rule] = {
    primitive_of(operation): rule
    for operation, rule in [
        *((each, _among(slice(None))) for each in _MOVES),
        *((unary.CASTS[dtype], _of_cast) for dtype in INTEGER_RANGES),
        (comparison.select, _among(slice(1, None))),
        (comparison.clip, _of_clip),
        (binary.add, _at_corners(int.__add__)),
        (binary.subtract, _at_corners(int.__sub__)),
        (binary.multiply, _at_corners(int.__mul__)),
        (binary.maximum, _at_corners(max)),
        (binary.minimum, _at_corners(min)),
        (binary.fmax, _at_corners(max)),
        (binary.fmin, _at_corners(min)),
        (binary.left_shift, _of_shift(int.__lshift__, 64)),
        (binary.right_shift, _of_shift(int.__rshift__, 2**31)),
        (binary.power, _of_power),
        (binary.bitwise_or, _of_bits),
        (binary.bitwise_xor, _of_bits),
        (unary.negative, _of_size(int.__neg__)),
        (unary.invert, _of_size(int.__invert__)),
        (unary.absolute, _of_size(abs)),
        (unary.square, _of_size(lambda n: n * n)),
        (unary.sign, _of_size(lambda n: (n > 0) - (n < 0))),
        (reduction.scan, _of_reduction),
        (scatter.scatter, _of_scatter),
        (matmul.matmul, _of_product),
        (correlation.correlate, _of_correlation),
        (binary.floor_divide, _of_quotient),
        (binary.remainder, _of_remainder),
        (binary.bitwise_and, _of_mask),
        (gather.take_along_axis, _of_gather),
        (reduction.REDUCE, _of_reduction),
        (core.part, _of_part),
        (search.count_below, lambda x, of: (0, x.inputs[0].size)),
        (coordinates.digit, lambda x, of: (0, of(x.inputs[2])[1] - 1)),
        (search.searchsorted, lambda x, of: (0, x.inputs[0].shape[-1])),
        (counting.count_keys, lambda x, of: (0, x.inputs[0].shape[-1])),
        (random.long_integers_up_to, lambda x, of: (0, of(x.inputs[-1])[1])),
        (random.integers_up_to, lambda x, of: (0, of(x.inputs[-1])[1])),
        (random.shuffled_place, lambda x, of: (0, of(x.inputs[-1])[1] - 1)),
    ]
}
