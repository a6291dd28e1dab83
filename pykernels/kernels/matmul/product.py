"""Chooses how to multiply two stacks of matrices, from their shapes and the device."""

import math

from ...dtypes import BOOL, COMPLEX64, FLOAT32, UINT8, UINT32, Shape
from ...glsl.movement import Movement
from ...glsl.strided import contiguous_strides
from ...graph.build import constant, launch, move, specialize
from ...graph.node import Node
from ...graph.primitive import primitive
from ..elementwise import broadcast_shapes
from ..tiling import single_layer, tile_limits
from ..unary import cast
from ..views import reinterpret, reshape, strided_read, transpose
from .direct import MatMulProgram, round_up


@primitive
def matmul(a: Node, b: Node, *, transpose_a: bool = False, transpose_b: bool = False) -> Node:
    """The product of matrices in the last two axes. Both have one dtype; other axes broadcast."""
    batch = broadcast_shapes("matmul", a.shape[:-2], b.shape[:-2])
    shape = (*batch, a.shape[-1 if transpose_a else -2], b.shape[-2 if transpose_b else -1])
    if a.size == 0 or b.size == 0:
        return constant(0, shape, a.dtype)
    a = swap_last_axes(a) if transpose_a else a
    if a.dtype == COMPLEX64:
        b = swap_last_axes(b) if transpose_b else b
        expanded = move(specialize(ComplexAsBlocks, b.shape), [_as_floats(b)])
        return reinterpret(_multiply(_as_floats(a), expanded, False), shape=shape, dtype=COMPLEX64)
    if a.dtype in (BOOL, UINT8):
        result = cast(_multiply(cast(a, UINT32), cast(b, UINT32), transpose_b), a.dtype)
    else:
        result = _multiply(a, b, transpose_b)
    return reshape(result, shape=shape)


def swap_last_axes(x: Node) -> Node:
    return transpose(x, (*range(x.ndim - 2), x.ndim - 1, x.ndim - 2))


def _as_floats(x: Node) -> Node:
    return reinterpret(x, shape=(*x.shape[:-1], 2 * x.shape[-1]), dtype=FLOAT32)


class ComplexAsBlocks(Movement):
    """Each x + iy becomes [[x, y], [-y, x]], so that one real product gives the complex one."""

    name = "complex_as_blocks"
    overlap = 4
    code = """
        int row = index;
        int column = splitOff(row, columns), source = (row >> 1) * columns + column;
        bool isLower = (row & 1) == 1;
        float value = getXFlat(isLower ? source ^ 1 : source);
        return isLower && (column & 1) == 0 ? -value : value;
    """

    def __init__(self, shape: Shape) -> None:
        self.output_shape = (*shape[:-2], 2 * shape[-2], 2 * shape[-1])
        self.shape_uniforms = {"columns": 2 * shape[-1]}


def _multiply(a: Node, b: Node, transpose_b: bool) -> Node:
    """The elements of the product in C order, in any shape."""
    if math.prod(b.shape[:-2]) == 1:
        a = reshape(a, shape=(a.size // a.shape[-1], a.shape[-1]))
        b = reshape(b, shape=b.shape[-2:])
    rank = max(a.ndim, b.ndim)
    a, b = (reshape(x, shape=(1,) * (rank - x.ndim) + x.shape) for x in (a, b))
    batch = tuple(map(max, a.shape[:-2], b.shape[:-2]))
    rows, depth, columns = *a.shape[-2:], b.shape[-2 if transpose_b else -1]
    limits = tile_limits()
    tiles = min(limits.tiles, rows)
    if not limits.allows(math.prod(batch) * round_up(rows, tiles) * round_up(columns, 4), tiles):
        tiles = 1
    program = specialize(MatMulProgram, a.shape, b.shape, a.dtype, transpose_b, tiles, 1)
    result = launch(program, [single_layer(a), single_layer(b)], {"partDepth": round_up(depth, 4)})
    tile_rows, width = result.shape[-2:]
    count = math.prod(batch)
    result = reshape(result, shape=(tiles, count, tile_rows * width))
    result = reshape(transpose(result, (1, 0, 2)), shape=(count, tiles * tile_rows, width))
    strides = contiguous_strides(result.shape)
    return strided_read(result, shape=(count, rows, columns), strides=strides, offset=0)
