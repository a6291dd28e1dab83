"""The gradients of warps and filters."""

from ...dtypes import FLOAT32, INT32, Shape
from ...graph.build import constant, move, specialize
from ...graph.node import Node
from ...graph.primitive import define_gradient, define_gradient_by_position, primitive
from ..binary import multiply
from ..concat import concatenate
from ..gather import take
from ..pad import pad_with_constant
from ..reduction.reduce import reduce
from ..reduction.reducers import SUM
from ..scatter import scatter
from ..views import broadcast, flip, narrow, reshape, strided_read
from .filter import correlate_rows
from .sampling import ParameterSlopes, Placement, Taps
from .warp import sample


def _sample_gradient(
    position: int,
    dy: Node,
    y: Node,
    x: Node,
    fill: Node,
    *places: Node,
    placement: Placement,
    grid: Shape,
) -> Node | None:
    channels = x.shape[3]
    pixels = move(specialize(Taps, placement, x.shape, grid, "pixels"), places, dtype=INT32)
    dy = reshape(dy, shape=(*grid, 1, channels))
    if position > 1:
        if placement.method == "nearest":
            return None
        table = concatenate(
            reshape(x, shape=(x.size // channels, channels)),
            reshape(fill, shape=(1, channels)),
            axis=0,
        )
        corners = reduce(multiply(take(table, pixels, 0), dy), reducer=SUM[FLOAT32], axes=(4,))
        return warp_position_gradient(corners, *places, placement=placement, shape=x.shape)
    parts = broadcast(dy, shape=(*pixels.shape, channels))
    if placement.taps > 1:
        shares = move(specialize(Taps, placement, x.shape, grid, "shares"), places, dtype=FLOAT32)
        parts = multiply(parts, reshape(shares, shape=(*shares.shape, 1)))
    count = x.size // channels
    sums = scatter(
        constant(0, (count + 1, channels), FLOAT32),
        reshape(pixels, shape=(pixels.size,)),
        reshape(parts, shape=(pixels.size, channels)),
        combine="add",
    )
    if position == 0:
        return reshape(narrow(sums, 0, 0, count), shape=x.shape)
    return reshape(narrow(sums, 0, count, 1), shape=fill.shape)


@primitive
def warp_position_gradient(
    corners: Node, *places: Node, placement: Placement, shape: Shape
) -> Node:
    """The gradient for the boxes or the matrices, which may be shared by all images."""
    rows, parameters = places[0].shape
    spec = specialize(ParameterSlopes, placement, shape, corners.shape[:3], parameters)
    slopes = move(spec, [corners, *places])
    slopes = reshape(slopes, shape=(rows, slopes.size // places[0].size, parameters))
    return reduce(slopes, reducer=SUM[FLOAT32], axes=(1,))


def _rows_gradient(
    dy: Node, y: Node, rows: Node, weights: Node, *, channels: int, length: int
) -> Node:
    down, across = weights.shape
    reach, width = (across - 1) * channels, rows.shape[2]
    paddings = ((0, 0), (down - 1, down - 1), (reach, width - length + -reach % 4))
    padded = pad_with_constant(dy, constant(0, (), FLOAT32), paddings=paddings)
    return correlate_rows(padded, flip(flip(weights, 0), 1), channels=channels, length=width)


def _weights_gradient(
    dy: Node, y: Node, rows: Node, weights: Node, *, channels: int, length: int
) -> Node:
    _, height, width = rows.shape
    strides = (width, channels, height * width, width, 1)
    windows = strided_read(rows, shape=(*weights.shape, *dy.shape), strides=strides, offset=0)
    return reduce(multiply(windows, dy), reducer=SUM[FLOAT32], axes=(2, 3, 4))


define_gradient_by_position(sample, _sample_gradient)
define_gradient(correlate_rows, _rows_gradient, _weights_gradient)
