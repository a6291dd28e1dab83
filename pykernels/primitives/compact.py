"""float32 weights that are stored in fewer bits.

Such an array is a node that stays pending. Its readers unpack it as they fetch it, or take a
passing copy.
"""

import math

from ..dtypes import FLOAT32, DType, Shape
from ..graph.node import CONSTANT, Node
from . import views
from .batching import Call, along_new_axis, define_batching
from .binary import bitwise_and, right_shift
from .concat import concatenate
from .core import Result, copy, define_gradient, primitive, primitive_of
from .elementwise import Elementwise
from .unary import cast

_NEVER_OVERDUE = 2**62
_MOST_VIEWS = 8  # a longer chain is stored as any other, or it could grow without end
_VIEWS = frozenset(map(primitive_of, (copy, views.reshape, views.strided_read)))
_SPREADS = frozenset([CONSTANT, primitive_of(views.broadcast)])
_DEEPEST_WIDENING = 5


@primitive()
def _widen(halves: Node) -> Result:
    """float16, or the bits of bfloat16 as uint16."""
    return halves.shape, FLOAT32


@primitive()
def _dequantize(
    codes: Node, scales: Node, zeros: Node, *, shape: Shape, axis: int, block: int, bits: int
) -> Result:
    """(code - zero) * scale, where `block` neighbours along `axis` share the last two.

    Those have the result's rank. On each side of the axis, and on it, they are whole or have one
    element. Codes of 4 bits are two to a byte, with the first in its low half.
    """
    return shape, FLOAT32


WIDEN, DEQUANTIZE = primitive_of(_widen), primitive_of(_dequantize)
_UNPACKINGS = frozenset([WIDEN, DEQUANTIZE])
define_gradient(WIDEN, lambda dy, y, halves: cast(dy, halves.dtype))


def widen(halves: Node) -> Node:
    return _lasting(_widen(halves))


def dequantize(codes: Node, scales: Node, zeros: Node, **layout: Shape | int) -> Node:
    return _lasting(_dequantize(codes, scales, zeros, **layout))  # type: ignore[arg-type]


def unpacked_like(x: Node, *parts: Node) -> Node:
    return _lasting(Node(x.operation, parts, x.shape, FLOAT32, (), x.attributes))


def _lasting(node: Node) -> Node:
    node.pending_since = _NEVER_OVERDUE
    return node


def has_parts(x: Node) -> bool:
    """Whether it is itself still to be unpacked from its inputs."""
    return x.operation in _UNPACKINGS and bool(x.inputs)


def parts_of(x: Node) -> tuple[Node, ...]:
    """What it is unpacked from, or else itself."""
    return x.inputs if has_parts(x) else (x,)


def is_compact(x: Node) -> bool:
    """Whether it is a compact array or a view of one, which is better left unstored."""
    views_left = _MOST_VIEWS
    while x.operation in _VIEWS and x.inputs and views_left:
        x, views_left = x.inputs[0], views_left - 1
    return has_parts(x)


def is_wider(shape: Shape, dtype: DType, source_shape: Shape, source_dtype: DType) -> bool:
    """Whether a value takes more room than the narrow weights from which it is made."""
    is_narrow = source_dtype.itemsize < min(dtype.itemsize, 4)
    return is_narrow and 4 * math.prod(source_shape) > math.prod(shape)


def only_widens(x: Node) -> bool:
    """Whether it is a few cheap steps from compact or narrow data, as `w.astype(int32) - zero` is.

    Storing it would keep a wide copy of that data for each trace.
    """
    if x.depth > _DEEPEST_WIDENING:
        return False
    source = x
    while source.inputs and (type(source.operation) is Elementwise or source.operation in _VIEWS):
        whole = [n for n in source.inputs if n.size >= x.size and n.operation not in _SPREADS]
        if len(whole) != 1:
            return False
        (source,) = whole
    if source.buffer is None:
        return has_parts(source)
    return is_wider(x.shape, x.dtype, source.shape, source.dtype)


def for_storing(x: Node) -> Node:
    """The same value, in a node that can be stored while a compact one stays compact."""
    return copy(x) if is_compact(x) else x


def around(shape: Shape, axis: int) -> tuple[int, int, int]:
    return math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])


def _dequantize_each(
    call: Call,
    codes: Node,
    scales: Node,
    zeros: Node,
    *,
    shape: Shape,
    axis: int,
    bits: int,
    block: int,
) -> Node:
    (codes,), count = call.stacked(codes), call.node.size
    if bits == 4 and count % 2:  # each example ends in half a byte
        rows = views.reshape(codes, shape=(call.size, codes.size // call.size, 1))
        halves = concatenate(bitwise_and(rows, 15), right_shift(rows, 4), axis=2)
        codes, bits = (
            views.narrow(views.reshape(halves, shape=(call.size, 2 * rows.shape[1])), 1, 0, count),
            8,
        )
    scales, zeros = (
        views.broadcast(x, shape=(call.size, *shape[:axis], *x.shape[axis + 1 :]))
        for x in call.stacked(scales, zeros, first=1)
    )
    layout = {"shape": (call.size, *shape), "axis": axis + 1, "block": block, "bits": bits}
    return dequantize(codes, scales, zeros, **layout)  # type: ignore[arg-type]


define_batching(along_new_axis, WIDEN)
define_batching(_dequantize_each, DEQUANTIZE)
