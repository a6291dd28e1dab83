"""Operations on images of shape (batch, height, width, channels)."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from ..dtypes import INT32, UINT8, Shape
from ..graph.node import Node
from .binary import multiply
from .concat import concatenate
from .core import Result, constant, define_gradient, define_gradient_by_position, primitive
from .gather import take
from .pad import pad_with_constant
from .reduction import SUM, reduce
from .scatter import scatter
from .strides import contiguous_strides
from .views import broadcast, flip, narrow, reshape, strided_read

# What of the input and the output is aligned: their outer edges, the centres of their corner
# pixels, or (as in TensorFlow 1) the centres of their first pixels.
Alignment: TypeAlias = Literal["edges", "corners", "origin"]

MAX_SIDE = 2**21  # up to here, a float estimate of a position is off by less than a pixel
MAX_TAPS = 2**14  # bounds one element's loop


@primitive()
def resize(x: Node, *, size: Shape, method: str, alignment: Alignment) -> Result:
    """`bilinear` takes floats, and `nearest` any dtype."""
    return (x.shape[0], *size, x.shape[3]), x.dtype


@primitive()
def resize_gradient(dy: Node, *, size: Shape, method: str, alignment: Alignment) -> Result:
    """The transpose of resizing an image of `size` to the size of `dy`."""
    return (dy.shape[0], *size, dy.shape[3]), dy.dtype


define_gradient(resize, lambda dy, y, x, size, **how: resize_gradient(dy, size=x.shape[1:3], **how))
define_gradient(resize_gradient, lambda dy, y, x, size, **how: resize(dy, size=x.shape[1:3], **how))


class Sampler(NamedTuple):
    """How the pixels of a grid are taken from images: within boxes, or through matrices."""

    method: str
    edges: str | None = None  # for matrices: what lies beyond the image

    @property
    def taps(self) -> int:
        return 1 if self.method == "nearest" else 4


@primitive()
def sample(x: Node, fill: Node, *places: Node, sampler: Sampler, grid: Shape) -> Result:
    """`grid` is (count, height, width), and `fill` has a value for each channel."""
    return (*grid, x.shape[3]), x.dtype


def warp(x: Node, matrices: Node, fill: Node, *, size: Shape, method: str, mode: str) -> Node:
    """`matrices` has one row, or one for each image, of 6, 8 or 9 entries."""
    return sample(x, fill, matrices, sampler=Sampler(method, mode), grid=(x.shape[0], *size))


def crop_and_resize(
    x: Node, boxes: Node, indices: Node, fill: Node, *, size: Shape, method: str
) -> Node:
    return sample(x, fill, boxes, indices, sampler=Sampler(method), grid=(indices.size, *size))


@primitive()
def sample_taps(
    *places: Node, sampler: Sampler, shape: Shape, grid: Shape, part: Literal["pixels", "shares"]
) -> Result:
    """For each neighbour of each sample: its pixel's number, or its share in the blend.

    The images have `shape`. The fill counts as one more pixel, after the last.
    """
    return (*grid, sampler.taps), INT32 if part == "pixels" else places[0].dtype


@primitive()
def warp_position_gradient(corners: Node, *places: Node, sampler: Sampler, shape: Shape) -> Result:
    """For each bilinear sample, the slope of the blend of its four corners in each parameter."""
    return (*corners.shape[:3], places[0].shape[1]), corners.dtype


def _sample_gradient(
    position: int,
    dy: Node,
    y: Node,
    x: Node,
    fill: Node,
    *places: Node,
    sampler: Sampler,
    grid: Shape,
) -> Node | None:
    channels = x.shape[3]
    pixels = sample_taps(*places, sampler=sampler, shape=x.shape, grid=grid, part="pixels")
    dy = reshape(dy, shape=(*grid, 1, channels))
    if position > 1:
        if sampler.method == "nearest":
            return None
        table = concatenate(
            reshape(x, shape=(x.size // channels, channels)),
            reshape(fill, shape=(1, channels)),
            axis=0,
        )
        corners = reduce(multiply(take(table, pixels, 0), dy), reducer=SUM, axes=(4,))
        slopes = warp_position_gradient(corners, *places, sampler=sampler, shape=x.shape)
        rows, parameters = places[0].shape  # one row may be shared by all images
        slopes = reshape(slopes, shape=(rows, slopes.size // places[0].size, parameters))
        return reduce(slopes, reducer=SUM, axes=(1,))
    parts = broadcast(dy, shape=(*pixels.shape, channels))
    if sampler.taps > 1:
        shares = sample_taps(*places, sampler=sampler, shape=x.shape, grid=grid, part="shares")
        parts = multiply(parts, reshape(shares, shape=(*shares.shape, 1)))
    count = x.size // channels
    sums = scatter(
        constant(0, (count + 1, channels), dy.dtype),
        reshape(pixels, shape=(pixels.size,)),
        reshape(parts, shape=(pixels.size, channels)),
        combine="add",
    )
    if position == 0:
        return reshape(narrow(sums, 0, 0, count), shape=x.shape)
    return reshape(narrow(sums, 0, count, 1), shape=fill.shape)


define_gradient_by_position(sample, _sample_gradient)


@primitive()
def filter_channels(x: Node, *kernels: Node) -> Result:
    """Correlates each channel with each 2-D kernel in turn, wherever that lies wholly inside.

    Only the first kernel may have several columns.
    """
    batch, height, width, channels = x.shape
    down, across = _reach(kernels)
    return (batch, height - down, width - across, channels), x.dtype


def _reach(kernels: Sequence[Node]) -> Shape:
    return tuple(sum(kernel.shape[axis] - 1 for kernel in kernels) for axis in (0, 1))


def _filter_gradient(position: int, dy: Node, y: Node, x: Node, *kernels: Node) -> Node:
    if position == 0:
        paddings = tuple((reach, reach) for reach in (0, *_reach(kernels), 0))
        padded = pad_with_constant(dy, constant(0, (), dy.dtype), paddings=paddings)
        return filter_channels(padded, *(flip(flip(kernel, 0), 1) for kernel in kernels))
    if others := (*kernels[: position - 1], *kernels[position:]):
        x = filter_channels(x, *others)
    strides, shape = contiguous_strides(x.shape), (*kernels[position - 1].shape, *dy.shape)
    windows = strided_read(x, shape=shape, strides=(*strides[1:3], *strides), offset=0)
    return reduce(multiply(windows, dy), reducer=SUM, axes=(2, 3, 4, 5))


define_gradient_by_position(filter_channels, _filter_gradient)


@primitive("gain", "alpha")
def to_rgba(x: Node, *, gain: float, alpha: float) -> Result:
    """Bytes from float32 of (height, width, 1, 3 or 4). `alpha` serves images that have none."""
    return (*x.shape[:2], 4), UINT8
