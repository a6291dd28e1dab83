"""The matrix product for any shapes, reading both operands where they lie."""

import functools
import math

from ...dtypes import DType, Shape
from ...glsl.addressing import unravel
from ...glsl.program import Program
from ...glsl.source import function
from ...glsl.types import TEXEL_TYPE
from ...graph.node import Node
from ...primitives.reduction import SUM, reduce
from ...primitives.strides import contiguous_strides
from ...primitives.views import reshape, strided_read, transpose
from ...symbols.sizes import is_multiple, largest, typical
from ..build import device_info, launch, specialize
from ..compact import is_unpacking
from ..tiling import TileLimits, cropped, kept, round_up, set_sums, single_layer, tile_limits

_BUSY_FRAGMENTS = {"webgl": 2**12, "webgpu": 2**16}  # with fewer, the GPU waits for each fetch
_SHORTEST_TILED_DEPTH = 32  # layers are slower to write than one texture
_SHORTEST_SPLIT_DEPTH = 512  # adding the parts up takes a draw
_SHORTEST_PART = 32
_LONGEST_PART = 8192
_NEIGHBOURING_PARTS = 8  # along a row of a transposed B, so that they share cache lines
# A pass over an operand pays once the product has this many terms, and reuses it this often.
_HEAVY_TERMS = 2**23
_REPACKED_REUSE = 32
_UNTILED_REUSE = 256


class MatMulProgram(Program):
    """A fragment computes four columns of one row in each tile, which share the fetches of B.

    The inner axis is dealt out to `parts` fragments, four terms at a time. The output is (tile,
    *batch, row in the tile, part, column). For a transposed B, the parts of four columns come
    before the next four. What fills up the last tile and the last texel of a row is garbage.
    """

    variable_names = ("A", "B")
    uniforms = {"depth": "int"}
    packed_inputs = True
    packed_output = True

    def __init__(
        self,
        a_shape: Shape,
        b_shape: Shape,
        dtype: DType,
        transpose_b: bool,
        has_remainder: bool,
        tiles: int,
        parts: int,
        is_b_compact: bool,
    ) -> None:
        batch = tuple(map(max, a_shape[:-2], b_shape[:-2]))
        texels = -(-b_shape[-2 if transpose_b else -1] // 4)
        inner = (texels, parts) if transpose_b else (parts, texels)
        self.output_shape = (tiles, *batch, -(-a_shape[-2] // tiles), *inner, 4)
        self.input_dtypes = {"A": dtype, "B": dtype}
        self.output_dtype = dtype
        self._tiles = tiles
        if is_b_compact:
            stretch = math.prod(batch) // math.prod(b_shape[:-2])
            self._reads_of_last_input = largest(stretch * -(-a_shape[-2] // tiles))

        axis, vector = len(batch), TEXEL_TYPE[dtype]
        texel_axis, part_axis = (axis + 2, axis + 3) if transpose_b else (axis + 3, axis + 2)
        a_form, a_shift = _getter_for_rows_of(a_shape[-1])
        b_form, b_shift = _getter_for_rows_of(b_shape[-1])
        if transpose_b:
            b_start, b_step = "column * bPitch + k", f"stride{b_shift}"
            b_rows = [f"{vector}({', '.join(f'b{i}.{lane}' for i in range(4))})" for lane in "xyzw"]
            b_row = ", ".join(f"getBFlat(bFirst + (column + {i}) * bPitch + k)" for i in range(4))
        else:
            b_start, b_step = "k * bPitch + column", "stride * bNext"
            b_rows = [f"b{i}" for i in range(4)]
            b_row = "getBRun(bFirst + k * bPitch + column)"

        four_terms = [f"{vector} b{i} = getB{b_form}(b + {i} * bNext);" for i in range(4)]
        one_term = [f"{vector} bRow = {vector}({b_row});"]
        for j in range(tiles):
            four_terms.append(f"{vector} a{j} = getA{a_form}(a + {j} * aNext);")
            four_terms += [
                f"sum{j} += a{j}.{x} * {b};" for x, b in zip("xyzw", b_rows, strict=True)
            ]
            one_term.append(f"sum{j} += getAFlat(aFirst + {j} * aTile + k) * bRow;")
        advance = f"k += stride, a += stride{a_shift}, b += {b_step}"
        self.user_code = function(
            "void main()",
            unravel("getOutputIndex() >> 2", "outShape", axis + 4),
            f"""
            int row = c{axis + 1}, column = 4 * c{texel_axis};
            int k = 4 * c{part_axis}, stride = 4 * outShape[{part_axis}];
            int aPitch = AShape[{axis + 1}], bPitch = BShape[{axis + 1}];
            int aFirst = ({matrix_number("AShape", axis)} * AShape[{axis}] + row) * aPitch;
            int bFirst = {matrix_number("BShape", axis)} * BShape[{axis}] * bPitch;
            int aTile = outShape[{axis + 1}] * aPitch;
            int a = (aFirst + k){a_shift}, aNext = aTile{a_shift};
            int b = (bFirst + {b_start}){b_shift}, bNext = bPitch{b_shift};
            """,
            *(f"{vector} sum{j} = {vector}(0);" for j in range(tiles)),
            function(f"for (; k + 4 <= depth; {advance})", *four_terms),
            function("for (; k < depth; k++)", *one_term) if has_remainder else "",
            set_sums(tiles),
        )


def _getter_for_rows_of(length: int) -> tuple[str, str]:
    """Its form, and what turns an index into its argument. An unaligned run takes two fetches."""
    return ("Texel", " >> 2") if is_multiple(length, 4) else ("Run", "")


def matrix_number(shape: str, batch_rank: int) -> str:
    """An expression for the place in its stack of the matrix that broadcasts to c1, c2, ..."""
    number = "0"
    for axis in range(batch_rank):
        place = f"min(c{axis + 1}, {shape}[{axis}] - 1)"
        number = f"({number} * {shape}[{axis}] + {place})" if axis else place
    return number


def multiply_directly(a: Node, b: Node, transpose_a: bool, transpose_b: bool) -> Node:
    """The elements of the product in C order, in any shape. The operands have equal ranks."""
    rows, depth = a.shape[:-3:-1] if transpose_a else a.shape[-2:]
    columns = b.shape[-2 if transpose_b else -1]
    count = math.prod(map(max, a.shape[:-2], b.shape[:-2]))
    terms, a_size, b_size = map(typical, (count * rows * depth * columns, a.size, b.size))
    reuse = _REPACKED_REUSE if terms >= _HEAVY_TERMS else math.inf
    if transpose_a or terms >= reuse * a_size:
        a = _with_aligned_rows(a, transpose_a)
    if terms >= max(_HEAVY_TERMS, _UNTILED_REUSE * typical(a.size)):
        a = single_layer(a)
    if terms >= reuse * b_size:
        if transpose_b or not is_multiple(columns, 4):
            repack = functools.partial(_with_aligned_rows, b, transpose_b)
            b, transpose_b = kept(b, ("aligned", b.shape, transpose_b), repack), False
        b = single_layer(b)

    busy = _BUSY_FRAGMENTS[device_info().backend]
    tiles, parts = _divide(count, rows, depth, columns, transpose_b, busy, tile_limits())
    form = transpose_b, not is_multiple(depth, 4), tiles, parts, is_unpacking(b)
    program = specialize(MatMulProgram, a.shape, b.shape, a.dtype, *form)
    result = launch(program, [a, b], {"depth": depth})
    if parts > 1:
        part_axis = result.ndim - (2 if transpose_b else 3)
        result = reduce(result, reducer=SUM, axes=(part_axis,))
    if count > 1 and tiles > 1:
        stacked = reshape(result, shape=(tiles, count, result.size // (tiles * count)))
        result = transpose(stacked, (1, 0, 2))
    return cropped(result, (count, rows, columns), round_up(rows, tiles))


def _with_aligned_rows(x: Node, is_transposed: bool) -> Node:
    """Each row starts a texel, and ends in garbage."""
    if not is_transposed and is_multiple(x.shape[-1], 4):
        return x
    order = -1 if is_transposed else 1
    (rows, length), strides = x.shape[-2:][::order], contiguous_strides(x.shape)
    return strided_read(
        x,
        shape=(*x.shape[:-2], rows, round_up(length, 4)),
        strides=strides[:-2] + strides[-2:][::order],
        offset=0,
    )


@functools.lru_cache(maxsize=1024)
def _divide(
    count: int,
    rows: int,
    depth: int,
    columns: int,
    transpose_b: bool,
    busy: int,
    limits: TileLimits,
) -> tuple[int, int]:
    """The most tiles that leave enough fragments, if need be by splitting the inner axis."""
    depth = largest(depth)
    most_parts = depth // _SHORTEST_PART if depth >= _SHORTEST_SPLIT_DEPTH else 1
    least_parts = max(-(-depth // _LONGEST_PART), _NEIGHBOURING_PARTS if transpose_b else 1)
    for tiles in (8, 4, 2, 1):
        fragments = count * -(-rows // tiles) * -(-columns // 4)
        parts = min(max(-(-busy // typical(fragments)), least_parts), most_parts)
        if (
            tiles < 2 * typical(rows)
            and depth >= _SHORTEST_TILED_DEPTH
            and 2 * typical(fragments) * parts >= busy
            and limits.allows(4 * tiles * fragments * parts, tiles)
        ):
            break
    return tiles, parts
