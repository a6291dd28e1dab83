"""Writing to computed places. Gathers and scatters undo each other."""

import math

from ..dtypes import INT32, INTEGER_RANGES, UINT32
from ..graph.node import Node
from .batching import Call, define_batching
from .binary import add, subtract
from .comparison import clip, equal, less, select
from .core import Result, constant, define_gradient, define_gradient_by_position, primitive
from .elementwise import family
from .gather import take
from .pad import pad_along, pad_with_constant
from .search import count_below
from .sequences import integer_sequence
from .unary import cast
from .views import narrow, reshape, transpose

# A row that is still out of range is beyond every segment, once it is unsigned.
row_key = family(__name__)("row key", "int", result=UINT32)


@primitive()
def scatter(base: Node, indices: Node, updates: Node, *, combine: str) -> Result:
    """`base` (rows, columns) after each row of `updates` (n, columns) meets row `indices[i]`.

    `combine` is "set", where the last update wins, "add", "multiply", "max" or "min"; the last
    two take no complex numbers. `indices` has shape (n,) and any integer dtype. A negative index
    counts from the end, and one that is out of range is dropped.
    """
    if indices.dtype.itemsize > 4:  # those beyond int32 must stay out of range
        least = max(INTEGER_RANGES[indices.dtype][0], INTEGER_RANGES[INT32][0])
        indices = cast(clip(indices, least, INTEGER_RANGES[INT32][-1]), INT32)
        return scatter(base, indices, updates, combine=combine)
    return (base.shape, base.dtype) if indices.size else base


@primitive()
def combine_segments(
    base: Node, updates: Node, order: Node, bounds: Node, *, combine: str
) -> Result:
    """Row r of `base`, combined with the rows `order[bounds[r]:bounds[r + 1]]` of `updates`."""
    return base.shape, base.dtype


def row_keys(indices: Node, rows: int) -> Node:
    """Indices as uint32, with negative ones counted from the end."""
    return (
        row_key(cast(indices, INT32), rows) if indices.dtype.kind == "i" else cast(indices, UINT32)
    )


def segment_bounds(sorted_keys: Node, segments: int) -> Node:
    """For each number from 0 to `segments`, how many of the sorted keys are below it."""
    return count_below(sorted_keys, start=0, stop=segments + 1)


def segments_of_places(bounds: Node, count: int) -> Node:
    """The inverse of `segment_bounds`, for `count` keys."""
    return subtract(count_below(bounds, start=1, stop=count + 1), 1)


def add_along(dy: Node, indices: Node, axis: int, count: int) -> Node:
    """Sum the slices of `dy` along an axis into `count` new ones: slice i goes to `indices[i]`."""
    before, after = dy.shape[:axis], dy.shape[axis + 1 :]
    outer, inner = math.prod(before), math.prod(after)
    rows = transpose(reshape(dy, shape=(outer, indices.size, inner)), (1, 0, 2))
    sums = scatter(
        constant(0, (count, outer * inner), dy.dtype),
        reshape(indices, shape=(indices.size,)),
        reshape(rows, shape=(indices.size, outer * inner)),
        combine="add",
    )
    sums = transpose(reshape(sums, shape=(count, outer, inner)), (1, 0, 2))
    return reshape(sums, shape=(*before, count, *after))


def _rows_met(rows: Node, indices: Node) -> Node:
    """For each update, its row of `rows`; zeros if it was dropped."""
    return take(rows, cast(row_keys(indices, rows.shape[0]), INT32), 0, fills=True)


def _scatter_gradient(
    position: int, dy: Node, y: Node, base: Node, indices: Node, updates: Node, *, combine: str
) -> Node:
    if combine == "add":
        return _rows_met(dy, indices) if position else dy
    if combine != "set":
        raise NotImplementedError(f"a scatter that combines by {combine} has no gradient rule")
    # Only the last update to each row counts. They are numbered from 1.
    numbers = reshape(integer_sequence(size=indices.size, start=1), shape=(indices.size, 1))
    last = scatter(constant(0, (base.shape[0], 1), INT32), indices, numbers, combine="set")
    if position == 0:
        return select(equal(last, 0), dy, 0)
    return select(equal(numbers, _rows_met(last, indices)), _rows_met(dy, indices), 0)


def _segments_gradient(
    dy: Node, y: Node, base: Node, updates: Node, order: Node, bounds: Node, *, combine: str
) -> Node:
    assert combine == "add"  # the others come only from `scatter`, which has its own rules
    segments = segments_of_places(bounds, order.size)
    return add_along(take(dy, segments, 0, fills=True), order, 0, updates.shape[0])


define_gradient_by_position(scatter, _scatter_gradient)
define_gradient(combine_segments, lambda dy, *_, combine: dy, _segments_gradient, None, None)


def _scatter_each(call: Call, base: Node, indices: Node, updates: Node, *, combine: str) -> Node:
    """Each example gets rows of its own, and what it drops lies beyond them all."""
    rows = call.node.shape[0]
    keys = row_keys(indices, rows)
    places = select(
        less(keys, rows), add(cast(keys, INT32), call.numbers(rows, 1)), call.size * rows
    )
    (base,), (updates,) = call.folded(base), call.folded(updates, first=2)
    return scatter(base, reshape(places, shape=(places.size,)), updates, combine=combine)


def _combine_each(call: Call, *inputs: Node, combine: str) -> Node:
    """A spare row for each example takes what lies between its last segment and the next one's."""
    base, updates, order, bounds = call.stacked(*inputs)
    (rows, columns), count = call.node.shape, updates.shape[1]
    order, bounds = add(order, call.numbers(count, 1)), add(bounds, call.numbers(order.shape[1], 1))
    flat = reshape(pad_along(base, 1, 0, 1), shape=(bounds.size, columns))
    combined = combine_segments(
        flat,
        reshape(updates, shape=(call.size * count, columns)),
        reshape(order, shape=(order.size,)),
        pad_with_constant(
            reshape(bounds, shape=(bounds.size,)),
            constant(order.size, (), bounds.dtype),
            paddings=((0, 1),),
        ),
        combine=combine,
    )
    return narrow(reshape(combined, shape=(call.size, rows + 1, columns)), 1, 0, rows)


define_batching(_scatter_each, scatter)
define_batching(_combine_each, combine_segments)
