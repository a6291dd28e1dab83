"""How often each small integer occurs, or the sum of its weights."""

from ..dtypes import INT32, UINT32, DType, Shape
from ..glsl.program import Program
from ..glsl.types import SCALAR_TYPE, TEXEL_TYPE
from ..graph.node import Node
from ..primitives.binary import subtract
from ..primitives.core import constant
from ..primitives.counting import count_keys
from ..primitives.pad import pad_with_constant
from ..primitives.reduction import SUM, reduce
from ..primitives.search import searchsorted
from ..primitives.sequences import integer_sequence
from ..primitives.sort import sort_keys
from ..primitives.views import broadcast, reshape, strided_read
from . import bin_edges  # noqa: F401 (it lowers its primitive)
from .build import launch, lowers, specialize
from .tuned import can_cooperate
from .tuned.scatter import count_atomically

# With this many keys for each bin, searching a chunk costs less than merging it with another.
_KEYS_PER_BIN = 4
_LONGEST_CHUNK = 512
_FRAGMENTS = 65536  # enough to fill a GPU

# Up to here, comparing each key with every bin costs less than sorting the keys.
FEW_BINS = 256


class SumChunks(Program):
    """Each fragment totals four bins over one chunk of keys. Chunks are whole texels."""

    variable_names = ("Keys", "Weights")
    uniforms = {"width": "int", "chunk": "int"}
    packed_inputs = True
    packed_output = True

    def __init__(self, shape: Shape, dtype: DType) -> None:
        self.output_shape = shape
        self.input_dtypes = {"Keys": UINT32, "Weights": dtype}
        self.output_dtype = dtype
        scalar, vector = SCALAR_TYPE[dtype], TEXEL_TYPE[dtype]
        self.user_code = f"""
            // Multiplying by zero instead would spread a NaN to other bins.
            void add(inout {vector} total, uint bin, {scalar} weight) {{
              total.x = bin == 0u ? total.x + weight : total.x;
              total.y = bin == 1u ? total.y + weight : total.y;
              total.z = bin == 2u ? total.z + weight : total.z;
              total.w = bin == 3u ? total.w + weight : total.w;
            }}

            void main() {{
              int part = getOutputIndex();
              uint firstBin = uint(splitOff(part, width));
              {vector} total = {vector}(0);
              for (int texel = part * chunk; texel < (part + 1) * chunk; texel++) {{
                uvec4 bins = getKeysTexel(texel) - firstBin;
                {vector} weights = getWeightsTexel(texel);
                add(total, bins.x, weights.x);
                add(total, bins.y, weights.y);
                add(total, bins.z, weights.z);
                add(total, bins.w, weights.w);
              }}
              setOutput(total);
            }}
        """


def _in_chunks(rows: Node, length: int, fill: int) -> Node:
    height, count = rows.shape
    shape = (height, -(-count // length), length)
    paddings = ((0, 0), (0, -count % length))
    padded = pad_with_constant(rows, constant(fill, (), rows.dtype), paddings=paddings)
    return reshape(padded, shape=shape)


def sum_few_bins(keys: Node, weights: Node | None, bins: int) -> Node:
    """For each row of uint32 keys, the sum of the weights of each number below `bins`."""
    rows, count = keys.shape
    width = -(-bins // 4) * 4
    texels = min(max(keys.size * width // (16 * _FRAGMENTS), 16), _LONGEST_CHUNK // 4)
    texels = -(-count // (4 * -(-count // (4 * texels))))  # the same chunks, with less padding
    keys = _in_chunks(keys, 4 * texels, width)
    weights = constant(1, (), INT32) if weights is None else _in_chunks(weights, 4 * texels, 0)
    program = specialize(SumChunks, (rows, keys.shape[1], width), weights.dtype)
    parts = launch(program, [keys, weights], {"width": width, "chunk": texels})
    sums = reduce(parts, reducer=SUM, axes=(1,))
    return strided_read(sums, shape=(rows, bins), strides=(width, 1), offset=0)


@lowers(count_keys)
def _count_keys(keys: Node, *, bins: int) -> Node:
    """Chunks of a row are sorted and searched apart, so fewer bins take fewer merges."""
    rows, count = keys.shape
    if can_cooperate(rows * bins):
        return count_atomically(keys, bins)
    if bins <= FEW_BINS:
        return sum_few_bins(keys, None, bins)
    length = min(count, 1 << (_KEYS_PER_BIN * bins - 1).bit_length())
    (keys,) = sort_keys(_in_chunks(keys, length, bins), k=length, with_positions=False)
    chunks = keys.shape[1]
    width = bins // 4 * 4 + 4  # whole texels, which sum faster
    numbers = broadcast(integer_sequence(size=width, dtype=UINT32), shape=(rows, chunks, width))
    below = searchsorted(keys, numbers, side="left")
    below = reduce(below, reducer=SUM, axes=(1,), keepdims=False)
    starts, ends = (
        strided_read(below, shape=(rows, bins), strides=(width, 1), offset=k) for k in (0, 1)
    )
    return subtract(ends, starts)
