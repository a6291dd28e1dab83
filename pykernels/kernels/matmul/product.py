"""Chooses how to multiply two stacks of matrices, from their dtype and shapes and the device."""

import math

from ...dtypes import BOOL, COMPLEX64, FLOAT32, UINT8, UINT32, WIDE, Shape
from ...glsl.movement import Movement
from ...graph.node import Node
from ...primitives.binary import multiply
from ...primitives.matmul import matmul, product_shape
from ...primitives.reduction import SUM, reduce
from ...primitives.unary import cast
from ...primitives.views import reshape, swap_last_axes
from ...symbols.sizes import is_multiple, largest, varies
from ..build import device_info, lowers, move, reinterpret, specialize
from ..tiling import is_uploaded, round_up, stored, tile_limits
from ..tuned import can_cooperate
from ..tuned.blocks import suits_blocks
from ..tuned.matmul import multiply_in_blocks
from .direct import multiply_directly
from .quads import BLOCK_COLUMNS, BLOCK_ROWS, UNROLLED_STEPS, count_workers, multiply_in_quads

# Quads keep 128 sums in registers, which many GPUs lack. They run only where they measured faster.
_QUAD_RENDERERS = ("NVIDIA",)
_QUAD_OUTPUTS = 2**15  # fewer leave the GPU idle
_LONGEST_QUAD_DEPTH = 2**15
_LARGEST_QUAD_ARRAY = 2**28
# Measured times, in texel fetches.
_DIRECT_TERM = 0.11
_QUAD_TERM = 0.232  # divided by the workers
_MOVED_ELEMENT = 2.4
_QUAD_DRAWS = 2**20
_SHORTEST_TEAM_ROW = 256


@lowers(matmul)
def _matmul(a: Node, b: Node, *, transpose_a: bool, transpose_b: bool) -> Node:
    shape = product_shape(a, b, transpose_a, transpose_b)
    if a.dtype is COMPLEX64:
        a, b = swap_last_axes(a) if transpose_a else a, swap_last_axes(b) if transpose_b else b
        blocks = move(specialize(ComplexAsBlocks, b.shape), [_as_floats(b)])
        product = _multiply(_as_floats(a), blocks, False, False)
        return reinterpret(product, shape=shape, dtype=COMPLEX64)
    if a.dtype in (BOOL, UINT8):
        product = _multiply(cast(a, UINT32), cast(b, UINT32), transpose_a, transpose_b)
        return reshape(cast(product, a.dtype), shape=shape)
    return reshape(_multiply(a, b, transpose_a, transpose_b), shape=shape)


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


def _multiply(a: Node, b: Node, transpose_a: bool, transpose_b: bool) -> Node:
    """The elements of the product in C order, in any shape."""
    rows, depth = a.shape[:-3:-1] if transpose_a else a.shape[-2:]
    columns = b.shape[-2 if transpose_b else -1]
    if depth == 1:
        left = reshape(a, shape=(*a.shape[:-2], rows, 1))
        return multiply(left, reshape(b, shape=(*b.shape[:-2], 1, columns)))
    if rows == 1:
        a, transpose_a = reshape(a, shape=(*a.shape[:-2], 1, depth)), False
    if rows == 1 and columns == 1:
        terms = multiply(a, reshape(b, shape=(*b.shape[:-2], 1, depth)))
        return reduce(terms, reducer=SUM, axes=(terms.ndim - 1,))
    if columns == 1:  # four rows fill a texel that one column would not
        return _multiply(b, a, not transpose_b, not transpose_a)

    if a.ndim > 2 and b.size == depth * columns and not transpose_a:
        rows = a.size // depth
        a, b = reshape(a, shape=(rows, depth)), reshape(b, shape=b.shape[-2:])
    elif a.ndim != b.ndim:
        rank = max(a.ndim, b.ndim)
        a, b = (reshape(x, shape=(1,) * (rank - x.ndim) + x.shape) for x in (a, b))
    count = math.prod(map(max, a.shape[:-2], b.shape[:-2]))
    sizes = (count, rows, depth, columns)
    if transpose_b and count * rows == 1 and _suits_teams(b, depth):
        vector = reshape(stored(a), shape=(1, depth))  # or each row would compute it again
        terms = multiply(reshape(b, shape=(columns, depth)), vector)
        return reduce(terms, reducer=SUM, axes=(1,))
    if a.dtype in WIDE:
        from .wide import multiply_wide

        return multiply_wide(a, b, sizes, transpose_a, transpose_b)
    if a.dtype == FLOAT32 and suits_blocks(*sizes) and _holds_all_or_one(a, b, sizes):
        return multiply_in_blocks(a, b, sizes, transpose_a, transpose_b)
    if workers := _choose_workers(a, b, sizes, transpose_a, transpose_b):
        return multiply_in_quads(a, b, sizes, transpose_a, transpose_b, workers)
    if transpose_a and 4 * largest(columns) < min(largest(rows), largest(depth)):
        # The result is less to transpose than A.
        flipped = _multiply(b, a, not transpose_b, False)
        return swap_last_axes(reshape(flipped, shape=(count, columns, rows)))
    return multiply_directly(a, b, transpose_a, transpose_b)


def _suits_teams(b: Node, depth: int) -> bool:
    """A team of threads sums a whole row of B in one draw, where parts of it would take two."""
    is_whole_texels = b.dtype is FLOAT32 and is_multiple(depth, 4)
    return is_whole_texels and depth >= _SHORTEST_TEAM_ROW and can_cooperate(b.size // depth)


def _holds_all_or_one(a: Node, b: Node, sizes: Shape) -> bool:
    count, rows, depth, columns = sizes
    return {a.size // (rows * depth), b.size // (depth * columns)} <= {1, count}


def _choose_workers(a: Node, b: Node, sizes: Shape, transpose_a: bool, transpose_b: bool) -> int:
    """How many fragments of a quad share each sum, or 0 if the direct product is better."""
    if varies(*sizes):
        return 0
    count, rows, depth, columns = sizes
    outputs = count * round_up(rows, BLOCK_ROWS) * round_up(columns, BLOCK_COLUMNS)
    if outputs < _QUAD_OUTPUTS or depth > _LONGEST_QUAD_DEPTH or a.dtype != FLOAT32:
        return 0
    device, limits = device_info(), tile_limits()
    if not (
        device.backend == "webgl"
        and any(name in device.renderer for name in _QUAD_RENDERERS)
        and limits.allows(outputs, BLOCK_ROWS)
        and max(a.size, b.size, outputs) <= min(_LARGEST_QUAD_ARRAY, limits.layer_size // 2)
        and _holds_all_or_one(a, b, sizes)
    ):
        return 0
    # The direct product needs some of these passes too, and packed weights are kept.
    moved = 0 if transpose_a or depth % 4 else a.size
    moved += 0 if transpose_b or columns % 4 or is_uploaded(b) else b.size
    moved += 0 if count > 1 or rows % BLOCK_ROWS or columns % 4 else outputs
    budget = _DIRECT_TERM * count * rows * depth * columns - _MOVED_ELEMENT * moved - _QUAD_DRAWS

    def is_faster(workers: int) -> bool:
        return _QUAD_TERM / workers * outputs * round_up(depth, UNROLLED_STEPS * workers) < budget

    workers = count_workers(device) if is_faster(4) else 0
    return workers if workers and is_faster(workers) else 0
