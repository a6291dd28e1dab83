"""64-bit integers whose values are known to fit in 32 bits are computed and stored in 32.

Such an array is a pending cast of an int32 one, which is evaluated in its place. An operation on it
takes that one instead, unless its result might not fit.
"""

from ..dtypes import INT32, INT64, INTEGER_RANGES, UINT64
from ..graph.node import CONSTANT, Node
from . import comparison, search, unary
from .bounds import bounds_of, exact_bounds
from .core import constant, primitive_of
from .reduction import ARGMAX, ARGMIN
from .stand_ins import is_stand_in

_LONG = (INT64, UINT64)
_SMALL = INTEGER_RANGES[INT32]
_CASTS = frozenset(unary.CASTS.values())
# Their results are of another dtype, and do not depend on the operands' width.
_QUESTIONS = frozenset(
    map(
        primitive_of,
        [comparison.equal, comparison.not_equal, comparison.less, comparison.less_equal,
         search.searchsorted],
    )
)  # fmt: skip


def is_small(x: Node) -> bool:
    low, high = bounds_of(x)
    return low in _SMALL and high in _SMALL


def narrowed(x: Node) -> Node:
    """Small 64-bit integers as int32, and any other array as it is."""
    if x.dtype not in _LONG or not is_small(x):
        return x
    if x.operation is CONSTANT:
        return constant(x.values[0], x.shape, INT32)
    if (source := unary.beneath_widening(x)) is not x:
        return unary.cast(source, INT32)
    made = (
        unary.cast(x, INT32) if is_stand_in(x) else Node(unary.CASTS[INT32], (x,), x.shape, INT32)
    )
    made.bounds = bounds_of(x)
    return made


def instead(node: Node) -> Node | None:
    """The same value with no 64-bit arithmetic, if it needs none."""
    operation, inputs, dtype = node.operation, node.inputs, node.dtype
    if unary.beneath_widening(node) is not node:
        bounds_of(node)  # now, while the operations behind it can still be seen
        return None
    long = [x for x in inputs if x.dtype in _LONG]
    if not (long and all(map(is_small, long))) or any(map(is_stand_in, inputs)):
        return None
    if operation in _CASTS:
        (x,) = inputs
        is_narrow = x.operation is CONSTANT or unary.beneath_widening(x) is not x
        return unary.cast(narrowed(x), dtype) if is_narrow else None
    held = INT32 if dtype in _LONG else dtype
    result = Node(
        operation, tuple(map(narrowed, inputs)), node.shape, held, node.values, node.attributes
    )
    if dtype not in _LONG:
        is_question = operation in _QUESTIONS or dict(node.attributes).get("reducer") in (
            ARGMAX,
            ARGMIN,
        )
        return result if is_question else None
    found = exact_bounds(result)
    if not (found and all(end in _SMALL and end in INTEGER_RANGES[dtype] for end in found)):
        return None
    result.bounds = found
    return unary.cast(result, dtype)
