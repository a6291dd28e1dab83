"""How often each small integer occurs."""

from ..dtypes import INT32, UINT32
from ..graph.build import constant
from ..graph.node import Node
from ..graph.primitive import primitive
from .binary import subtract
from .pad import pad_with_constant
from .reduction.reduce import reduce
from .reduction.reducers import SUM
from .search import searchsorted
from .sequences import integer_sequence
from .sort import sort_keys
from .views import broadcast, reshape, strided_read

# With this many keys for each bin, searching a chunk costs less than merging it with another.
_KEYS_PER_BIN = 4
_SHORTEST_CHUNK = 64


@primitive
def count_keys(keys: Node, *, bins: int) -> Node:
    """For each row of uint32 keys, the count of each number below `bins`.

    Chunks of a row are sorted and searched apart, so few bins take few merges.
    """
    rows, count = keys.shape
    if keys.size == 0 or bins == 0:
        return constant(0, (rows, bins), INT32)
    length = min(count, max(_SHORTEST_CHUNK, 1 << (_KEYS_PER_BIN * bins - 1).bit_length()))
    chunks = -(-count // length)
    paddings = ((0, 0), (0, chunks * length - count))
    keys = pad_with_constant(keys, constant(bins, (), UINT32), paddings=paddings)
    (keys,) = sort_keys(reshape(keys, shape=(rows, chunks, length)), with_positions=False)
    width = bins // 4 * 4 + 4  # whole texels, which sum faster
    numbers = broadcast(integer_sequence(size=width, dtype=UINT32), shape=(rows, chunks, width))
    below = searchsorted(keys, numbers, side="left")
    below = reduce(below, reducer=SUM[INT32], axes=(1,), keepdims=False)
    starts, ends = (
        strided_read(below, shape=(rows, bins), strides=(width, 1), offset=k) for k in (0, 1)
    )
    return subtract(ends, starts)
