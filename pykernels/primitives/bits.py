"""The same bytes under another dtype."""

import functools

from ..dtypes import DType, real_part, unsigned_for
from ..graph.node import Node
from .batching import define_batching
from .binary import bitwise_or, left_shift, multiply, right_shift
from .core import Result, define_gradient, primitive
from .sequences import integer_sequence
from .unary import cast
from .views import reshape, strided_read

_WORD_BYTES = 4  # memory holds anything larger as words


@primitive()
def same_memory(x: Node, *, dtype: DType) -> Result:
    return (x.size * x.dtype.itemsize // dtype.itemsize,), dtype


def reinterpret(x: Node, dtype: DType) -> Node:
    """A vector of the bytes of `x`, in C order. They must make whole elements."""
    have, want = (min(each.itemsize, _WORD_BYTES) for each in (x.dtype, dtype))
    if x.dtype is dtype:
        return reshape(x, shape=(x.size,))
    if have == want:
        return same_memory(x, dtype=dtype)
    lanes, wanted = reinterpret(x, unsigned_for(have)), unsigned_for(want)
    if have > want:
        shifts = multiply(cast(integer_sequence(size=have // want), lanes.dtype), 8 * want)
        joined = cast(right_shift(reshape(lanes, shape=(lanes.size, 1)), shifts), wanted)
    else:
        count = want // have
        columns = (
            strided_read(lanes, shape=(lanes.size // count,), strides=(count,), offset=k)
            for k in range(count)
        )
        parts = (left_shift(cast(each, wanted), 8 * have * k) for k, each in enumerate(columns))
        joined = functools.reduce(bitwise_or, parts)
    return reinterpret(joined, dtype)


def _gradient(dy: Node, y: Node, x: Node, *, dtype: DType) -> Node:
    if real_part(dtype) is not real_part(x.dtype):
        raise NotImplementedError(f"a view of {x.dtype} as {dtype} has no gradient")
    return reshape(reinterpret(dy, x.dtype), shape=x.shape)


define_gradient(same_memory, _gradient)
define_batching(lambda call, x, dtype: same_memory(x, dtype=dtype), same_memory)
